"""A training job is a folder. The app and the worker speak only through its files."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gatviz.catalogue.shipped import SUFFIX
from gatviz.core.paths import atomic_write
from gatviz.data.readers.upload import Upload
from gatviz.jobs.own_data import OwnData, Reading

State = Literal["waiting", "running", "done", "failed", "cancelled"]
CONTROLS = ("gcn", "uniform")


@dataclass(frozen=True)
class Request:
    dataset: str
    scorer: str
    recipe: str
    seed: int = 0
    changes: dict[str, Any] = field(default_factory=dict)
    split: str | None = None
    metric: str = "accuracy"
    reading: Reading | None = None  # for a visitor's own files

    @property
    def scorers(self) -> list[str]:
        """The chosen scorer, then the controls that train alongside it."""
        return list(dict.fromkeys([self.scorer, *CONTROLS]))


class Status(NamedTuple):
    state: State
    message: str = ""

    @property
    def active(self) -> bool:
        return self.state in ("waiting", "running")


@dataclass(frozen=True)
class Job:
    folder: Path

    @property
    def number(self) -> int:
        return int(self.folder.name)

    @property
    def request(self) -> Request:
        fields = json.loads((self.folder / "request.json").read_text("utf-8"))
        how = fields["reading"]
        return Request(**fields | {"reading": how and Reading.from_json(how)})

    @property
    def source(self) -> str | OwnData:
        request = self.request
        return OwnData(self.folder, request.reading) if request.reading else request.dataset

    @property
    def progress_path(self) -> Path:
        """A line of JSON for each scorer and epoch."""
        return self.folder / "progress.jsonl"

    @property
    def replay_path(self) -> Path:
        return self.folder / "replay.npz"

    @property
    def log_path(self) -> Path:
        return self.folder / "worker.log"

    def model_path(self, scorer: str) -> Path:
        return self.folder / f"{scorer}{SUFFIX}"

    def create(self, request: Request, files: Sequence[Upload] = ()) -> None:
        if request.reading:
            OwnData(self.folder, request.reading).keep(files)
        self._write("request.json", asdict(request))

    def curves(self) -> dict[str, list[dict[str, float]]]:
        """Each scorer's epochs so far."""
        text = self.progress_path.read_text("utf-8") if self.progress_path.exists() else ""
        curves: dict[str, list[dict[str, float]]] = {}
        # The last piece is empty, or a line that the worker is still writing.
        for line in json.loads(f"[{','.join(text.split(chr(10))[:-1])}]"):
            curves.setdefault(line.pop("scorer"), []).append(line)
        return curves

    def outcome(self) -> Status | None:
        path = self.folder / "outcome.json"
        return Status(*json.loads(path.read_text("utf-8"))) if path.exists() else None

    def end(self, state: State, message: str = "") -> None:
        """Record how the job ended, unless that is already known."""
        if self.outcome() is None:
            self._write("outcome.json", Status(state, message))

    def _write(self, name: str, value: Any) -> None:
        with atomic_write(self.folder / name) as scratch:
            scratch.write_text(json.dumps(value), "utf-8")
