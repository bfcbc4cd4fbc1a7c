"""Attention in DGL's kernels is recorded as DGL computes it, or named as left out."""

import numpy as np
import pytest
import torch
from torch import nn
from torch_geometric.data import Data
from torch_geometric.utils import to_dense_adj

import gatviz
from tests.capture.oracles import assert_layers, masked_softmax, matrices
from tests.zoo import Net

dgl = pytest.importorskip("dgl")
fn, layers = dgl.function, pytest.importorskip("dgl.nn.pytorch")
NODES = 9


def by_edge_softmax(graph):
    graph.edata["weight"] = dgl.ops.edge_softmax(graph, graph.edata["score"])
    graph.update_all(fn.u_mul_e("value", "weight", "message"), fn.sum("message", "out"))
    return graph.ndata["out"]


def divided_late(graph):
    graph.apply_edges(lambda edges: {"weight": edges.data["score"].exp()})
    graph.send_and_recv(graph.edges(), fn.u_mul_e("value", "weight", "m"), fn.sum("m", "out"))
    graph.send_and_recv(graph.edges(), fn.copy_e("weight", "m"), fn.sum("m", "total"))
    return graph.ndata["out"] / graph.ndata["total"]


def from_a_mailbox(graph, heat=1):
    def reduce(nodes):
        weights = (nodes.mailbox["score"] / heat).softmax(1)
        return {"out": (weights * nodes.mailbox["value"]).sum(1)}

    graph.update_all(
        lambda edges: {"value": edges.src["value"], "score": edges.data["score"]}, reduce
    )
    return graph.ndata["out"]


class Layer(nn.Module):
    def __init__(self, style):
        super().__init__()
        self.style, self.query = style, nn.Linear(6, 6)

    def forward(self, graph, x):
        graph = graph.local_var()
        graph.ndata.update({"value": x.view(-1, 2, 3), "query": self.query(x).view(-1, 2, 3)})
        graph.apply_edges(fn.u_dot_v("value", "query", "score"))
        return self.style(graph).flatten(1)

    def formula(self, x, data):
        scores = torch.einsum("rhc,shc->hrs", self.query(x).view(-1, 2, 3), x.view(-1, 2, 3))
        return masked_softmax(scores, to_dense_adj(data.edge_index)[0].t())


def directed():
    torch.manual_seed(0)
    edges = ((torch.rand(NODES, NODES) < 0.3) | torch.eye(NODES).bool()).nonzero().t()
    return Data(torch.randn(NODES, 6), edges[:, torch.randperm(edges.shape[1])])


def graph_of(data):
    return dgl.graph(tuple(data.edge_index), num_nodes=NODES)


def in_turn(model, data):
    graph = graph_of(data)
    return model.b(graph, model.a(graph, data.x).flatten(1)).flatten(1)


@pytest.mark.parametrize("style", [by_edge_softmax, divided_late, from_a_mailbox])
@pytest.mark.parametrize("uniform", [False, True])
def test_a_layer_of_ones_own_is_recorded_and_can_be_changed(style, uniform):
    data, model = directed(), Net(a=Layer(style), b=Layer(style))
    changes = ["uniform.0"] * uniform
    attention = gatviz.record(model, data, call=in_turn, returns="values", changes=changes)
    for parameter in model.a.parameters() if uniform else ():
        parameter.data.zero_()
    hidden = model.a(graph_of(data), data.x)
    assert_layers(attention, [model.a.formula(data.x, data), model.b.formula(hidden, data)])
    np.testing.assert_allclose(attention.outputs, in_turn(model, data).detach(), atol=1e-5)
    assert not attention.notes


def test_dgls_other_attention_is_recorded_beside_its_gat():
    data, model = directed(), Net(a=layers.GATConv(6, 3, 2), b=layers.DotGatConv(6, 3, 2))
    hidden, first = model.a(graph_of(data), data.x, get_attention=True)
    _, second = model.b(graph_of(data), hidden.flatten(1), get_attention=True)
    attention = gatviz.record(model, data, call=in_turn, returns="values")
    assert_layers(attention, [matrices(*data.edge_index, each, NODES) for each in (first, second)])


def test_edge_weights_count_in_a_gats_weights():
    data, model = directed(), Net(a=layers.GATConv(6, 3, 2))
    scale = torch.rand(data.num_edges)

    def call(model, data):
        return model.a(graph_of(data), data.x, edge_weight=scale, get_attention=True)

    attention = gatviz.record(model, data, call=call, returns="embeddings")
    assert_layers(attention, [matrices(*data.edge_index, call(model, data)[1], NODES)])


def test_a_readout_is_pooling():
    data, model = directed(), Net(a=layers.GlobalAttentionPooling(nn.Linear(6, 1)))
    attention = gatviz.record(model, data, call=lambda m, d: m.a(graph_of(d), d.x))
    expected = model.a.gate_nn(data.x).softmax(0).detach()
    np.testing.assert_allclose(attention.pooling[0].weights, expected, atol=1e-6)


def test_a_mailbox_that_is_no_plain_softmax_is_named_as_left_out():
    model = Net(a=layers.GATConv(6, 3, 2), b=Layer(lambda graph: from_a_mailbox(graph, 2)))
    attention = gatviz.record(model, directed(), call=in_turn, returns="values")
    assert len(attention.layers) == 1 and not attention.pooling
    assert "'b'" in attention.notes[0] and "mailbox" in attention.notes[0]


def test_an_edge_that_also_counts_in_a_degree_is_removed_rightly_or_not_at_all():
    data, model = directed(), Net(a=Layer(by_edge_softmax))
    kept, (one, other) = (
        graph_of(data),
        next(e for e in data.edge_index.t().tolist() if e[0] != e[1]),
    )

    def run(model, graph, x):
        return model.a(graph, x / graph.out_degrees()[:, None])

    options = {"returns": "values", "changes": [f"edge.{one}.{other}"]}
    with pytest.raises(gatviz.GatvizError, match="removal cannot be made"):
        gatviz.record(model, data, call=lambda m, d: run(m, kept, d.x), **options)
    attention = gatviz.record(model, data, call=lambda m, d: run(m, graph_of(d), d.x), **options)
    fewer = dgl.remove_edges(kept, kept.edge_ids([one, other], [other, one], return_uv=True)[2])
    np.testing.assert_allclose(attention.outputs, run(model, fewer, data.x).detach(), atol=1e-5)


def test_dgl_has_its_kernels_back_after_a_failure():
    before = dgl.backend.segment_reduce
    with pytest.raises(gatviz.GatvizError, match="ZeroDivision"):
        gatviz.record(Net(a=Layer(divided_late)), directed(), call=lambda *_: 1 / 0)
    assert dgl.backend.segment_reduce is before
