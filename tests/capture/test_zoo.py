"""Every model of the zoo, against a calculation that shares nothing with capture."""

import copy

import numpy as np
import pytest
import torch
from torch_geometric import nn as pyg
from torch_geometric.utils import to_dense_adj

import gatviz
from tests.capture import oracles
from tests.capture.oracles import assert_layers, calls_of, gat_formula, matrices, pyg_weights
from tests.zoo import ZOO

# Their forward takes something that the data does not have.
NEED_ARGUMENTS = {
    *("products_bipartite", "link_encode_decode", "dense_gatconv", "dense_pygat"),
    *("scatter_gat", "dgl_gat"),
}


def first(data):
    return data[0] if isinstance(data, list) else data


def adjacency(data):
    return to_dense_adj(data.edge_index)[0].t() + torch.eye(data.num_nodes)


def standard(model, data, run):
    ids = data.n_id if "n_id" in data else None
    size = data.num_nodes if ids is None else int(ids.max()) + 1
    return oracles.standard_layers(model, run, size, ids)


def gated(model, data, run):
    return [each * (each > 0.2) for each in standard(model, data, run)]


def attentive_fp(model, data, run):
    return standard(model, data, run)[:2]


def dense_gatconv(model, data, run):
    z = model.lin(data.x).view(34, 2, -1)
    halves = ((z * each[0, 0]).sum(-1) for each in (model.att_src, model.att_dst))
    return [gat_formula(*halves, adjacency(data))]


def dense_pygat(model, data, run):
    heads = [
        gat_formula(head.r(z := head.w(x)), head.l(z), adjacency(data))
        for head, (x, _), _ in calls_of(model, run, type(model.last))
    ]
    return [torch.cat(heads[:4]), heads[4]]


def scatter_gat(model, data, run):
    return [
        gat_formula(
            layer.l(z := layer.w(x).view(34, 2, -1))[..., 0], layer.r(z)[..., 0], adjacency(data)
        )
        for layer, ((x, _),), _ in calls_of(model, run, type(model[0]))
    ]


def dgl_gat(model, data, run):
    return [
        matrices(*graph.edges(), layer(graph, x, get_attention=True)[1], 34)
        for layer, (graph, x), _ in calls_of(model, run, type(model.a))
    ]


def by_type(data, relations):
    """One layer, from each relation's senders, receivers and weights."""
    starts = data.node_offsets
    return sum(
        matrices(senders + starts[kind[0]], receivers + starts[kind[2]], weights, data.num_nodes)
        for kind, (senders, receivers, weights) in zip(data.edge_types, relations, strict=True)
    )


def conv_for_each_relation(model, data, run):
    found = [pyg_weights(*call) for call in calls_of(model, run, pyg.GATConv)]
    return [by_type(data, found[start : start + 3]) for start in range(0, len(found), 3)]


def han(model, data, run):
    found = oracles.softmaxes_of(model, (data.x_dict, data.edge_index_dict), {})
    return [by_type(data, [(*edges, weights) for edges, weights in found])]


def hgt(model, data, run):
    ((_, weights),) = oracles.softmaxes_of(model, (data.x_dict, data.edge_index_dict), {})
    lists = list(data.edge_index_dict.values())
    parts = weights.split([each.shape[1] for each in lists])
    return [by_type(data, [(*edges, part) for edges, part in zip(lists, parts, strict=True)])]


ORACLES = {
    **{f.__name__: f for f in (attentive_fp, dense_gatconv, dense_pygat, scatter_gat, dgl_gat)},
    **dict.fromkeys(("to_hetero_gat", "hetero_conv"), conv_for_each_relation),
    **{"han": han, "hgt": hgt, "gatconv_subclass_gated": gated},
}


def assert_outputs(attention, result):
    """One of the tensors that the model returns is in the record, row for row."""
    if not attention.outputs.size:
        return
    tensors = result.values() if isinstance(result, dict) else result
    shown = attention.outputs[~np.isnan(attention.outputs).any(1)]
    options = [result] if torch.is_tensor(result) else [t for t in tensors if torch.is_tensor(t)]
    assert any(
        each.numel() == shown.size and np.allclose(each.reshape(shown.shape), shown, atol=1e-5)
        for each in options
    )


@pytest.mark.parametrize("name", [name for name in ZOO if name != "faconv"])
def test_the_weights_are_the_ones_that_the_model_used(name):
    model, data, args = ZOO[name]()
    function = model.encode if name == "link_encode_decode" else model
    before = copy.deepcopy(model.state_dict()), [list(vars(each)) for each in model.modules()]
    ways = [{"call": lambda model, data: function(*args)}]
    ways += [{"args": args}] * (function is model) + [{}] * (name not in NEED_ARGUMENTS)
    records = [gatviz.record(model, data, **how) for how in ways]
    torch.testing.assert_close(model.state_dict(), before[0], atol=0, rtol=0)
    assert [list(vars(each)) for each in model.modules()] == before[1]
    assert model.training or name == "supergat"
    with torch.no_grad(), torch.compiler.set_stance("force_eager"):
        oracle = ORACLES.get(name, standard)
        expected = oracle(model.eval(), first(data), lambda: function(*args))
        result = function(*args)
    for attention in records:
        assert_layers(attention, expected)
        assert_outputs(attention, result)


@pytest.mark.parametrize("name", sorted(NEED_ARGUMENTS))
def test_what_cannot_be_looked_up_is_asked_for(name):
    model, data, _ = ZOO[name]()
    with pytest.raises(gatviz.GatvizError, match="call="):
        gatviz.record(model, data)


def test_signed_weights_are_refused_with_their_cause():
    model, data, _ = ZOO["faconv"]()
    with pytest.raises(gatviz.GatvizError, match="learned and signed"):
        gatviz.record(model, data)


@torch.no_grad()
def test_a_readout_is_shown_as_weights_on_the_nodes():
    model, data, args = ZOO["attention_readout"]()
    x = model.a(args[0].x, args[0].edge_index).relu()
    (pooling,) = gatviz.record(model, data).pooling
    np.testing.assert_allclose(pooling.weights, model.pool.gate_nn(x).softmax(0), atol=1e-6)


@torch.no_grad()
def test_attentive_fp_attends_from_the_molecule_and_not_from_atom_0():
    model, data, args = ZOO["attentive_fp"]()
    calls = calls_of(model.eval(), lambda: model(*args), pyg.GATConv)[1:]
    for pooling, call in zip(gatviz.record(model, data).pooling, calls, strict=True):
        atoms, _, weights = pyg_weights(*call)
        np.testing.assert_array_equal(pooling.nodes, atoms)
        np.testing.assert_allclose(pooling.weights, weights, atol=1e-6)


def test_han_names_its_semantic_attention_and_its_uniform_is_within_a_relation():
    model, data, _ = ZOO["han"]()
    attention = gatviz.record(model, data)
    assert "semantic attention" in attention.notes[0]
    assert "one type of node" in attention.notes[1]
    (layer,) = attention.layers
    keys = layer.receivers * 3 + layer.relations
    np.testing.assert_allclose(layer.uniform, 1 / np.bincount(keys)[keys], atol=1e-6)
