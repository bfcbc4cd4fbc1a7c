"""Models that come with their own data: saved records, and the live model of whoever hosts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath

from gatviz.attention.adapters.adapter import Ability, Adapter, LiveAttention
from gatviz.attention.adapters.record_adapter import RecordAdapter
from gatviz.attention.record import Attention
from gatviz.attention.record_file import record_from_bytes
from gatviz.core.config import Card
from gatviz.core.errors import GatvizError
from gatviz.data.dataset import Dataset
from gatviz.jobs.store import Store
from gatviz.ui.server.cache import shared
from gatviz.ui.server.model_source import ModelSource


@dataclass(frozen=True)
class Exhibit:
    """`records` gives the model's record, and then any GCN twin's."""

    key: str
    title: str
    records: Callable[[], Sequence[Attention]] = field(compare=False)
    folder: Path | None = None  # if a visitor uploaded it

    def load(self) -> Dataset:
        return self.records()[0].data

    def models(self) -> list[ModelSource]:
        return [Exhibited(self, place) for place in range(len(self.records()))]


@dataclass(frozen=True)
class Exhibited(ModelSource):
    exhibit: Exhibit
    place: int

    @property
    def record(self) -> Attention:
        return self.exhibit.records()[self.place]

    @property
    def key(self) -> str:
        return "twin" if self.place else "main"

    @property
    def subject(self) -> str:
        return self.exhibit.key

    @property
    def name(self) -> str:
        return self.record.config.title

    @property
    def private(self) -> bool:
        return self.exhibit.folder is not None

    @property
    def card(self) -> Card | None:
        return self.record.card

    @property
    def all_pairs(self) -> bool:
        return self.record.config.all_pairs

    def adapter(self, data: Dataset) -> Adapter:
        record = self.record
        return record.adapter if isinstance(record, LiveAttention) else RecordAdapter(record)

    def control(self, among: Sequence[ModelSource], scorer: str = "gcn") -> ModelSource | None:
        twins = self.exhibit.models()[1:]
        return twins[0] if twins and scorer == "gcn" and not self.place else None

    def survey(self, data: Dataset) -> Attention:
        """A twin covers the same examples as its model."""
        adapter = self.adapter(data)
        if not adapter.can(Ability.SURVEY):
            return self.record
        if self.place:
            return adapter.run_on(Exhibited(self.exhibit, 0).survey(data).examples)
        return self.record if self.record.graph is None else super().survey(data)

    def graphs(self, data: Dataset) -> Sequence[int]:
        live = isinstance(self.record, LiveAttention)
        return super().graphs(data) if live else self.record.graphs.tolist()

    def first_graph(self, data: Dataset) -> int | None:
        return self.record.graph


# Filled from the command line, before the server starts. Nothing that a visitor does adds to it.
HOSTED: list[Exhibit] = []


def host(title: str, records: Sequence[Attention]) -> None:
    """Offer these to every visitor, and open on them."""
    kind = "live" if isinstance(records[0], LiveAttention) else "record"
    HOSTED.append(Exhibit(f"{kind}-{PurePath(title).stem}", title, lambda: records))


def uploaded(store: Store) -> list[Exhibit]:
    return [
        Exhibit(upload_key(path), name, partial(_read, path, name), path.parent)
        for path, name in store.records().items()
    ]


def upload_key(path: Path) -> str:
    return f"upload-{path.parent.name}"


@shared(limit=8)
def _read(path: Path, name: str) -> Sequence[Attention]:
    try:
        return [record_from_bytes(path.read_bytes(), name)]
    except FileNotFoundError:
        raise GatvizError(f"{name} has been removed. Upload it again.") from None
