"""The models that a visitor may open: shipped, offered by the host, and their own."""

import hashlib
import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gatviz.attention.adapters.adapter import Adapter
from gatviz.attention.adapters.gatviz_adapter import GatvizAdapter
from gatviz.catalogue.datasets import DATASETS, RANDOM_EDGES, base_name
from gatviz.catalogue.recipes import RECIPES
from gatviz.catalogue.scorers import model_title
from gatviz.catalogue.shipped import SHIPPED, SUFFIX
from gatviz.core.config import ATOMS, Card, ModelConfig
from gatviz.core.errors import GatvizError
from gatviz.data.dataset import Dataset
from gatviz.jobs.job import CONTROLS, Job
from gatviz.jobs.own_data import OwnData
from gatviz.jobs.store import Store
from gatviz.nn.model import Model
from gatviz.nn.model_file import read_header
from gatviz.training.checkpoints import load_model
from gatviz.training.twins import find_twin
from gatviz.ui.server.cache import shared
from gatviz.ui.server.model_source import ModelSource
from gatviz.ui.server.visitor import visitor_id


@dataclass(frozen=True)
class Entry(ModelSource):
    """A model file."""

    label: str
    path: Path
    written: int  # so that a rewritten file is a new entry to the caches
    origin: str  # empty for a shipped model
    header: tuple[ModelConfig, Card] = field(compare=False)

    @property
    def key(self) -> str:
        return self.label

    @property
    def config(self) -> ModelConfig:
        return self.header[0]

    @property
    def card(self) -> Card:
        return self.header[1]

    @property
    def scorer(self) -> str:
        return self.config.scorer

    @property
    def all_pairs(self) -> bool:
        return self.config.architecture.all_pairs

    @property
    def name(self) -> str:
        return model_title(self.config)

    @property
    def title(self) -> str:
        return f"{self.name}, {self.origin}" if self.origin else self.name

    @property
    def private(self) -> bool:
        return self.key.startswith(("run", "upload"))

    @property
    def on_molecules(self) -> bool:
        return self.config.schema.name == ATOMS

    @property
    def subject(self) -> str:
        """What it was trained on: a benchmark's name, or a key to a file, features and target."""
        if not self.card.fingerprint:
            return base_name(self.card.dataset)
        task = (self.card.fingerprint, self.config.schema, self.config.task)
        return f"own-{hashlib.sha256(repr(task).encode()).hexdigest()[:12]}"

    @property
    def recipe(self) -> str:
        return RECIPES[self.card.recipe].title if self.card.recipe in RECIPES else "Other"

    def load(self) -> Model:
        return _loaded(self)

    def adapter(self, data: Dataset) -> Adapter:
        return GatvizAdapter(self.load(), data)

    def control(self, among: Sequence[ModelSource], scorer: str = "gcn") -> "Entry | None":
        return twin_of(self, [each for each in among if isinstance(each, Entry)], scorer)


@shared(limit=32)
def _loaded(entry: Entry) -> Model:
    return load_model(entry.path)


def visitor_store() -> Store:
    return Store(visitor_id())


def entries(store: Store) -> list[Entry]:
    own = [entry for job in store.jobs() for entry in job_entries(job)]
    return [*shipped_entries(), *_offered_entries(), *own, *upload_entries(store)]


@shared(limit=1)
def shipped_entries() -> list[Entry]:
    return [_entry(name, row.path, "") for name, row in SHIPPED.items()]


def job_entries(job: Job) -> list[Entry]:
    """Only a finished job's models are offered."""
    outcome = job.outcome()
    if not outcome or outcome.state != "done":
        return []
    return [
        entry
        for scorer in job.request.scorers
        for entry in _readable(
            f"run{job.number}-{scorer}", job.model_path(scorer), f"your run {job.number}"
        )
    ]


def run_files(store: Store) -> dict[str, OwnData]:
    """The uploaded files that have a finished run, by subject."""
    return {
        entry.subject: source
        for job in store.jobs()
        if isinstance(source := job.source, OwnData)
        for entry in job_entries(job)[:1]
    }


def own_subjects(entries: list[Entry]) -> dict[str, Entry]:
    """A model of each subject that is no benchmark; one with attention, if there is one."""
    ordered = sorted(entries, key=lambda entry: entry.scorer not in CONTROLS)
    return {entry.subject: entry for entry in ordered if entry.card.fingerprint}


def upload_entries(store: Store) -> list[Entry]:
    return [
        entry
        for path in store.uploads()
        for entry in _readable(f"upload-{path.stem}", path, f"upload {path.stem[:4]}")
    ]


def twin_of(entry: Entry, among: list[Entry], scorer: str = "gcn") -> Entry | None:
    """One that trained alongside, if possible."""
    nearest_first = sorted(among, key=lambda other: other.path.parent != entry.path.parent)
    return find_twin(entry.config, entry.card, nearest_first, scorer)


def models_for(name: str, entries: list[Entry]) -> list[Entry]:
    """Models of this data set, those that were trained with the same edges first."""
    models = [entry for entry in entries if entry.subject == base_name(name)]
    noisy = name.endswith(RANDOM_EDGES)
    if name not in DATASETS:
        # Files come in any order, and a control is no model to open on.
        models.sort(key=lambda entry: bool(entry.card.fingerprint) and entry.scorer in CONTROLS)
    return sorted(models, key=lambda entry: entry.card.dataset.endswith(RANDOM_EDGES) != noisy)


def _offered_entries() -> list[Entry]:
    folder = os.environ.get("GATVIZ_MODELS")
    paths = sorted(Path(folder).glob(f"*{SUFFIX}")) if folder else []
    return [entry for path in paths for entry in _readable(f"offered-{path.stem}", path, path.stem)]


def _readable(key: str, path: Path, origin: str) -> list[Entry]:
    """One bad file must not hide the others."""
    try:
        return [_entry(key, path, origin)]
    except (GatvizError, OSError) as error:
        _warn_once(str(error))
        return []


@shared(limit=256)
def _warn_once(message: str) -> None:
    logging.getLogger("gatviz").warning("A model is not offered: %s", message)


def _entry(key: str, path: Path, origin: str) -> Entry:
    return _described(key, path, path.stat().st_mtime_ns, origin)


@shared(limit=4096)
def _described(key: str, path: Path, written: int, origin: str) -> Entry:
    return Entry(key, path, written, origin, read_header(path))
