"""Sums that only look like attention between nodes, or like pooling, are left out."""

import pytest
import torch
from torch import nn
from torch_geometric import nn as pyg
from torch_geometric.utils import to_dense_adj

import gatviz
from tests.zoo import Net, karate


class Scorer(nn.Linear):
    def __init__(self):
        super().__init__(8, 1)

    def forward(self, x):
        return (super().forward(x).softmax(0) * x).sum(0)


class Head(nn.Linear):
    def forward(self, x, adjacency):
        scores = super().forward(x) @ x.t()
        return scores.masked_fill(adjacency == 0, -torch.inf).softmax(1) @ x


def record(call, **layers):
    return gatviz.record(Net(**layers), karate(), call=call, returns="embeddings")


@pytest.mark.parametrize("mode", ["node", "edge"])
def test_as_many_hyperedges_as_nodes_are_still_no_nodes(mode):
    def call(model, data):
        hidden = model.a(data.x, data.edge_index)
        return model.b(hidden, data.edge_index, hyperedge_attr=data.x)

    hyper = pyg.HypergraphConv(8, 4, use_attention=True, attention_mode=mode)
    attention = record(call, a=pyg.GATConv(8, 8), b=hyper)
    assert [layer.name for layer in attention.layers] == ["a"]
    assert "Left out: attention in 'b'" in attention.notes[0]


def test_a_plain_hypergraph_layer_is_no_gcn():
    with pytest.raises(gatviz.GatvizError, match="no attention layer"):
        record(lambda model, data: model.a(data.x, data.edge_index), a=pyg.HypergraphConv(8, 4))


def test_a_loop_over_the_nodes_is_no_pooling():
    def call(model, data):
        senders, receivers = data.edge_index
        return torch.stack([model.a(data.x[senders[receivers == k]]) for k in range(34)])

    with pytest.raises(gatviz.GatvizError, match="Left out: attention in 'a'"):
        record(call, a=Scorer())


def test_a_readout_of_ever_fewer_nodes_is_pooling():
    attention = record(lambda model, data: model.a(data.x) + model.a(data.x[:9]), a=Scorer())
    assert [len(each.nodes) for each in attention.pooling] == [34, 9]


def test_a_layer_of_numbered_heads_is_not_named_after_the_first():
    def call(model, data):
        adjacency = to_dense_adj(data.edge_index)[0]
        return model.head_0(data.x, adjacency) + model.head_1(data.x, adjacency)

    (layer,) = record(call, head_0=Head(8, 8), head_1=Head(8, 8)).layers
    assert (layer.name, layer.heads) == ("head_*", 2)
