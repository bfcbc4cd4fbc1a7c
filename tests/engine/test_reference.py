"""The fast layer is held to the readable one."""

import pytest
import torch
from torch.testing import assert_close
from torch_geometric.utils import add_remaining_self_loops, coalesce

from gatviz.core.graph import Graph
from gatviz.nn import reference
from gatviz.nn.kernels import chunks, dense, sparse
from gatviz.nn.layer import AttentionLayer
from gatviz.nn.scorers import GAT, GCN, GATv2, Sizes
from tests.graphs import FEATURES, KINDS, awkward_graph, scramble, whole_block

# The fast scorer, its heads, and its parameters in the order that the reference takes them.
LAYERS = {
    "gat": (GAT, 3, "project.weight scorer.a_receiver scorer.a_sender bias"),
    "gatv2": (
        GATv2,
        3,
        "project.weight project.bias scorer.receiver.weight scorer.receiver.bias scorer.a bias",
    ),
    "gcn": (GCN, 1, "project.weight bias"),
}


@pytest.mark.parametrize("size", [1, 1000])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", LAYERS)
def test_outputs_weights_and_gradients_agree(name, kind, size):
    scorer, heads, names = LAYERS[name]
    layer = scramble(AttentionLayer(scorer(Sizes(FEATURES, heads, 4))).double(), 1)
    data = awkward_graph(kind, seed=2)
    h = (size * data.x).double().requires_grad_()
    parameters = [layer.get_parameter(each) for each in names.split()]
    assert len(parameters) == len(list(layer.parameters()))
    looped, _ = add_remaining_self_loops(data.edge_index, num_nodes=len(h))

    out, cache = layer(h, whole_block(Graph.build(h, data.edge_index)))
    expected, alpha = getattr(reference, name)(h, coalesce(looped, sort_by_row=False), *parameters)

    close = {"atol": 1e-5 * size, "rtol": 1e-5}  # GCN's weights are kept in float32
    assert_close(out, expected, **close)
    assert_close(cache.weights, alpha.view(-1, heads), atol=1e-6, rtol=1e-6)
    probe = torch.linspace(-1, 1, out.numel()).double().view(out.shape)
    found, wanted = (torch.autograd.grad(each, [h, *parameters], probe) for each in (out, expected))
    assert_close(found, wanted, **close)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
@pytest.mark.parametrize(("biased", "learned_input"), [(True, True), (False, True), (True, False)])
def test_products_through_onednn_equal_plain_ones(biased, learned_input, monkeypatch):
    for name, value in {"ONEDNN_CAN_WIN": True, "WIDE": 0, "LARGE": 0}.items():
        monkeypatch.setattr(dense, name, value)
    rng = torch.Generator().manual_seed(0)
    h, w, b = (torch.randn(shape, generator=rng) for shape in ((101, 7), (7, 5), (5,)))
    leaves = [each.requires_grad_() for each in [w] + [h] * learned_input + [b] * biased]
    found, expected = (
        (out, torch.autograd.grad(out.sin().sum(), leaves))
        for out in (dense.affine(h, w, b if biased else None), h @ w + b * biased)
    )
    assert_close(found, expected, atol=1e-4, rtol=1e-4)


KERNELS = {
    "pair_sums": lambda x, block: sparse.pair_sums(x, x, block.edges),
    "softmax": lambda x, block: sparse.softmax(x[block.edges.senders, :, 0], block.edges),
    "weighted_sum": lambda x, block: sparse.weighted_sum(
        x[block.edges.senders, :, 0], x, block.edges
    ),
    "edge_dot": lambda x, block: sparse.edge_dot(x, x, block.edges),
    "over_pairs": lambda x, block: chunks.over_pairs(lambda p, _: p.tanh().sum(-1), block, x, x),
}


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_second_derivative_raises_even_beside_a_skip_connection(kernel, monkeypatch):
    monkeypatch.setattr(chunks, "WHOLE", 0)
    data = awkward_graph("directed", seed=0)
    x = data.x.view(-1, 2, 3).requires_grad_()
    out = KERNELS[kernel](x, whole_block(Graph.build(data.x, data.edge_index)))

    def second_derivative():
        (first,) = torch.autograd.grad(out.sin().sum() + x.sin().sum(), x, create_graph=True)
        return torch.autograd.grad(first.square().sum(), x)

    with pytest.raises(RuntimeError, match="once_differentiable"):
        second_derivative()


def test_the_reference_has_second_derivatives():
    edge_index = torch.tensor([[0, 1, 2, 1, 2, 0], [0, 1, 2, 0, 0, 1]])
    rng = torch.Generator().manual_seed(0)
    h, *parameters = (
        torch.randn(shape, generator=rng).double().requires_grad_()
        for shape in ((3, 2), (2, 4), (2, 2), (2, 2), (4,))
    )
    assert torch.autograd.gradgradcheck(lambda h: reference.gat(h, edge_index, *parameters), h)
