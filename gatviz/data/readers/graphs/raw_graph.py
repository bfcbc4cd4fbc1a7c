"""What every graph reader returns."""

from dataclasses import dataclass, field
from enum import IntEnum

from gatviz.core.errors import GatvizError
from gatviz.data.dataset import Skipped
from gatviz.data.readers.options import Preview

MAX_NODES = 1_000_000
MAX_EDGES = 2_000_000


class Fit(IntEnum):
    """How well a table fits one layout of a graph."""

    NO = 0
    MAYBE = 1
    SURE = 2


def too_many_edges() -> GatvizError:
    return GatvizError(f"The graph is over the limit of {MAX_EDGES:,} edges.")


@dataclass
class RawGraph:
    """A graph as its file states it, with every value still text."""

    directed: bool = False
    index: dict[str, int] = field(default_factory=dict)  # by the file's own id
    attributes: dict[str, dict[int, str]] = field(default_factory=dict)  # by name, then by node
    sources: list[int] = field(default_factory=list)
    targets: list[int] = field(default_factory=list)
    weights: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    previews: list[Preview] = field(default_factory=list)
    name_column: str | None = None  # the attribute that names nodes; None leaves it open

    def add_node(self, name: str, attributes: dict[str, str] | None = None) -> int:
        node = self.index.setdefault(name, len(self.index))
        if node >= MAX_NODES:
            raise GatvizError(f"The graph is over the limit of {MAX_NODES:,} nodes.")
        for key, value in attributes.items() if attributes else ():
            self.attributes.setdefault(key, {})[node] = value
        return node

    def add_edge(self, source: str, target: str, weight: str = "") -> None:
        if len(self.sources) >= MAX_EDGES:
            raise too_many_edges()
        self.sources.append(self.add_node(source))
        self.targets.append(self.add_node(target))
        self.weights.append(weight)
