import os
import signal
import time

import numpy as np
import pytest
import torch

import gatviz
from gatviz.attention.adapters.gatviz_adapter import GatvizAdapter
from gatviz.catalogue.shipped import SHIPPED
from gatviz.jobs.job import Request
from gatviz.jobs.queue import JobQueue
from gatviz.jobs.replay import Replay
from gatviz.jobs.store import Store
from tests.graphs import awkward_graph

QUICK = Request("karate", "mlp", "small", seed=2, changes={"epochs": 30})
ENDLESS = Request("karate", "gat", "small", changes={"epochs": 100_000})


@pytest.fixture
def queue():
    jobs = JobQueue(workers=1, limit=3)
    yield jobs
    jobs.close()


@pytest.fixture
def store(request):
    return Store(request.node.name)


def wait_for(condition):
    for _ in range(1200):
        if result := condition():
            return result
        time.sleep(0.05)
    pytest.fail("timed out")


def test_a_job_trains_three_models_that_outlast_the_app(queue, store, dataset, request):
    job = queue.submit(store, QUICK)
    assert wait_for(job.outcome).state == "done"
    (found,) = Store(request.node.name).jobs()
    assert JobQueue().status(found).state == "done"
    assert {name: len(curve) for name, curve in found.curves().items()} == {
        "mlp": 30,
        "gcn": 30,
        "uniform": 30,
    }
    assert Store("someone else").jobs() == []

    model = gatviz.load_model(found.model_path("mlp"))
    alone = gatviz.train(dataset("karate"), "mlp", "small", seed=2, epochs=30)
    torch.testing.assert_close(model.state_dict(), alone.state_dict())

    replay = Replay(found.replay_path, model, dataset("karate"))
    assert (replay.epochs[:2], replay.epochs[-1]) == ([0, 1], 30)
    assert model.card.training["kept_epoch"] == 30
    final = GatvizAdapter(model, dataset("karate")).run_around(replay.node).layers[1].weights
    np.testing.assert_allclose(replay.at(30).layers[1].weights, final, atol=1e-6)
    assert not np.allclose(replay.at(0).layers[1].weights, final, atol=1e-3)


def test_the_queue_is_bounded_and_jobs_can_be_cancelled(queue, store):
    running, waiting = queue.submit(store, ENDLESS), queue.submit(store, ENDLESS)
    with pytest.raises(gatviz.GatvizError, match="already have 2"):
        queue.submit(store, QUICK)
    last = queue.submit(Store("second"), QUICK)
    with pytest.raises(gatviz.GatvizError, match="queue is full"):
        queue.submit(Store("third"), QUICK)
    wait_for(running.curves)
    assert queue.status(last) == ("waiting", "Waiting for 2 other runs.")
    worker = queue.process_id(running)
    for job in (waiting, running):
        queue.cancel(job)
        assert queue.status(job).state == "cancelled"
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)
    assert wait_for(last.outcome).state == "done"
    assert not waiting.curves()
    assert not list(running.folder.glob("*.safetensors"))


def test_a_killed_worker_and_divergence_end_in_messages(queue, store):
    killed = queue.submit(store, ENDLESS)
    diverged = queue.submit(store, Request("citeseer", "gat", "full", changes={"rate": 1000.0}))
    wait_for(killed.curves)
    assert "app was stopped" in JobQueue().status(killed).message
    os.kill(queue.process_id(killed), signal.SIGKILL)
    assert "was killed" in wait_for(killed.outcome).message
    assert "diverged" in wait_for(diverged.outcome).message


def test_only_usable_uploads_are_kept(store, tmp_path):
    good = SHIPPED["karate-gat"].path.read_bytes()
    with pytest.raises(gatviz.GatvizError, match=r"^mine\.safetensors is cut off"):
        store.add_upload(good[:900], "mine.safetensors")
    foreign = gatviz.train(awkward_graph("directed", 0, nodes=30), epochs=1).save(tmp_path / "m")
    with pytest.raises(gatviz.GatvizError, match="other features"):
        store.add_upload(foreign.read_bytes(), "m")
    assert store.uploads() == []
    assert store.uploads() != [store.add_upload(good, "../../x")] == store.uploads()


def test_a_full_disk_refuses_more_and_loses_nothing(store, monkeypatch):
    job = store.new_job(QUICK)
    monkeypatch.setattr("gatviz.jobs.store.MAX_GIGABYTES", 1e-8)
    with pytest.raises(gatviz.GatvizError, match="fill this app's"):
        Store("someone else").new_job(QUICK)
    with pytest.raises(gatviz.GatvizError, match="fill this app's"):
        store.add_upload(SHIPPED["karate-gat"].path.read_bytes(), "mine.safetensors")
    assert store.jobs() == [job]
