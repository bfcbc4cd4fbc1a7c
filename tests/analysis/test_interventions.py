"""Each change equals a full forward pass on a graph, or a model, that was really changed."""

import copy

import numpy as np
import pytest
import torch
from torch_geometric.data import Data

import gatviz
from gatviz import Change, analysis
from gatviz.catalogue.scorers import SCORERS
from gatviz.nn.scorers import GCN, Uniform
from tests.graphs import awkward_graph, dense, small_model

pytestmark = pytest.mark.parametrize("scorer", SCORERS)
CLOSE = {"atol": 1e-4, "rtol": 1e-4}


@pytest.fixture
def data():
    return awkward_graph("undirected", 3, edge_features=True, nodes=30)


def only(data, kept):
    return Data(x=data.x, edge_index=data.edge_index[:, kept], edge_attr=data.edge_attr[kept])


@pytest.mark.parametrize("architecture", [{}, {"all_pairs": True, "positions": 3}])
def test_removing_an_edge(scorer, data, architecture):
    model, (one, other) = small_model(data, scorer, **architecture), data.edge_index[:, 0].tolist()
    changed = only(data, ~torch.isin(data.edge_index, torch.tensor([one, other])).all(0))
    table = analysis.what_if(gatviz.record(model, data), [Change.remove_edge(one, other)], one)
    np.testing.assert_allclose(table.after, gatviz.record(model, changed).prediction[one], **CLOSE)
    np.testing.assert_allclose(table.before, gatviz.record(model, data).prediction[one], **CLOSE)


@pytest.mark.parametrize("architecture", [{}, {"all_pairs": True, "positions": 3}])
def test_removing_a_node_from_a_graph_task(scorer, data, architecture):
    model = small_model(data, scorer, "graph", readout="mlp", **architecture)
    found = gatviz.record(model, data, changes=["node.4"]).outputs
    expected = gatviz.record(model, data.subgraph(torch.arange(30) != 4)).outputs
    np.testing.assert_allclose(found, expected, **CLOSE)


def test_changes_to_the_model_stack_with_those_to_the_graph(scorer, data):
    model = small_model(data, scorer, layers=3)
    rebuilt = copy.deepcopy(model)
    for layer, kind in ((0, Uniform), (2, GCN)):
        rebuilt.stage(layer).layer.scorer = kind(model.stage(layer).layer.scorer.sizes)
    # A head whose values are zero sends nothing, whatever its weights.
    project = rebuilt.stage(1).layer.project
    project.weight.data[:, 4:8] = 0
    if project.bias is not None:
        project.bias.data[4:8] = 0
    changes = ["uniform.0", "head.1.1", "node.9", "gcn.2"]
    found = gatviz.record(model, data, nodes=[2, 5], changes=changes).outputs
    expected = gatviz.record(rebuilt, only(data, (data.edge_index != 9).all(0))).outputs
    np.testing.assert_allclose(found, expected[[2, 5]], **CLOSE)


def test_flow_follows_the_dense_formula(scorer, data):
    attention = gatviz.record(small_model(data, scorer, layers=3), data)
    means = [dense(layer, 30).mean(2).double().numpy() for layer in attention.layers]
    first, second, third = (mean / mean.sum(1, keepdims=True) for mean in means)
    reaches = ((third @ second)[7], third[7], np.eye(30)[7])
    expected = sum(r[:, None] * a for r, a in zip(reaches, (first, second, third), strict=True))
    table, found = analysis.flow(attention, node=7), np.zeros((30, 30))
    found[table.receiver, table.sender] = table.flow
    np.testing.assert_allclose(found, expected, atol=1e-6)
    assert list(table) == ["sender", "receiver", "flow"]


def test_a_contribution_is_weight_times_message(scorer, data):
    model = small_model(data, scorer)
    attention = gatviz.record(model, data)
    table, last = analysis.contributions(attention, 7, "b"), attention.layers[-1]
    expected = (dense(last, 30)[7].numpy() * last.values[:, :, 1]).mean(1)
    np.testing.assert_allclose(table.contribution[:-1], expected[table.node[:-1].tolist()], **CLOSE)
    assert table.contribution.iloc[-1] == pytest.approx(
        model.stage(1).layer.bias[1].item(), abs=1e-4
    )


def test_contributions_through_a_nonlinear_block_leave_only_the_skip_and_bias(scorer, data):
    architecture = {"readout": "mlp", "residual": True, "norm": True, "feed_forward": 1}
    model = small_model(data, scorer, **architecture)
    table = analysis.contributions(gatviz.record(model, data), 7, 2)
    silent = gatviz.record(model, data, changes=[f"head.1.{head}" for head in range(3)])
    assert table.contribution.iloc[-1] == pytest.approx(silent.outputs[7, 2], abs=1e-3)


def test_a_change_that_names_nothing_is_refused(scorer, data):
    for change in ("head.1.2", "node.30", "uniform.2", "edge.1", "explode.1"):
        with pytest.raises(gatviz.GatvizError):
            gatviz.record(small_model(data, scorer), data, changes=[change])
