"""A visitor's files, kept in the folder of the job that trains on them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gatviz.catalogue.shipped import SUFFIX
from gatviz.core.paths import atomic_write
from gatviz.data.benchmarks.loading import load_dataset
from gatviz.data.dataset import Dataset
from gatviz.data.readers.options import Question, ReadOptions
from gatviz.data.readers.upload import Upload
from gatviz.nn.model_file import read_header


@dataclass(frozen=True)
class Reading:
    """How to read the files. Their names give their formats, and are never used as paths."""

    names: tuple[str, ...]  # the main file, then any node table
    fingerprint: str  # so that caches tell apart two jobs that had the same number
    targets: tuple[str, ...]
    kind: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    format: int = 2

    @staticmethod
    def from_json(fields: dict[str, Any]) -> Reading:
        if "format" not in fields:
            graph = {name: fields[name] for name in ("directed", "features", "weights")}
            options = graph | {"columns": {"split": ""}}
            fields = fields | {"targets": [fields["target"]], "options": options, "format": 1}
        options = fields["options"] | {"features": tuple(fields["options"]["features"])}
        return Reading(
            tuple(fields["names"]),
            fields["fingerprint"],
            tuple(fields["targets"]),
            fields["kind"],
            ReadOptions(**options),
            fields["format"],
        )


@dataclass(frozen=True)
class OwnData:
    folder: Path
    reading: Reading

    def keep(self, files: Sequence[Upload]) -> None:
        for index, file in enumerate(files):
            with atomic_write(self._path(index)) as scratch:
                scratch.write_bytes(file.content)

    def files(self) -> list[Upload]:
        return [
            Upload(name, self._path(k).read_bytes()) for k, name in enumerate(self.reading.names)
        ]

    def load(self) -> Dataset:
        """Once the job has a model, the labels are those that it learned."""
        from gatviz.data.targets.choose import labelled_for, with_target

        how = self.reading
        data = self.read(how.options).with_file(fingerprint=how.fingerprint)
        if model := next(self.folder.glob(f"*{SUFFIX}"), None):
            return labelled_for(data, read_header(model)[0].task)
        return with_target(data, how.targets, how.kind)

    def read(self, options: ReadOptions) -> Dataset:
        from gatviz.data.read import read_upload

        main, *rest = self.files()
        try:
            return read_upload(main, next(iter(rest), None), options)
        except Question as question:
            answered = _format_1_answer(question, options)
            if self.reading.format > 1 or answered == options:
                raise
        return self.read(answered)

    def _path(self, index: int) -> Path:
        return self.folder / f"upload{index}"


def load_source(source: str | OwnData) -> Dataset:
    """A benchmark by name, or a visitor's own data."""
    return load_dataset(source) if isinstance(source, str) else source.load()


def _format_1_answer(question: Question, options: ReadOptions) -> ReadOptions:
    """A run in format 1 stores no answers: it took the first sheet, and its first two columns."""
    if question.argument != "columns":
        answers: dict[str, Any] = {"layout": "edges", "bipartite": False, "header": False}
        answers["sheet"] = next(iter(question.answers), None)
        return replace(options, **{k: v for k, v in answers.items() if k == question.argument})
    names = question.preview.columns if question.preview else ()
    ends = [role for role in question.roles if role != "smiles"] or question.roles
    return replace(options, columns={**options.columns, **dict(zip(ends, names, strict=False))})
