"""What keeps a large graph affordable must not change its numbers."""

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import gatviz
from gatviz.attention.adapters import gatviz_adapter
from gatviz.catalogue.datasets import dataset_row
from gatviz.catalogue.scorers import SCORERS
from gatviz.data.benchmarks.skewed import skewed
from gatviz.data.pyg.convert import as_dataset
from gatviz.nn import budget
from gatviz.nn.blocks import Sampling, receptive_field
from gatviz.nn.kernels import chunks, sparse
from gatviz.training import plan
from gatviz.training.run import Run
from tests.graphs import awkward_graph, outputs_and_gradients, small_model


@pytest.fixture(scope="module")
def hubs():
    return skewed("million", dataset_row("million"), 3000)


@pytest.mark.parametrize("edge_features", [False, True])
@pytest.mark.parametrize("scorer", ["gatv2", "mlp"])
def test_scores_in_chunks_equal_scores_at_once(scorer, edge_features, monkeypatch):
    data = as_dataset(awkward_graph("isolated", 0, edge_features, nodes=40))
    model = small_model(data, scorer)
    whole = outputs_and_gradients(model, data)
    monkeypatch.setattr(chunks, "WHOLE", 0)
    monkeypatch.setattr(chunks, "CHUNK", 100)
    assert_close(outputs_and_gradients(model, data), whole, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("scorer", SCORERS)
def test_no_scorer_keeps_a_vector_for_each_edge(scorer, hubs):
    model, kept = small_model(hubs, scorer, heads=4, channels=32), []
    batch = model.batch(hubs.graph, torch.arange(3000))
    with torch.autograd.graph.saved_tensors_hooks(lambda t: kept.append(t.numel()), lambda t: t):
        model.stage(0)(batch.features, batch.blocks[0])
    assert 0 < max(kept) < len(hubs.graph.edges) * 4 * 32 / 10


@pytest.mark.parametrize("scorer", SCORERS)
def test_a_layer_at_a_time_gives_the_whole_graphs_outputs(scorer, hubs, monkeypatch):
    monkeypatch.setattr(budget, "EDGES_AT_ONCE", 5000)
    model = small_model(hubs, scorer, residual=True, normalise="l2", input_projection=True)
    found = budget.outputs_in_chunks(model, hubs.graph, torch.arange(0, 3000, 7))
    np.testing.assert_allclose(found, gatviz.record(model, hubs).outputs[::7], atol=1e-4)


@pytest.mark.parametrize("scorer", ["gcn", "gatv2"])
def test_removals_from_a_cut_equal_removals_from_the_whole(scorer, monkeypatch):
    data = as_dataset(awkward_graph("directed", 1, edge_features=True, nodes=60))
    model, pairs = small_model(data, scorer), data.graph.edge_index.T.tolist()
    trials = [[f"node.{k}"] for k in range(60)] + [[f"edge.{a}.{b}"] for a, b in pairs[::3]]

    def outputs():
        return [gatviz.record(model, data, nodes=[7], changes=each).outputs for each in trials]

    whole = outputs()
    monkeypatch.setattr(budget, "EDGES_AT_ONCE", 0)
    assert len(np.unique(whole, axis=0)) > 10
    np.testing.assert_allclose(outputs(), whole, atol=1e-5)


def test_a_sample_is_real_edges_that_stand_for_all_the_others(hubs):
    generator, nodes, edges = torch.Generator().manual_seed(0), torch.arange(50), hubs.graph.edges
    (block,) = receptive_field(hubs.graph, nodes, 1, Sampling(6, generator))
    senders, receivers = block.nodes[block.edges.senders], nodes[block.edges.receivers]
    assert block.edges.degrees.tolist() == [6] * 50
    assert_close(edges.find(senders, receivers), block.edge_ids)
    assert (senders == receivers).sum() == 50
    stood_for = torch.bincount(receivers, block.sample_weight)
    assert ((stood_for <= edges.degrees[:50]) & (stood_for > 0.75 * edges.degrees[:50])).all()


def test_sampled_training_comes_within_a_point_of_full_batch():
    data = skewed("million", dataset_row("million"), 10_000)
    full, sampled = (
        gatviz.train(data, epochs=epochs, sampled=on, channels=8, device="cpu")
        for on, epochs in ((False, 60), (True, 10))
    )
    assert sampled.metrics["test"] > full.metrics["test"] - 0.01 > 0.8


def test_uniform_weights_are_at_no_distance_from_uniform_on_a_sample(hubs):
    epochs = []
    gatviz.train(hubs, "uniform", epochs=1, sampled=True, on_epoch=lambda e, _: epochs.append(e))
    assert epochs[0].distance == pytest.approx(0, abs=1e-6)


def test_sampling_starts_when_a_batch_would_not_fit(hubs, monkeypatch):
    assert not plan.make_plan(hubs).sampled
    monkeypatch.setattr(plan, "FULL_BATCH_BYTES", 1e6)
    assert plan.make_plan(hubs).sampled
    assert not plan.make_plan(hubs, sampled=False).sampled


def test_a_bounded_picture_still_has_the_exact_centre(hubs, monkeypatch):
    model = small_model(hubs, "gatv2")
    monkeypatch.setattr(gatviz_adapter, "PICTURE_EDGES", 3000)
    around = gatviz_adapter.GatvizAdapter(model, hubs).run_around(900)
    assert 1 < len(around.nodes) < len(hubs.graph.neighbours(900))
    expected = gatviz.record(model, hubs).outputs[around.nodes]
    np.testing.assert_allclose(around.outputs, expected, atol=1e-4)


def test_running_epochs_in_strides_keeps_the_same_model(dataset):
    """A GPU runs on past the epoch at which patience ends."""
    models = []
    for stride in (1, 7):
        run = Run(dataset("karate"), plan.make_plan(dataset("karate")), torch.device("cpu"))
        run.stride = stride
        models.append((list(map(repr, run)), run.finish().state_dict(), run.epochs))
    assert models[0][0] == models[1][0]
    assert models[0][2] == models[1][2] < run.plan.recipe.epochs
    assert_close(models[0][1], models[1][1], atol=0, rtol=0)


@pytest.mark.parametrize("scorer", SCORERS)
def test_heads_one_by_one_equal_heads_together(scorer, monkeypatch):
    data = as_dataset(awkward_graph("isolated", 0, nodes=40))
    model = small_model(data, scorer)
    together = outputs_and_gradients(model, data)
    monkeypatch.setattr(sparse, "TOGETHER", 0)
    assert_close(outputs_and_gradients(model, data), together)
