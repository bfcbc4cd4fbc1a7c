"""Layers beyond the zoo are recorded rightly, or named as left out."""

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import pad
from torch_geometric import EdgeIndex
from torch_geometric import nn as pyg
from torch_geometric.data import Data
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import scatter, softmax, to_dense_adj, to_dense_batch

import gatviz
from tests.capture.oracles import (
    assert_layers,
    matrices,
    multi_head_formula,
    pyg_weights,
    standard_layers,
)
from tests.zoo import Net, Two, gat2, karate


def on_edges(model, data):
    return model.a(data.x, data.edge_index)


def recorded(call=on_edges, data=None, **layers):
    model, data = Net(**layers).eval(), data or karate()
    return gatviz.record(model, data, call=call, returns="embeddings"), model, data


def gat(**options):
    return pyg.GATConv(8, 8, **options)


def two_transformers():
    return Two(a=pyg.TransformerConv(8, 2, 4), b=pyg.TransformerConv(8, 2, beta=True))


def encoder():
    return nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), 1)


STANDARD = {
    "general": (lambda: pyg.GeneralConv(8, 4, attention=True, heads=2), on_edges),
    "data parallel": (lambda: nn.DataParallel(gat2()), on_edges),
    "a class for each node": (lambda: pyg.GATConv(8, 34), lambda m, d: on_edges(m, d).softmax(1)),
    "a head for each node": (lambda: pyg.GATConv(8, 2, 34), on_edges),
    "points": (
        lambda: pyg.PointTransformerConv(8, 4),
        lambda m, d: m.a(d.x, d.x[:, :3], d.edge_index),
    ),
    "heat": (
        lambda: pyg.HEATConv(8, 4, 2, 2, 3, 2, 3, heads=2),
        lambda m, d: m.a(d.x, d.edge_index, d.y % 2, d.edge_index[0] % 2, torch.ones(156, 2)),
    ),
    "within relations": (
        lambda: pyg.RGATConv(8, 4, 3, heads=2, attention_mechanism="within-relation"),
        lambda m, d: m.a(d.x, d.edge_index, d.edge_index[0] % 3),
    ),
    "sorted edges": (
        lambda: gat(add_self_loops=False),
        lambda m, d: m.a(d.x, EdgeIndex(d.edge_index, sparse_size=(34, 34)).sort_by("col")[0]),
    ),
    "encoder": (encoder, lambda m, d: m.a(d.x[None])),
}


@pytest.mark.parametrize("name", STANDARD)
def test_the_weights_are_the_layer_s_own(name):
    build, call = STANDARD[name]
    attention, model, data = recorded(call, a=build())
    assert_layers(attention, standard_layers(model, lambda: call(model, data), 34))
    assert not attention.notes


@pytest.mark.parametrize("dtype", [torch.half, torch.bfloat16, torch.double])
def test_any_precision(dtype):
    data = karate()
    data.x = data.x.to(dtype)
    attention, model, _ = recorded(data=data, a=gat().to(dtype))
    assert_layers(attention, standard_layers(model, lambda: on_edges(model, data), 34))


@pytest.mark.parametrize("build", [gat2, two_transformers])
@pytest.mark.parametrize(
    ("nodes", "edges"),
    [(1, [[], []]), (4, [[], []]), (2, [[0, 1], [1, 0]]), (4, [[0, 0, 0, 1], [1, 2, 3, 3]])],
)
def test_tiny_graphs_and_as_many_edges_as_nodes(build, nodes, edges):
    data = Data(torch.randn(nodes, 8), torch.tensor(edges).long())
    attention, model, _ = recorded(data=data, a=build())
    assert_layers(attention, standard_layers(model, lambda: on_edges(model, data), nodes))


def test_messages_may_flow_from_target_to_source():
    attention, model, data = recorded(a=gat(flow="target_to_source"))
    receivers, senders, weights = pyg_weights(model.a, (data.x, data.edge_index), {})
    assert_layers(attention, [matrices(senders, receivers, weights, 34)])


def test_a_softmax_for_each_channel_gives_a_head_for_each():
    attention, _, data = recorded(a=pyg.GENConv(8, 8))
    senders, receivers = data.edge_index
    weights = softmax(data.x[senders].relu() + 1e-7, receivers)
    assert_layers(attention, [matrices(senders, receivers, weights, 34)])


@pytest.mark.parametrize("pool", [pyg.TopKPooling, pyg.SAGPooling])
def test_after_pooling_weights_are_on_the_nodes_that_were_kept(pool):
    attention, model, data = recorded(
        lambda m, d: m.a(*m.pool(d.x, d.edge_index)[:2]), pool=pool(8), a=gat()
    )
    x, edges, _, _, kept, _ = model.pool(data.x, data.edge_index)
    senders, receivers, weights = pyg_weights(model.a, (x, edges), {})
    assert_layers(attention, [matrices(kept[senders], kept[receivers], weights, 34)])


def padded_by_pyg(model, data):
    x, present = to_dense_batch(data.x, data.batch, max_num_nodes=40)
    return model.a(x, src_key_padding_mask=~present)[present]


def padded_by_torch(model, data):
    absent = torch.arange(40)[None] >= 34
    return model.a(pad(data.x, (0, 0, 0, 6))[None], src_key_padding_mask=absent)


@pytest.mark.parametrize("call", [padded_by_pyg, padded_by_torch])
def test_padding_is_no_node(call):
    attention, model, data = recorded(call, a=encoder())
    assert_layers(attention, [multi_head_formula(model.a.layers[0].self_attn, data.x)])
    assert not attention.pooling and not attention.notes


def test_a_class_token_is_shown_as_weights_on_the_nodes():
    attention, model, data = recorded(
        lambda m, d: m.a(torch.cat([m.token.weight, d.x])[None])[:, 0],
        a=encoder(),
        token=nn.Embedding(1, 8),
    )
    x = torch.cat([model.token.weight, data.x])
    weights = multi_head_formula(model.a.layers[0].self_attn, x).detach()
    assert_layers(attention, [weights[:, 1:, 1:]])
    np.testing.assert_allclose(attention.pooling[0].weights, weights[:, 0, 1:].t(), atol=1e-6)
    assert "virtual node" in attention.notes[0]
    assert attention.pooling[0].virtual


def after_a_gat(model, data):
    return model.b(on_edges(model, data), data.edge_index)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: pyg.FeaStConv(8, 4, 2), "certainty"),
        (lambda: gat(aggr="max"), "certainty"),
        (lambda: pyg.ResGatedGraphConv(8, 4), "do not sum to 1"),
        (lambda: pyg.GPSConv(8, None, attn_type="performer"), "linear attention"),
    ],
)
def test_what_is_left_out_is_named(build, cause):
    attention, *_ = recorded(after_a_gat, a=gat(), b=build())
    assert [layer.name for layer in attention.layers] == ["a"]
    assert cause in attention.notes[0] and "'b" in attention.notes[0]
    assert attention.config.why_no_flow


@pytest.mark.parametrize("clusters", [5, 34])
def test_clusters_are_not_taken_for_nodes(clusters):
    def call(model, data):
        linked = to_dense_adj(data.edge_index)
        pooled = pyg.dense_diff_pool(model.a(data.x, linked), linked, model.assign(data.x))
        return model.b(*pooled[:2]).mean(1)

    dense = {name: pyg.DenseGATConv(8, 8) for name in "ab"}
    attention, *_ = recorded(call, assign=nn.Linear(8, clusters), **dense)
    assert [layer.name for layer in attention.layers] == ["a"]
    assert not attention.pooling and "'b'" in attention.notes[0]


@pytest.mark.parametrize("layout", [torch.Tensor.to_sparse, torch.clone])
def test_a_gcn_has_its_fixed_weights(layout):
    edges, weights = gcn_norm(karate().edge_index)
    expected = matrices(*edges, weights, 34)
    linked = layout(expected[0].float())
    attention, *_ = recorded(
        lambda m, d: torch.spmm(linked, m.b(torch.spmm(linked, m.a(d.x)).relu())),
        a=nn.Linear(8, 8),
        b=nn.Linear(8, 4),
    )
    assert_layers(attention, [expected, expected])
    assert not attention.config.softmax and not attention.config.why_no_flow


def test_a_learned_factor_rules_out_a_gcn():
    def call(model, data):
        (senders, receivers), weights = gcn_norm(data.edge_index)
        gates = model.a(data.x)[receivers].sigmoid()
        return scatter(data.x[senders] * weights[:, None] * gates, receivers)

    with pytest.raises(gatviz.GatvizError, match="learned"):
        recorded(call, a=nn.Linear(8, 1))


def test_a_loop_over_the_nodes_is_not_taken_for_pooling():
    def call(model, data):
        z, (senders, receivers) = model.a(data.x), data.edge_index
        heard = [z[senders[receivers == node]] for node in range(34)]
        return torch.stack([(each @ z[k]).softmax(0) @ each for k, each in enumerate(heard)])

    with pytest.raises(gatviz.GatvizError, match="certainty"):
        recorded(call, a=nn.Linear(8, 8))


def test_a_forward_that_takes_x_alone_gets_the_features():
    class Transformer(Net):
        def forward(self, x):
            return self.a(x, x, x)[0]

    model, data = Transformer(a=nn.MultiheadAttention(8, 2)), karate()
    assert_layers(gatviz.record(model, data), [multi_head_formula(model.a, data.x)])


@pytest.mark.parametrize("atoms", [1, 2])
def test_attentive_fp_without_bonds_has_its_usual_layers(atoms):
    data = Data(torch.randn(atoms, 9), torch.empty(2, 0).long(), torch.empty(0, 3))
    model = pyg.models.AttentiveFP(9, 16, 1, edge_dim=3, num_layers=2, num_timesteps=2)
    attention = gatviz.record(model, data, returns="values")
    assert [len(layer.senders) for layer in attention.layers] == [0, 0]
    assert [each.weights.sum() for each in attention.pooling] == pytest.approx([1, 1])
    assert not attention.notes
