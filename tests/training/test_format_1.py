"""Models and runs that the first release wrote, beside what it computed from them.

The files in stored/format1 hold made-up data. They must never be written again by newer code.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import gatviz
from gatviz.data.splits import get_split
from gatviz.jobs.job import Job
from gatviz.jobs.own_data import load_source
from gatviz.jobs.replay import Replay
from gatviz.training.twins import find_twin

STORED = Path(__file__).parents[1] / "stored" / "format1"
EXPECTED = json.loads((STORED / "expected.json").read_text("utf-8"))


def opened(name):
    return gatviz.load_model(STORED / f"{name}.safetensors")


def data_of(name, folder=STORED):
    if not (how := EXPECTED["models"][name]["read"]):
        return gatviz.load_dataset("karate")
    return gatviz.read(**{k: folder / v if isinstance(v, str) else v for k, v in how.items()})


def assert_outputs(model, data, expected):
    found = [gatviz.record(model, data, graph=k).outputs for k in range(len(expected))]
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("name", EXPECTED["models"])
def test_a_model_gives_the_same_numbers_and_saves_again(name, tmp_path):
    expected, model, data = EXPECTED["models"][name], opened(name), data_of(name)
    for each in (model, gatviz.load_model(model.save(tmp_path / "again.safetensors"))):
        assert expected["metrics"].items() <= each.metrics.items()
        assert list(each.config.task.outputs) == expected["classes"]
        assert_outputs(each, data, expected["outputs"])


@pytest.mark.parametrize("number", EXPECTED["runs"])
def test_a_run_opens_whole(number):
    expected, job = EXPECTED["runs"][number], Job(STORED / "jobs" / number)
    request, data = job.request, load_source(job.source)
    for field in ("dataset", "scorer", "recipe", "seed", "changes", "metric"):
        assert getattr(request, field) == expected["request"][field]
    assert job.outcome().state == "done"
    assert {scorer: len(curve) for scorer, curve in job.curves().items()} == dict.fromkeys(
        request.scorers, 4
    )
    models = {scorer: gatviz.load_model(job.model_path(scorer)) for scorer in request.scorers}
    for scorer, model in models.items():
        assert_outputs(model, data, expected["outputs"][scorer])
    model = models["gat"]
    for scorer in ("gcn", "uniform"):
        assert find_twin(model.config, model.card, models.values(), scorer) is models[scorer]
    assert (data.task, data.schema) == (model.config.task, model.config.schema)
    np.testing.assert_allclose(data.labels, expected["labels"], rtol=1e-6)
    assert get_split(data, model.card.split).test.tolist() == expected["test"]
    replay = Replay(job.replay_path, model, data)
    assert replay.epochs == expected["epochs"]
    np.testing.assert_allclose(replay.at(0).layers[0].weights, expected["first_weights"], atol=1e-6)


@pytest.fixture
def edited(tmp_path):
    shutil.copy(STORED / "people.csv", tmp_path)
    (tmp_path / "ties.csv").write_text((STORED / "ties.csv").read_text() + "p1,p30,80\n")
    return tmp_path


@pytest.mark.parametrize("name", ["graph_columns", "graph_regression", "graph_structure"])
def test_a_model_refuses_files_that_it_cannot_scale(name, edited):
    for model in (opened(name), gatviz.load_model(opened(name).save(edited / "m.safetensors"))):
        with pytest.raises(
            gatviz.GatvizError, match=r"format 1.*only the files that it was trained"
        ):
            gatviz.record(model, data_of(name, edited))


def test_the_same_words_need_no_scaling(edited):
    found = gatviz.record(opened("graph_words"), data_of("graph_words", edited))
    assert found.outputs.shape == (40, 2)


def test_another_models_scaling_does_not_reach_it(edited):
    newer = gatviz.train(data_of("graph_columns", edited), target="group", epochs=1)
    seen = gatviz.record(newer, data_of("graph_columns")).data
    assert_outputs(opened("graph_columns"), seen, EXPECTED["models"]["graph_columns"]["outputs"])


def test_an_old_model_is_the_twin_of_a_new_one():
    old = opened("graph_columns")
    new = gatviz.train(data_of("graph_columns"), scorer="gcn", target="group", **old.card.changes)
    assert find_twin(old.config, old.card, [new]) is new
