import json
from dataclasses import replace

import pytest

import gatviz
from gatviz.catalogue.shipped import SEED_SCORES, SHIPPED
from gatviz.training.provenance import was_trained_on
from gatviz.training.seed_scores import shipped_seed_scores
from gatviz.training.twins import differ_only_in_seed, find_twin, shipped_headers


def trained(scorer, recipe="small", **settings):
    return gatviz.train(gatviz.load_dataset("karate"), scorer, recipe, **{"epochs": 2} | settings)


@pytest.mark.parametrize("control", ["gcn", "uniform"])
def test_every_shipped_model_finds_its_controls(control):
    for name, row in SHIPPED.items():
        headers = {each.name: each for each in shipped_headers(row.dataset)}
        if row.scorer not in ("gcn", control):
            found = find_twin(headers[name].config, headers[name].card, headers.values(), control)
            assert found == headers.get(row._replace(scorer=control).name), name


@pytest.mark.parametrize("recipe", ["small", "paper"])
@pytest.mark.parametrize(
    "change",
    [
        {"channels": 3},
        {"heads": 3},
        {"dropout": 0.1},
        {"epochs": 3},
        {"layers": 1},
        {"rate": 0.1},
        {"weight_decay": 0.1},
        {"sampled": True},
    ],
    ids=str,
)
def test_a_control_has_every_setting_of_its_model(recipe, change):
    model = trained("gat", recipe, **change)
    for scorer in ("gcn", "uniform"):
        unfair, fair = trained(scorer, recipe), trained(scorer, recipe, **change)
        assert find_twin(model.config, model.card, [unfair, fair], scorer) is fair
    assert not differ_only_in_seed(model, trained("gat", recipe))


def test_a_default_that_is_spelled_out_changes_nothing_and_the_same_seed_comes_first():
    model = trained("gat", seed=3)
    other, same = trained("uniform", dropout=0.2), trained("uniform", seed=3)
    assert find_twin(model.config, model.card, [other], "uniform") is other
    assert find_twin(model.config, model.card, [other, same], "uniform") is same


def test_only_the_shipped_model_has_the_shipped_spread():
    stored = json.loads(SEED_SCORES.read_text("utf-8"))
    model, control = map(gatviz.load_model, ("cora-gat", "cora-uniform"))
    ours = (model.metrics["test"], *stored["cora-gat"].values())
    theirs = (control.metrics["test"], *stored["cora-uniform"].values())
    assert shipped_seed_scores(model.card) == shipped_seed_scores(model.card, "gat") == ours
    assert shipped_seed_scores(model.card, "uniform") == shipped_seed_scores(control.card) == theirs
    assert shipped_seed_scores(replace(model.card, seed=1)) == shipped_seed_scores(None) == ()
    assert shipped_seed_scores(gatviz.train(gatviz.load_dataset("karate")).card) == ()


def test_random_edges_and_other_files_are_other_data():
    card, clean = gatviz.load_model("karate-gat").card, gatviz.load_dataset("karate")
    noisy = gatviz.load_dataset("karate+random")
    assert was_trained_on(card, clean)
    assert not was_trained_on(card, noisy)
    assert not was_trained_on(replace(card, dataset=noisy.name), clean)
    assert not was_trained_on(replace(card, fingerprint="another"), clean)
