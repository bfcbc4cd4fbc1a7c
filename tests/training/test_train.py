from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import gatviz
from gatviz.catalogue.datasets import DATASETS, dataset_title
from gatviz.catalogue.scorers import SCORERS
from gatviz.training import metrics
from gatviz.training.adam import Adam
from gatviz.training.plan import make_plan, offered_recipes
from gatviz.training.run import Run, memory_guard


def test_the_same_seed_gives_the_same_model(dataset):
    before = torch.get_rng_state()
    first, rerun, other = (
        gatviz.train(dataset("citeseer"), "gatv2", seed=seed, epochs=5, device="cpu").state_dict()
        for seed in (3, 3, 4)
    )
    assert_close(first, rerun, rtol=0, atol=0)
    assert not torch.equal(first["embed.weight"], other["embed.weight"])
    assert torch.equal(before, torch.get_rng_state())


def test_epochs_is_exact_and_the_best_on_validation_is_kept(dataset):
    seen = []
    model = gatviz.train(
        dataset("karate"), recipe="full", epochs=400, on_epoch=lambda e, _: seen.append(e)
    )
    assert [epoch.number for epoch in seen] == list(range(1, 401))
    assert list(model.metrics) == ["metric", "val", "test", "epochs", "seconds", "device"]
    assert model.metrics["epochs"] == 400
    assert model.metrics["val"] == max(epoch.val_score for epoch in seen)


def test_test_labels_cannot_affect_the_model(dataset):
    data = dataset("citeseer")
    labels = data.labels.clone()
    labels[data.splits["full"].test] = 0
    pair = (data, replace(data, labels=labels))
    assert_close(*(gatviz.train(each, epochs=20, device="cpu").state_dict() for each in pair))


def test_adam_is_torchs():
    ours, theirs = (torch.nn.Parameter(torch.linspace(-1, 1, 12).view(3, 4)) for _ in range(2))
    mine, reference = Adam([ours], 0.01), torch.optim.Adam([theirs], 0.1, weight_decay=0.01)
    for _ in range(5):
        gradient = torch.randn(4, 3).t()
        theirs.grad = gradient.clone()
        reference.step()
        mine.step(gradient.flatten(), 0.1)
    assert_close(ours, theirs)


@pytest.mark.parametrize(
    ("metric", "outputs", "labels", "expected"),
    [
        ("accuracy", [[1, 0], [0, 1], [1, 0]], [0, 1, 1], 2 / 3),
        ("auc", [[0, 1], [0, 2], [0, 2], [0, 3]], [0, 0, 1, 1], 3.5 / 4),
        ("micro-f1", [[1, 1], [-1, 1]], [[1, 0], [1, 1]], 2 / 3),
        ("rmse", [[1], [2]], [[4.0], [6.0]], 12.5**0.5),
    ],
)
def test_metrics_by_hand(metric, outputs, labels, expected):
    score = metrics.score(metric, torch.tensor(outputs).float(), torch.tensor(labels))
    assert float(score) == pytest.approx(expected)


@pytest.mark.parametrize(("name", "at_least"), [("citeseer", 0.70), ("cora", 0.81)])
def test_the_papers_recipe_learns_and_stays_flat(dataset, name, at_least):
    model = gatviz.train(dataset(name), "gat", "paper")
    assert model.card.split == "public"
    assert model.metrics["test"] > at_least
    assert gatviz.analysis.flatness(gatviz.record(model, dataset(name))).flat.all()


def test_one_head_of_gatv2_solves_lookup_and_gat_cannot(dataset):
    data = dataset("lookup")
    dynamic, static = (gatviz.train(data, scorer, seed=1) for scorer in ("gatv2", "gat"))
    assert dynamic.config.architecture.heads == 1
    assert dynamic.metrics["test"] >= 0.99
    assert static.metrics["test"] < 0.5
    peaks = [
        gatviz.record(model, data, graph=1999).layers[0].weights.reshape(10, 10).argmax(1)
        for model in (dynamic, static)
    ]
    assert peaks[0].tolist() == list(range(10))
    assert len(set(peaks[1])) == 1


@pytest.mark.parametrize("scorer", SCORERS)
@pytest.mark.parametrize("name", ["karate", "lookup", "esol"])
def test_every_scorer_trains_and_draws_in_every_task(dataset, name, scorer):
    model = gatviz.train(dataset(name), scorer, epochs=1)
    assert np.isfinite(model.metrics["test"])
    assert gatviz.draw(gatviz.record(model, dataset(name)), node=1).scene["views"]


@pytest.mark.parametrize("name", [name for name in DATASETS if name not in ("ppi", "million")])
def test_every_offered_recipe_runs(dataset, name):
    for recipe in offered_recipes(dataset(name)):
        model = gatviz.train(dataset(name), recipe=recipe, epochs=1)
        assert gatviz.draw(gatviz.record(model, dataset(name), nodes=[2]), hops=2).scene["rows"]


def test_the_ppi_path_on_a_stand_in(toy_ppi, monkeypatch):
    monkeypatch.setenv("GATVIZ_DATA", str(toy_ppi))
    data = gatviz.load_dataset("ppi")
    assert "not the benchmark" in dataset_title(data.name)
    test_graph = data.node_range(4)
    assert data.splits["by-graph"].test.tolist() == list(test_graph)
    curves, models = {"gat": [], "uniform": []}, {}
    for scorer, curve in curves.items():
        models[scorer] = gatviz.train(
            data, scorer, epochs=12, on_epoch=lambda e, _, c=curve: c.append(e)
        )
        assert curve[-1].val_loss < 0.9 * curve[0].val_loss
    assert curves["gat"][-1].distance > 0.05 > curves["uniform"][-1].distance
    attention = gatviz.record(models["gat"], data, graph=4)
    assert [layer.heads for layer in attention.layers] == [4, 4, 6]
    found, true = attention.prediction > 0.5, data.labels[test_graph.start :].numpy() > 0
    f1 = 2 * (found & true).sum() / (found.sum() + true.sum())
    assert models["gat"].metrics["test"] == pytest.approx(f1, abs=1e-4)
    scene = gatviz.draw(attention, hops=2).scene
    assert {view["layer"] for view in scene["views"]} == {0, 1, 2}
    assert scene["prediction_cards"][0]["detail"] == "in the test set"


def test_the_twin_follows_the_users_width_and_depth(dataset):
    changes = {"heads": 4, "channels": 32, "layers": 3}
    architecture = make_plan(
        dataset("citeseer"), "gcn", "paper", changes=changes
    ).config.architecture
    assert (architecture.heads, architecture.width, architecture.layers) == (1, 128, 3)


def test_divergence_is_explained(dataset):
    with pytest.raises(gatviz.GatvizError, match=r"diverged in epoch \d+.*Lower the rate"):
        gatviz.train(dataset("citeseer"), rate=1000)


def test_running_out_of_memory_is_explained(dataset, monkeypatch):
    with pytest.raises(gatviz.GatvizError, match="ran out of memory"), memory_guard():
        torch.empty(2**55)

    def full(_):
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr(Run, "train_epoch", full)
    with pytest.raises(gatviz.GatvizError, match="ran out of GPU memory"):
        gatviz.train(dataset("karate"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scorer": "gatv3"}, "no scorer 'gatv3'"),
        ({"recipe": "best"}, "no recipe"),
        ({"split": "scaffold"}, "no split"),
        ({"epochs": 0}, "epochs must be a whole number"),
        ({"heads": 2.5}, "heads must be a whole number"),
        ({"seed": -1}, "seed must be at least 0"),
        ({"lr": 0.1}, "no setting 'lr'"),
        ({"target": "x"}, "target"),
    ],
)
def test_bad_options_are_named(dataset, options, cause):
    with pytest.raises(gatviz.GatvizError, match=cause):
        gatviz.train(dataset("karate"), **options)
