"""`record` on models that gatviz did not build."""

import copy

import numpy as np
import pytest
import torch
from torch import nn
from torch_geometric import nn as pyg
from torch_geometric.data import Data

import gatviz
from gatviz import analysis
from tests.graphs import EDGE_FEATURES, FEATURES, awkward_graph, scramble

CONVS = [pyg.GATConv, pyg.GATv2Conv, pyg.TransformerConv]


class Net(nn.Module):
    def __init__(self, conv, edge_dim=None):
        super().__init__()
        self.first = conv(FEATURES, 4, heads=2, dropout=0.6, edge_dim=edge_dim)
        self.norm = nn.BatchNorm1d(8)
        self.last = conv(8, 3, edge_dim=edge_dim)

    def forward(self, x, edge_index, edge_attr=None, scale=1):
        hidden = self.norm(self.first(x * scale, edge_index, edge_attr)).relu()
        return self.last(hidden, edge_index, edge_attr)


class TakesData(Net):
    def forward(self, data):
        return super().forward(data.x, data.edge_index).log_softmax(1)


def sequential():
    layers = [(pyg.GATConv(FEATURES, 4), "x, edge_index -> x"), nn.Dropout(), nn.Linear(4, 3)]
    return pyg.Sequential("x, edge_index", layers)


@pytest.mark.parametrize("kind", ["directed", "self-loops", "duplicates", "isolated"])
@pytest.mark.parametrize("edge_dim", [None, EDGE_FEATURES])
@pytest.mark.parametrize("conv", CONVS)
def test_weights_land_on_the_edges_that_pyg_used(conv, edge_dim, kind):
    data, model = awkward_graph(kind, 0, bool(edge_dim)), scramble(Net(conv, edge_dim), 0)
    attention = gatviz.record(model, data)
    inputs = (data.x, data.edge_index, data.edge_attr)
    _, (edges, weights) = model.eval().first(*inputs, return_attention_weights=True)
    layer = attention.layers[0]
    found = sorted(
        zip(
            layer.senders.tolist(), layer.receivers.tolist(), *layer.weights.T.tolist(), strict=True
        )
    )
    np.testing.assert_allclose(
        found, sorted(zip(*edges.tolist(), *weights.t().tolist(), strict=True)), atol=1e-6
    )
    np.testing.assert_allclose(attention.outputs, model(*inputs).detach(), atol=1e-5)
    assert np.isnan(layer.scores).all()
    assert gatviz.draw(attention, 1).scene["focus"] == 1


@pytest.mark.parametrize(
    ("build", "call"),
    [
        (lambda: TakesData(pyg.GATConv), lambda model, data: model(data)),
        (sequential, lambda model, data: model(data.x, data.edge_index)),
        (
            lambda: pyg.models.GAT(FEATURES, 8, 2, 3, v2=True, heads=2, dropout=0.5),
            lambda model, data: model(data.x, data.edge_index),
        ),
    ],
)
def test_each_way_of_calling_works_and_leaves_the_model_as_it_was(build, call):
    data, model = awkward_graph("self-loops", 1, edge_features=True), build()
    next(model.children()).eval()
    state, modes = copy.deepcopy(model.state_dict()), [m.training for m in model.modules()]
    attention = gatviz.record(model, data)
    assert [m.training for m in model.modules()] == modes
    torch.testing.assert_close(model.state_dict(), state, atol=0, rtol=0)
    assert not any("propagate" in vars(module) for module in model.modules())
    np.testing.assert_allclose(attention.outputs, call(model.eval(), data).detach(), atol=1e-5)


def test_other_arguments_reach_forward():
    data, model = awkward_graph("directed", 0), Net(pyg.GATConv).eval()
    expected = model(data.x, data.edge_index, scale=3).detach()
    for how in ({"scale": 3}, {"args": (data.x, data.edge_index, None, 3)}):
        np.testing.assert_allclose(gatviz.record(model, data, **how).outputs, expected, atol=1e-5)


def test_a_model_with_no_attention_is_refused():
    with pytest.raises(gatviz.GatvizError, match="no attention layer"):
        gatviz.record(pyg.models.GraphSAGE(FEATURES, 4, 2), awkward_graph("directed", 0))


@pytest.mark.parametrize("conv", CONVS)
def test_the_analyses_work(conv):
    data, model = awkward_graph("undirected", 2, nodes=30), scramble(Net(conv), 1).eval()
    attention, (one, other) = gatviz.record(model, data), data.edge_index[:, 0].tolist()
    assert len(analysis.heads(attention)) == 3
    assert len(analysis.find(attention))
    assert analysis.flow(attention, one).flow.sum() == pytest.approx(2)
    kept = ~torch.isin(data.edge_index, torch.tensor([one, other])).all(0)
    without = gatviz.record(model, Data(x=data.x, edge_index=data.edge_index[:, kept], y=data.y))
    found = analysis.what_if(attention, [f"edge.{one}.{other}"], one)
    np.testing.assert_allclose(found.after, without.prediction[one], atol=1e-6)
    forced = gatviz.record(model, data, changes=["uniform.0", "uniform.1"])
    assert (
        analysis.flatness(forced).distance.max()
        < 1e-6
        < np.abs(forced.outputs - attention.outputs).max()
    )
    assert "unavailable" not in analysis.verdict(attention).answer.tolist()[::2]
