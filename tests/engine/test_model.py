import numpy as np
import pytest
import torch
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch_geometric.data import Data

import gatviz
from gatviz.core.config import Architecture
from gatviz.core.edges import SparseRows
from gatviz.core.graph import Graph
from gatviz.data.pyg.convert import as_dataset
from gatviz.nn.all_pairs import all_pairs, with_positions
from gatviz.nn.kernels.dropout import dropout
from gatviz.nn.model import Batch
from gatviz.nn.scorers import Dot, Sizes
from gatviz.nn.stage import Stage
from tests.graphs import awkward_graph, dense, scramble, small_model, whole_block

STAR = torch.tensor([[0, 0, 0, 0, 1, 2, 3, 4], [1, 2, 3, 4, 0, 0, 0, 0]])


def test_gcn_weights_on_a_four_leaf_star():
    data = Data(x=torch.eye(5), edge_index=STAR)
    frame = (
        gatviz.record(small_model(data, "gat"), data).to_frame().query("layer == 0 and head == 0")
    )
    hub, leaf = frame.groupby("receiver").gcn.sum()[:2]
    assert hub == pytest.approx(1 / 5 + 4 / 10**0.5)
    assert leaf == pytest.approx(1 / 2 + 1 / 10**0.5)


def test_row_zero_of_edge_index_is_the_sender():
    data = Data(x=torch.eye(2), edge_index=torch.tensor([[0], [1]]))
    frame = gatviz.record(small_model(data, "uniform"), data).to_frame()
    rows = frame.query("layer == 0 and head == 0")[["sender", "receiver", "weight"]]
    assert rows.to_numpy().tolist() == [[0, 0, 1], [0, 1, 0.5], [1, 1, 0.5]]
    assert list(frame) == ["layer", "head", "sender", "receiver", "score", "weight", "gcn"]


def test_a_node_that_hears_no_one_gets_only_the_bias():
    graph = Graph.build(torch.randn(3, 6), torch.tensor([[0], [1]]), self_loops=False)
    model = small_model(awkward_graph("directed", 0), "gatv2", layers=1)
    outputs = model(model.batch(graph, torch.arange(3))).outputs
    assert_close(outputs[[0, 2]], model.stages[0].layer.bias.expand(2, -1))
    outputs.sum().backward()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


@pytest.mark.parametrize("normalise", ["none", "l1", "l2"])
@pytest.mark.parametrize("scorer", ["gat", "gatv2", "dot"])
def test_sparse_features_equal_dense_ones(scorer, normalise):
    data = awkward_graph("directed", 0, nodes=40)
    data.x = torch.randn(40, 200) * (torch.rand(40, 200) < 0.05)
    data.x[3] = 0
    model = small_model(data, scorer, normalise=normalise, residual=True)
    batch = model.batch(as_dataset(data).graph, torch.tensor([3, 5, 9]))
    assert isinstance(batch.features, SparseRows)
    rows = data.x[batch.blocks[0].nodes]
    if normalise != "none":
        rows = torch.nn.functional.normalize(rows, p=int(normalise[1]))
    outputs = [model(each).outputs for each in (batch, Batch(rows, batch.blocks, None))]
    assert_close(*outputs, atol=1e-4, rtol=1e-4)
    grads = [torch.autograd.grad(out.sum(), list(model.parameters())) for out in outputs]
    assert_close(*grads, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("scorer", ["gat", "bilinear", "dot", "symmetric", "uniform", "gcn"])
def test_no_message_is_built_for_each_edge(scorer):
    data = Data(x=torch.randn(60, 6), edge_index=torch.ones(60, 60).nonzero().t())
    model, sizes = small_model(data, scorer, channels=8), []

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            out = function(*args, **(kwargs or {}))
            if isinstance(out, torch.Tensor) and out.layout == torch.strided:
                sizes.append(out.numel())
            return out

    batch = model.batch(as_dataset(data).graph, torch.arange(60))
    with Watch():
        model(batch).outputs.sum().backward()
    assert max(sizes) == 60 * 60 * 3


def test_a_graphs_prediction_is_its_nodes_sum_whatever_shares_its_batch():
    graphs = [awkward_graph("undirected", seed, nodes=5 + seed) for seed in range(4)]
    model = small_model(graphs, "gatv2", level="graph", readout="mlp")
    together = model(model.batch(as_dataset(graphs).graph, torch.tensor([1, 3]))).outputs.detach()
    for row, index in enumerate([1, 3]):
        alone = gatviz.record(model, graphs[index])
        np.testing.assert_allclose(alone.outputs[0], together[row], rtol=1e-4, atol=1e-4)
        total = alone.node_outputs.sum(0) + model.bias.detach().numpy()
        np.testing.assert_allclose(total, alone.outputs[0], rtol=1e-5, atol=1e-5)


def test_recording_never_uses_dropout():
    data = awkward_graph("directed", 0)
    noisy = small_model(data, "gat", dropout=0.6, weight_dropout=0.6, value_dropout=0.6).train()
    clean = gatviz.record(small_model(data, "gat"), data)
    np.testing.assert_array_equal(gatviz.record(noisy, data).outputs, clean.outputs)


@pytest.mark.parametrize("rate", [0.1, 0.6])
def test_dropout_drops_its_share_and_keeps_the_mean(rate):
    out = dropout(torch.ones(100_003, 4), rate, torch.Generator().manual_seed(0))
    # By column, since four entries share each random draw.
    assert_close((out == 0).float().mean(0), torch.full((4,), rate), atol=0.01, rtol=0)
    assert out.mean() == pytest.approx(1, abs=0.01)


def test_symmetric_scores_still_give_asymmetric_weights():
    data = awkward_graph("undirected", 0)
    attention = gatviz.record(small_model(data, "symmetric"), data)
    frame = attention.to_frame()
    keys = ["layer", "head", "sender", "receiver"]
    both = frame.merge(frame, left_on=keys, right_on=["layer", "head", "receiver", "sender"])
    np.testing.assert_allclose(both.score_x, both.score_y, atol=1e-4, rtol=1e-4)
    weights = dense(attention.layers[0], 14)
    assert (weights - weights.transpose(0, 1)).abs().max() > 0.1


@pytest.mark.parametrize("edge_bias", [False, True])
def test_the_transformer_block_is_torchs_encoder_layer(edge_bias):
    theirs = scramble(torch.nn.TransformerEncoderLayer(12, 3, 24, dropout=0.0), 0)
    architecture = Architecture(heads=3, channels=4, residual=True, norm=True, feed_forward=2)
    ours = Stage(Dot(Sizes(12, 3, 4, edge_inputs=2)), architecture)
    attention = theirs.self_attn
    qkv = zip(attention.in_proj_weight.chunk(3), attention.in_proj_bias.chunk(3), strict=True)
    copies = dict(
        zip(("layer.scorer.query", "layer.scorer.key", "layer.project"), qkv, strict=True)
    )
    modules = {
        "mix": attention.out_proj,
        "feed_forward.widen": theirs.linear1,
        "feed_forward.narrow": theirs.linear2,
        "norm": theirs.norm1,
        "output_norm": theirs.norm2,
    }
    copies |= {name: (module.weight, module.bias) for name, module in modules.items()}
    bias = torch.randn(2, 3) * edge_bias
    ours.load_state_dict(
        {f"{name}.weight": weight.t() for name, (weight, _) in copies.items()}
        | {f"{name}.bias": offset for name, (_, offset) in copies.items()}
        | {"layer.bias": torch.zeros(12), "layer.scorer.edge.weight": bias}
    )
    h, adjacent = torch.randn(5, 12), torch.zeros(5, 5).index_put_(tuple(STAR), torch.ones(8))
    mask = bias[0, :, None, None] * adjacent + bias[1, :, None, None] * torch.eye(5)
    out, cache = ours(h, whole_block(all_pairs(Graph.build(h, STAR))))
    assert_close(out, theirs(h, src_mask=mask), atol=1e-5, rtol=1e-5)
    weights = attention(h, h, h, attn_mask=mask, average_attn_weights=False)[1]
    assert_close(cache.weights.t().view(3, 5, 5), weights, atol=1e-5, rtol=1e-5)


def test_all_pairs_and_positions_stay_within_each_graph():
    graphs = [awkward_graph("directed", seed, nodes=4 + seed) for seed in range(3)]
    joined = as_dataset(graphs).graph
    complete = all_pairs(with_positions(joined, 3))
    assert len(complete.edges) == 4**2 + 5**2 + 6**2
    assert torch.equal(complete.edge_index[:, ~complete.filler], joined.edge_index)
    hears = torch.zeros(15, 15).index_put_(tuple(joined.edge_index.flip(0)), torch.ones(1))
    step = hears / hears.sum(1, keepdim=True)
    returns = torch.stack([step.matrix_power(power).diagonal() for power in (2, 3, 4)], 1)
    assert_close(complete.features[:, -3:], returns)


def test_a_large_graph_is_refused_by_the_transformer(dataset):
    with pytest.raises(gatviz.GatvizError, match=r"too large for the Transformer.*3,327 nodes"):
        gatviz.train(dataset("citeseer"), recipe="transformer")


def test_a_missing_device_is_a_clear_error(dataset):
    with pytest.raises(gatviz.GatvizError, match=r"cuda:99 is not available.*Use auto or cpu"):
        gatviz.train(dataset("citeseer"), device="cuda:99")
    with pytest.raises(gatviz.GatvizError, match="cannot run on 'tpu'"):
        gatviz.load_model("pubmed-gat", device="tpu")


def test_flatness_of_a_hand_worked_case():
    data = Data(x=torch.eye(5), edge_index=STAR)
    assert gatviz.analysis.flatness(gatviz.record(small_model(data, "uniform"), data)).flat.all()
    table = gatviz.analysis.flatness(gatviz.record(small_model(data, "gcn"), data))
    hub = 1 / 5 - 0.2 / (0.2 + 4 / 10**0.5)
    leaf = 0.5 / (0.5 + 1 / 10**0.5) - 1 / 2
    np.testing.assert_allclose(table.distance, (hub + 4 * leaf) / 5, atol=1e-6)
