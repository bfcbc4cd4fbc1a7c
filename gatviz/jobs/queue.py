"""A bounded queue of jobs. Each runs in a process of its own, so none can take the app down."""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from gatviz.core.errors import GatvizError
from gatviz.core.paths import PACKAGE
from gatviz.core.wording import counted
from gatviz.data.readers.upload import Upload
from gatviz.jobs.job import Job, Request, Status
from gatviz.jobs.store import Store

MAX_QUEUED = 40
MAX_FOR_ONE_VISITOR = 2
# Training takes half the cores, so that clicks stay quick.
_CORES = max((os.cpu_count() or 2) // 2, 1)
THREADS = min(_CORES, 2)
WORKERS = min(_CORES // THREADS, 4)


class JobQueue:
    def __init__(self, workers: int = WORKERS, limit: int = MAX_QUEUED) -> None:
        self._pool, self._limit = ThreadPoolExecutor(workers, "gatviz-job"), limit
        self._lock = threading.RLock()
        # In order of arrival. A job has no process while it waits.
        self._active: dict[Job, subprocess.Popen[bytes] | None] = {}

    def submit(self, store: Store, request: Request, files: Sequence[Upload] = ()) -> Job:
        with self._lock:
            if (
                sum(store.folder in job.folder.parents for job in self._active)
                >= MAX_FOR_ONE_VISITOR
            ):
                raise GatvizError(
                    f"You already have {MAX_FOR_ONE_VISITOR} runs under way. Wait, or cancel one."
                )
            if len(self._active) >= self._limit:
                raise GatvizError("The training queue is full. Try again in a minute.")
            job = store.new_job(request, files)
            self._active[job] = None
        self._pool.submit(self._run_next)
        return job

    def status(self, job: Job) -> Status:
        with self._lock:
            if outcome := job.outcome():
                return outcome
            if job not in self._active:
                return Status("failed", "The app was stopped during this run. Start it again.")
            if self._active[job]:
                return Status("running")
            ahead = list(self._active).index(job)
        return Status("waiting", f"Waiting for {counted(ahead, 'other run')}." if ahead else "")

    def process_id(self, job: Job) -> int | None:
        process = self._active.get(job)
        return process.pid if process else None

    def cancel(self, job: Job, message: str = "Cancelled.") -> None:
        with self._lock:
            if process := self._active.pop(job, None):
                process.kill()
                process.wait()
            job.end("cancelled", message)

    def close(self) -> None:
        with self._lock:
            for job in list(self._active):
                self.cancel(job, "The app was stopped during this run. Start it again.")
        self._pool.shutdown()

    def _run_next(self) -> None:
        with self._lock:
            job = next((job for job, process in self._active.items() if process is None), None)
            if job is None:
                return
            try:
                process = self._active[job] = _start_worker(job)
            except OSError as error:
                del self._active[job]
                job.end("failed", f"The training process could not start: {error.strerror}.")
                return
        process.wait()
        assert process.stdin
        process.stdin.close()
        with self._lock:
            if self._active.get(job) is process:
                del self._active[job]
                job.end("failed", _why_it_died(job, process.returncode))


def _start_worker(job: Job) -> subprocess.Popen[bytes]:
    # The path finds gatviz in a checkout that was never installed; -P keeps the cwd off it.
    path = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))
    with job.log_path.open("wb") as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "gatviz.jobs.worker", str(job.folder)],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            env=os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": str(THREADS)},
        )


def _why_it_died(job: Job, code: int) -> str:
    if code < 0:
        return (
            "The training process was killed, most likely because the machine ran out of memory. "
            "Try a smaller model."
        )
    last_line = job.log_path.read_text("utf-8", "replace").strip().rpartition("\n")[2]
    return f"The training process stopped unexpectedly: {last_line or f'exit code {code}'}"
