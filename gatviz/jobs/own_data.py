"""A visitor's files, kept in the folder of the job that trains on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gatviz.data.benchmarks import load_dataset
from gatviz.data.dataset import Dataset
from gatviz.data.readers.upload import Upload
from gatviz.paths import atomic_write


@dataclass(frozen=True)
class Reading:
    """How to read the files. Their names give their formats, and are never used as paths."""

    names: tuple[str, ...]  # the main file, then any node table
    fingerprint: str  # so that caches tell apart two jobs that had the same number
    target: str
    kind: str | None = None
    directed: bool | None = None
    features: tuple[str, ...] = ()
    weights: bool = False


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
        from gatviz.data.read import read_upload
        from gatviz.data.reading import ReadOptions
        from gatviz.data.targets import with_target

        how, (main, *rest) = self.reading, self.files()
        options = ReadOptions(directed=how.directed, features=how.features, weights=how.weights)
        return with_target(read_upload(main, next(iter(rest), None), options), how.target, how.kind)

    def _path(self, index: int) -> Path:
        return self.folder / f"upload{index}"


def load_source(source: str | OwnData) -> Dataset:
    """A benchmark by name, or a visitor's own data."""
    return load_dataset(source) if isinstance(source, str) else source.load()
