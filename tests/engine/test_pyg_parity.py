"""With weights copied across, our layer equals PyG's: outputs, attention and gradients."""

import pytest
import torch
from torch.testing import assert_close
from torch_geometric.nn import GATConv, GATv2Conv, GCNConv, TransformerConv
from torch_geometric.utils import add_remaining_self_loops, coalesce, remove_self_loops

from gatviz.core.graph import Graph
from gatviz.nn import scorers
from gatviz.nn.layer import AttentionLayer
from tests.graphs import EDGE_FEATURES, FEATURES, KINDS, awkward_graph, scramble, whole_block

HEADS, CHANNELS = 3, 4
CLOSE = {"atol": 1e-5, "rtol": 1e-5}


def gat(concat, edge_dim):
    conv = GATConv(FEATURES, CHANNELS, HEADS, concat, edge_dim=edge_dim)

    def ours():
        copies = {
            "project.weight": conv.lin.weight.t(),
            "scorer.a_receiver": conv.att_dst[0],
            "scorer.a_sender": conv.att_src[0],
            "bias": conv.bias,
        }
        if edge_dim:
            # PyG's two edge matrices only ever act through this product.
            by_head = conv.lin_edge.weight.view(HEADS, CHANNELS, edge_dim)
            copies["scorer.edge.weight"] = torch.einsum("hcd,hc->dh", by_head, conv.att_edge[0])
        return copies

    return conv, scorers.GAT, ours


def gatv2(concat, edge_dim):
    conv = GATv2Conv(FEATURES, CHANNELS, HEADS, concat, edge_dim=edge_dim)

    def ours():
        return {
            "project.weight": conv.lin_l.weight.t(),
            "project.bias": conv.lin_l.bias,
            "scorer.receiver.weight": conv.lin_r.weight.t(),
            "scorer.receiver.bias": conv.lin_r.bias,
            "scorer.a": conv.att[0],
            "bias": conv.bias,
        } | ({"scorer.edge.weight": conv.lin_edge.weight.t()} if edge_dim else {})

    return conv, scorers.GATv2, ours


def dot(concat, edge_dim):
    conv = TransformerConv(FEATURES, CHANNELS, HEADS, concat, root_weight=False)
    linears = {
        "project": conv.lin_value,
        "scorer.query": conv.lin_query,
        "scorer.key": conv.lin_key,
    }

    def ours():
        weights = {f"{name}.weight": linear.weight.t() for name, linear in linears.items()}
        biases = {f"{name}.bias": linear.bias for name, linear in linears.items()}
        return weights | biases | {"bias": torch.zeros(CHANNELS * (HEADS if concat else 1))}

    return conv, scorers.Dot, ours


def gcn(concat, edge_dim):
    conv = GCNConv(FEATURES, HEADS * CHANNELS)
    return conv, scorers.GCN, lambda: {"project.weight": conv.lin.weight.t(), "bias": conv.bias}


def run_pyg(conv, x, data):
    edges, attributes = coalesce(data.edge_index, data.edge_attr, len(x), reduce="mean")
    if isinstance(conv, GCNConv):
        return conv(x, edges), None
    if isinstance(conv, TransformerConv):
        edges = add_remaining_self_loops(remove_self_loops(edges)[0], num_nodes=len(x))[0]
    out, (edges, weights) = conv(x, edges, attributes, return_attention_weights=True)
    return out, weights[(edges[1] * len(x) + edges[0]).argsort()]


def compare(pair, data, concat=True, dtype=torch.float32):
    edge_dim = None if data.edge_attr is None else EDGE_FEATURES
    conv, scorer, ours = pair(concat, edge_dim)
    scramble(conv, 1).to(dtype)
    layer = AttentionLayer(scorer(scorers.Sizes(FEATURES, HEADS, CHANNELS, edge_dim or 0)), concat)
    x = data.x.to(dtype).requires_grad_()
    block = whole_block(Graph.build(x, data.edge_index, data.edge_attr))
    # Our parameters are functions of PyG's, so both gradients arrive at the same leaves.
    out, cache = torch.func.functional_call(layer, ours(), (x, block), strict=True)
    expected, weights = run_pyg(conv, x, data)

    assert_close(out, expected, **CLOSE)
    if weights is not None:
        assert_close(cache.weights, weights, **CLOSE)
    leaves = [x, *conv.parameters()]
    pull = torch.randn(out.shape, dtype=dtype, generator=torch.Generator().manual_seed(2))
    grads = [torch.autograd.grad(each, leaves, pull, allow_unused=True) for each in (out, expected)]
    assert_close(*grads, **CLOSE)
    return cache


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("pair", "concat", "edge_features"),
    [
        *((pair, c, e) for pair in (gat, gatv2) for c in (True, False) for e in (True, False)),
        (dot, True, False),
        (dot, False, False),
        (gcn, True, False),
    ],
)
def test_layer_matches_pyg(pair, concat, edge_features, kind, seed):
    compare(pair, awkward_graph(kind, seed, edge_features), concat)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("pair", [gat, gatv2, dot])
def test_huge_scores_match_pyg(pair, seed):
    data = awkward_graph("directed", seed)
    data.x = data.x * 1e4
    cache = compare(pair, data, dtype=torch.float64)
    assert cache.scores.abs().max() > 5e3
