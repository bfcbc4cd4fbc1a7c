"""What every row of the scorer table must do."""

import pkgutil

import numpy as np
import pytest
import torch
from torch.nn.functional import leaky_relu
from torch.testing import assert_close
from torch_geometric.data import Data

import gatviz
from gatviz.catalogue.scorers import SCORERS
from gatviz.core.graph import Graph
from gatviz.nn.layer import AttentionLayer
from gatviz.nn.scorers import Sizes
from tests.graphs import FEATURES, KINDS, awkward_graph, dense, scramble, small_model, whole_block

pytestmark = pytest.mark.parametrize("name", SCORERS)
HEADS, CHANNELS = 3, 4


def linear(projection, h):
    out = h @ projection.weight + (0 if projection.bias is None else projection.bias)
    return out.view(len(h), HEADS, CHANNELS)


def mlp_scores(s, h, z):
    pairs = torch.cat(torch.broadcast_tensors(z[:, None], z[None]), -1)
    u = torch.cat([s.u_receiver, s.u_sender], 1)
    return torch.einsum(
        "ijhd,hd->ijh", (torch.einsum("ijhc,hcd->ijhd", pairs, u) + s.b).tanh(), s.a
    )


# Dense scores [receivers i, senders j, heads], straight from the formulas.
ORACLES = {
    "gat": lambda s, h, z: leaky_relu(
        (z[:, None] * s.a_receiver + z[None] * s.a_sender).sum(-1), 0.2
    ),
    "gatv2": lambda s, h, z: (leaky_relu(linear(s.receiver, h)[:, None] + z[None], 0.2) * s.a).sum(
        -1
    ),
    "bilinear": lambda s, h, z: torch.einsum("ihc,hcd,jhd->ijh", z, s.m, z),
    "mlp": mlp_scores,
    "dot": lambda s, h, z: (
        torch.einsum("ihc,jhc->ijh", linear(s.query, h), linear(s.key, h)) / CHANNELS**0.5
    ),
    "symmetric": lambda s, h, z: torch.einsum("ihc,hc,jhc->ijh", z, s.m, z),
    "uniform": lambda s, h, z: z.new_zeros(len(z), len(z), HEADS),
}


def oracle(name, layer, h, edge_index):
    hears = torch.eye(len(h), dtype=torch.bool)
    hears[edge_index[1], edge_index[0]] = True
    z = linear(layer.project, h)
    if name == "gcn":
        degrees = hears.sum(1).double()
        weights = (hears / (degrees[:, None] * degrees).sqrt())[..., None].expand(-1, -1, HEADS)
    else:
        scores = ORACLES[name](layer.scorer, h, z)
        weights = scores.masked_fill(~hears[..., None], -torch.inf).softmax(1)
    return torch.einsum("ijh,jhc->ihc", weights, z).flatten(1) + layer.bias, weights[hears]


@pytest.mark.parametrize("kind", KINDS)
def test_matches_the_dense_float64_formula(name, kind):
    data = awkward_graph(kind, seed=5)
    scorer = pkgutil.resolve_name(SCORERS[name].definition)(Sizes(FEATURES, HEADS, CHANNELS))
    layer = scramble(AttentionLayer(scorer).double(), 3)
    h = data.x.double().requires_grad_()
    out, cache = layer(h, whole_block(Graph.build(h, data.edge_index)))
    expected, weights = oracle(name, layer, h, data.edge_index)
    assert_close((out, cache.weights), (expected, weights), atol=1e-6, rtol=1e-6)
    leaves = [h, *layer.parameters()]
    grads = [torch.autograd.grad(each.sin().sum(), leaves) for each in (out, expected)]
    assert_close(*grads, atol=1e-5, rtol=1e-6)


@pytest.mark.parametrize(
    "architecture", [{}, {"all_pairs": True, "positions": 4, "residual": True}]
)
def test_shuffling_the_nodes_shuffles_the_result(name, architecture):
    data = awkward_graph("directed", seed=1, edge_features=True)
    model, order = small_model(data, name, **architecture), torch.randperm(14)
    moved = Data(
        x=data.x[order], edge_index=order.argsort()[data.edge_index], edge_attr=data.edge_attr
    )
    before, after = gatviz.record(model, data), gatviz.record(model, moved)
    np.testing.assert_allclose(after.outputs, before.outputs[order], atol=1e-4, rtol=1e-4)
    for old, new in zip(before.layers, after.layers, strict=True):
        assert_close(dense(new, 14), dense(old, 14)[order][:, order], atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("size", [1, 1e4])
def test_weights_sum_to_one_except_for_gcn(name, size):
    data = awkward_graph("isolated", seed=2)
    data.x *= size
    frame = gatviz.record(small_model(data, name), data).to_frame()
    sums = frame.groupby(["layer", "head", "receiver"]).weight.sum()
    assert len(sums) == (3 + 2) * 14
    assert np.allclose(sums, 1, atol=1e-5) == (name != "gcn")


def test_edge_features_matter_exactly_to_learned_scores(name):
    data = awkward_graph("directed", seed=3, edge_features=True)
    model = small_model(data, name)
    before = gatviz.record(model, data).layers[0].weights
    data.edge_attr = -data.edge_attr
    unchanged = np.allclose(gatviz.record(model, data).layers[0].weights, before)
    assert unchanged == (name in ("uniform", "gcn"))


@pytest.mark.parametrize("architecture", [{}, {"layers": 3, "residual": True, "norm": True}])
def test_a_receptive_field_gives_the_whole_graphs_numbers(name, architecture):
    data = awkward_graph("directed", seed=4, edge_features=True, nodes=200)
    model = small_model(data, name, **architecture)
    whole, part = gatviz.record(model, data), gatviz.record(model, data, nodes=[90, 7])
    np.testing.assert_allclose(part.outputs, whole.outputs[[7, 90]], atol=1e-5, rtol=1e-5)
    joined = part.to_frame().merge(whole.to_frame(), on=["layer", "head", "sender", "receiver"])
    assert len(joined) == len(part.to_frame()) < len(whole.to_frame()) / 2
    np.testing.assert_allclose(joined.weight_x, joined.weight_y, atol=1e-5)
    np.testing.assert_array_equal(joined.gcn_x, joined.gcn_y)


def test_no_tensor_is_made_without_a_device(name):
    """Under this default, a tensor made without `device=` cannot be mixed with the inputs."""
    from gatviz.data.pyg.convert import as_dataset
    from gatviz.training.plan import make_plan
    from gatviz.training.run import Run

    data = as_dataset(awkward_graph("directed", seed=0, edge_features=True, nodes=40))
    for recipe in ("paper", "transformer"):
        plan = make_plan(data, name, recipe, changes={"epochs": 2})
        with torch.device("meta"):
            run = Run(data, plan, torch.device("cpu"), watch_distance=True)
            assert len(list(run)) == 2
            assert np.isfinite(gatviz.record(run.finish(), data, nodes=[1]).outputs).all()
