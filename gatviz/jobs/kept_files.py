"""A visitor's files, kept for a model that was trained elsewhere."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from gatviz.core.paths import atomic_write
from gatviz.core.tasks import Task
from gatviz.data.dataset import Dataset
from gatviz.data.readers.upload import Upload
from gatviz.jobs.own_data import OwnData, Reading


@dataclass(frozen=True)
class KeptFiles(OwnData):
    task: Task

    @staticmethod
    def found_in(folder: Path, task: Task) -> "KeptFiles | None":
        try:
            fields = json.loads((folder / "reading.json").read_text("utf-8"))
        except FileNotFoundError:
            return None
        return KeptFiles(folder, Reading.from_json(fields), task)

    def keep(self, files: Sequence[Upload]) -> None:
        super().keep(files)
        with atomic_write(self.folder / "reading.json") as scratch:
            scratch.write_text(json.dumps(asdict(self.reading)), "utf-8")

    def load(self) -> Dataset:
        from gatviz.data.targets.choose import labelled_for

        data = self.read(self.reading.options).with_file(fingerprint=self.reading.fingerprint)
        return labelled_for(data, self.task)
