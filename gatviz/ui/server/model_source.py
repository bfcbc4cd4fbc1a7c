"""What the pages know of a model, whether it is shipped, trained here, recorded or live."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from gatviz.attention.adapters.adapter import Adapter
from gatviz.attention.record import Attention
from gatviz.attention.recording import survey_with
from gatviz.core.config import Card
from gatviz.data.dataset import Dataset


class ModelSource(ABC):
    """A source of adapters. It is small and hashable, so that caches can use it as a key."""

    @property
    @abstractmethod
    def key(self) -> str:
        """What the browser sees. It is never a path."""

    @property
    @abstractmethod
    def subject(self) -> str:
        """The choice in the Data set menu that it belongs to."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def private(self) -> bool: ...

    @property
    @abstractmethod
    def card(self) -> Card | None: ...

    @property
    @abstractmethod
    def all_pairs(self) -> bool: ...

    @abstractmethod
    def adapter(self, data: Dataset) -> Adapter: ...

    @abstractmethod
    def control(self, among: Sequence[ModelSource], scorer: str = "gcn") -> ModelSource | None:
        """The model with this scorer that it can fairly be compared with."""

    @property
    def title(self) -> str:
        return self.name

    @property
    def recipe(self) -> str:
        return "Other"

    @property
    def scorer(self) -> str | None:
        """If it is known to be one of the catalogue's."""
        return None

    @property
    def trained_on(self) -> str:
        return self.card.dataset if self.card else ""

    def survey(self, data: Dataset) -> Attention:
        return survey_with(self.adapter(data))

    def graphs(self, data: Dataset) -> Sequence[int]:
        """Those that it can show."""
        return range(len(data))

    def first_graph(self, data: Dataset) -> int | None:
        """The one to open on, if it has a preference."""
        return None
