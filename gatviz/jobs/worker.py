"""The process that runs one job: `python -m gatviz.jobs.worker FOLDER`."""

import json
import os
import sys
import threading
from dataclasses import asdict
from itertools import zip_longest
from pathlib import Path

from gatviz.core.devices import choose_device
from gatviz.core.errors import GatvizError
from gatviz.jobs.job import Job
from gatviz.jobs.own_data import load_source
from gatviz.jobs.replay import Recorder
from gatviz.training.plan import make_plan
from gatviz.training.run import Run, memory_guard


def work(job: Job) -> None:
    try:
        with memory_guard():
            _train(job)
    except GatvizError as error:
        job.end("failed", str(error))
    else:
        job.end("done")


def _train(job: Job) -> None:
    request = job.request
    data, device = load_source(job.source), choose_device()
    runs = {
        scorer: Run(
            data,
            make_plan(data, scorer, request.recipe, request.seed, request.split, request.changes),
            device,
            watch_distance=True,
        )
        for scorer in request.scorers
    }
    recorder = Recorder(runs[request.scorer])
    with job.progress_path.open("w", encoding="utf-8", buffering=1) as progress:
        # An epoch of each in turn, so that their curves grow together.
        for epochs in zip_longest(*runs.values()):
            for scorer, epoch in zip(runs, epochs, strict=True):
                if epoch:
                    print(json.dumps({"scorer": scorer, **asdict(epoch)}), file=progress)
            recorder.after_epoch()
    recorder.save(job.replay_path)
    for scorer, run in runs.items():
        run.finish().save(job.model_path(scorer))


def _exit_with_the_app() -> None:
    # The app holds this pipe open for as long as it lives.
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    threading.Thread(target=_exit_with_the_app, daemon=True).start()
    work(Job(Path(sys.argv[1])))
