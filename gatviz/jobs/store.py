"""One visitor's jobs and uploads, in a folder that only their id leads to."""

import hashlib
import os
import shutil
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from gatviz.attention.record_file import SUFFIX as RECORD_SUFFIX
from gatviz.attention.record_file import record_from_bytes
from gatviz.catalogue.datasets import DATASETS, base_name
from gatviz.catalogue.shipped import SUFFIX
from gatviz.core.config import ATOMS
from gatviz.core.errors import GatvizError
from gatviz.core.paths import atomic_write, state_dir
from gatviz.core.tasks import Task
from gatviz.data.benchmarks.loading import load_dataset
from gatviz.data.graphs.node_features import as_model_sees
from gatviz.data.readers.upload import Upload
from gatviz.jobs.job import Job, Request
from gatviz.jobs.kept_files import KeptFiles
from gatviz.jobs.own_data import Reading
from gatviz.nn.model import Model
from gatviz.training.checkpoints import load_model

MAX_JOBS = 30
MAX_UPLOADS = 30
# For all visitors together. Nobody's models are ever deleted to make room.
MAX_GIGABYTES = 5.0
_numbering = threading.Lock()


class Store:
    def __init__(self, visitor: str) -> None:
        # Hashed, so that an id is never a path and the disk never shows one.
        self.folder = state_dir() / "visitors" / hashlib.sha256(visitor.encode()).hexdigest()[:32]

    def jobs(self) -> list[Job]:
        """Newest first."""
        found = (Job(path.parent) for path in self.folder.glob("jobs/*/request.json"))
        return sorted(found, key=lambda job: -job.number)

    def new_job(self, request: Request, files: Sequence[Upload] = ()) -> Job:
        with _numbering:
            jobs = self.jobs()
            if len(jobs) >= MAX_JOBS:
                raise GatvizError(f"You have {MAX_JOBS} runs, the limit. Delete one first.")
            self._check_room(sum(len(file.content) for file in files))
            job = Job(self.folder / "jobs" / str(jobs[0].number + 1 if jobs else 1))
            self.delete(job)
            job.create(request, files)
        return job

    def delete(self, job: Job) -> None:
        shutil.rmtree(job.folder, ignore_errors=True)

    def uploads(self) -> list[Path]:
        return sorted(self.folder.glob(f"uploads/*{SUFFIX}"))

    def add_upload(self, content: bytes, name: str) -> Path:
        """Keep a model file, if it opens, and fits a data set on offer or a user's own files."""
        path = self.folder / "uploads" / f"{hashlib.sha256(content).hexdigest()[:8]}{SUFFIX}"
        if not path.exists() and len(self.uploads()) >= MAX_UPLOADS:
            raise GatvizError(
                f"You have {MAX_UPLOADS} uploaded models, the limit. Delete one first."
            )
        self._check_room(len(content))
        with atomic_write(path) as scratch:
            scratch.write_bytes(content)
            try:
                _check_usable(load_model(scratch, "cpu"))
            except GatvizError as error:
                raise GatvizError(str(error).replace(scratch.name, name)) from error
        return path

    def records(self) -> dict[Path, str]:
        """Each uploaded record's file, and the name that it came with, oldest first."""
        found = []
        for name in self.folder.glob("records/*/name"):
            # Another tab may be removing it.
            with suppress(FileNotFoundError):
                path = name.with_name(f"record{RECORD_SUFFIX}")
                found.append((name.stat().st_mtime_ns, path, name.read_text("utf-8")))
        return {path: name for _, path, name in sorted(found)}

    def add_record(self, content: bytes, name: str) -> Path:
        digest = hashlib.sha256(content).hexdigest()[:12]
        path, kept = self.folder / "records" / digest / f"record{RECORD_SUFFIX}", self.records()
        if path in kept:
            return path
        if len(kept) >= MAX_UPLOADS:
            raise GatvizError(f"You have {MAX_UPLOADS} records, the limit. Remove one first.")
        self._check_room(len(content))
        record_from_bytes(content, name)
        with atomic_write(path) as scratch:
            scratch.write_bytes(content)
        with atomic_write(path.with_name("name")) as scratch:
            scratch.write_text(name, "utf-8", "replace")
        return path

    def remove_record(self, digest: str) -> None:
        shutil.rmtree(self.folder / "records" / digest, ignore_errors=True)

    def kept_files(self, subject: str, task: Task) -> KeptFiles | None:
        return KeptFiles.found_in(self.folder / "files" / subject, task)

    def keep_files(
        self, subject: str, task: Task, reading: Reading, files: Sequence[Upload]
    ) -> KeptFiles:
        """For the models of one subject, in place of any that they had."""
        self._check_room(sum(len(file.content) for file in files))
        self.remove_files(subject)
        kept = KeptFiles(self.folder / "files" / subject, reading, task)
        kept.keep(files)
        return kept

    def remove_files(self, subject: str) -> None:
        shutil.rmtree(self.folder / "files" / subject, ignore_errors=True)

    def _check_room(self, needed: int) -> None:
        for folder, _, names in os.walk(self.folder.parent):
            for name in names:
                # A worker may be renaming it.
                with suppress(FileNotFoundError):
                    needed += Path(folder, name).stat().st_size
        if needed > MAX_GIGABYTES * 1e9:
            raise GatvizError(
                f"Stored runs and models fill this app's {MAX_GIGABYTES:g} GB. Delete some of "
                "yours, or ask whoever serves the app to clear its visitors folder."
            )


def _check_usable(model: Model) -> None:
    if model.config.schema.name == ATOMS:
        from gatviz.data.read import read_text

        as_model_sees(read_text("C"), model.config.schema)
        return
    if model.provenance.fingerprint:
        return
    trained_on = model.provenance.dataset
    if base_name(trained_on) not in DATASETS:
        raise GatvizError(
            f"The model was made for other features: those of the data set {trained_on!r}, which "
            "the app does not offer. Serve it with its data: gatviz app script.py:function."
        )
    as_model_sees(load_dataset(base_name(trained_on)), model.config.schema)
