"""Graphs, with their labels, names and splits."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from gatviz.core.errors import GatvizError, check_index
from gatviz.core.graph import Graph
from gatviz.core.objectives import NO_CLASS
from gatviz.core.schema import Schema
from gatviz.core.tasks import Task
from gatviz.core.wording import listed
from gatviz.data.domain import Domain
from gatviz.data.source_file import SourceFile

if TYPE_CHECKING:
    from rdkit.Chem import Mol


_NO_FILE = SourceFile()


class Split(NamedTuple):
    """Rising indices of examples: nodes in a node task, graphs in a graph task."""

    train: Tensor
    val: Tensor
    test: Tensor


@dataclass(frozen=True)
class Skipped:
    """A record of a file that could not be used. It unpacks as `place, cause`."""

    place: str
    cause: str
    name: str = ""
    # For a molecule: its place among the file's records from 0, and what the file says of it.
    position: int | None = None
    structure: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)

    def __iter__(self) -> Iterator[str]:
        return iter((self.place, self.cause))

    def __str__(self) -> str:
        return f"Skipped {self.place}{f' ({self.name})' if self.name else ''}: {self.cause}."


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """`graph` holds every graph of the set, side by side. `len()` counts them."""

    name: str
    graph: Graph
    schema: Schema
    task: Task | None = None
    # One row an example: a class (or NO_CLASS), or a float for each output (or NaN).
    labels: Tensor | None = None
    # [examples, outputs, 2]: the least and the most that each quantity can be, if any is known
    # only by a bound. `labels` has NaN there, so that no score takes a bound for a value.
    bounds: Tensor | None = field(default=None, kw_only=True)
    splits: Mapping[str, Split] = field(default_factory=dict)  # those that came with it
    domain: Domain = field(default_factory=Domain)
    file: SourceFile | None = None  # if a user brought it
    skipped: Sequence[Skipped] = ()
    notes: Sequence[str] = ()  # what a user should know about how it was read
    # In a saved record, the graphs that it kept. The others have only their numbers.
    held: np.ndarray | None = field(default=None, kw_only=True)

    def __len__(self) -> int:
        return self.graph.num_graphs

    def __repr__(self) -> str:
        size = f"{len(self):,} graph(s), {self.graph.num_nodes:,} nodes"
        skipped = f", {len(self.skipped)} record(s) skipped" if self.skipped else ""
        return f"Dataset({self.name!r}: {size}{skipped})"

    @property
    def remarks(self) -> list[str]:
        """The skipped records and the notes, as sentences."""
        return [*map(str, self.skipped), *self.notes]

    @property
    def molecules(self) -> Sequence[Mol]:
        return self.domain.molecules

    @property
    def graph_names(self) -> Sequence[str]:
        return self.domain.graph_names

    @property
    def node_names(self) -> Sequence[str]:
        return self.domain.node_names

    @property
    def source(self) -> SourceFile:
        """Its file, or a blank one."""
        return self.file or _NO_FILE

    @property
    def columns(self) -> Mapping[str, Sequence[str]]:
        return self.source.columns

    @property
    def roles(self) -> dict[str, str]:
        return self.source.roles

    @cached_property
    def node_classes(self) -> np.ndarray:
        """Each node's class, or NO_CLASS."""
        task, classes = self.task, None
        if task and self.labels is not None and not task.level.pooled:
            classes = task.objective.class_of(self.labels)
        return np.full(self.graph.num_nodes, NO_CLASS) if classes is None else classes

    def with_file(self, **changes: Any) -> Dataset:
        return replace(self, file=replace(self.source, **changes))

    def node_range(self, graph: int) -> range:
        """Where one graph's nodes stand among all nodes."""
        index = check_index(graph, len(self), self.domain.graph_noun)
        return range(*self.graph.ptr[index : index + 2].tolist())

    def labelled(self) -> Tensor:
        """The examples that have a label or a bound, for any output."""
        if self.task is None or self.labels is None:
            return torch.empty(0, dtype=torch.long, device="cpu")
        stated = self.labels if self.bounds is None else self.bounds
        return self.task.objective.known(stated).nonzero().flatten()


def schema_of(name: str, graph: Graph, version: int = 1) -> Schema:
    edge_width = 0 if graph.edge_features is None else graph.edge_features.shape[1]
    return Schema(name, graph.features.shape[1], edge_width, version)


def find_column(columns: Iterable[str], wanted: str) -> str:
    """A column's own spelling of a name, whatever the letter case."""
    names = list(columns)
    matches = [name for name in names if name.casefold() == str(wanted).strip().casefold()]
    if wanted in names or matches:
        return wanted if wanted in names else matches[0]
    raise GatvizError(f"There is no column {wanted!r}. Choose from: {listed(names) or 'none'}.")
