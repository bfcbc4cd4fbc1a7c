"""What a data set's graphs stand for, which settles their names, their kinds and their splits."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from gatviz.core.config import Card
from gatviz.core.errors import GatvizError
from gatviz.core.levels import NODE, Level
from gatviz.core.objectives import NO_CLASS
from gatviz.core.tasks import Task

if TYPE_CHECKING:
    from rdkit.Chem import Mol

    from gatviz.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Domain:
    """Plain graphs. `molecules.domain.Molecules` is the other kind."""

    node_names: Sequence[str] = ()
    graph_names: Sequence[str] = ()
    vocabulary: Sequence[str] = ()  # a word for each feature
    molecules: Sequence[Mol] = ()
    relation_names: Sequence[str] = ()

    node_noun: ClassVar[str] = "node"
    edge_noun: ClassVar[str] = "edge"
    graph_noun: ClassVar[str] = "graph"
    kind_noun: ClassVar[str] = "class"
    # Whether a picture shows a whole graph, and not one node's neighbourhood.
    drawn_whole: ClassVar[bool] = False
    # What each row of a user's file describes.
    row_level: ClassVar[Level] = NODE
    # Whether a user chooses the nodes' features, and may bring them in a second table.
    takes_node_table: ClassVar[bool] = True
    has_edge_types: ClassVar[bool] = False
    split_names: ClassVar[tuple[str, ...]] = ("random",)
    default_recipe: ClassVar[str | None] = None
    general_recipes: ClassVar[tuple[str, ...]] = ("full", "paper", "residual")
    # The benchmark whose shipped models suit any data of this kind.
    default_benchmark: ClassVar[str | None] = None

    @property
    def has_names(self) -> bool:
        return bool(self.node_names)

    @property
    def row_names(self) -> Sequence[str]:
        return self.node_names

    def node_name(self, graph: int, within: int, overall: int) -> str:
        """A node is number `within` of its graph, and `overall` of the data set."""
        return self.node_names[overall] if self.node_names else str(within)

    def kinds(self, data: Dataset, nodes: np.ndarray) -> np.ndarray | None:
        """The name of each node's class, or None. No array if no node has one."""
        classes = data.node_classes
        if data.task is None or (classes == NO_CLASS).all():
            return None
        return np.array([*data.task.outputs, None], dtype=object)[classes[nodes]]

    def bond_kind(self, graph: int, one: int, other: int) -> str:
        """What joins two of a graph's nodes."""
        raise GatvizError("Bond types need molecules, and this attention is on a graph.")

    def kind_order(self, task: Task) -> tuple[str, ...]:
        """The kinds of node in the order of their colours, if a task settles that."""
        return task.outputs

    def nodes_of_type(self, kind: str) -> tuple[np.ndarray, np.ndarray]:
        """Those nodes, and what the user counts each as."""
        raise GatvizError(f"This graph's nodes have no types, so there is none called {kind!r}.")

    def end_columns(self, end: str, nodes: np.ndarray, start: int) -> dict[str, np.ndarray]:
        """What a table of edges says about one of their ends, besides its number."""
        if not self.node_names:
            return {}
        present, rows = np.unique(nodes + start, return_inverse=True)
        names = np.array([self.node_names[node] for node in present.tolist()], dtype=object)
        return {f"{end}_name": names[rows]}

    def identity(self, graph: int, nodes: range) -> tuple[str, ...]:
        """What tells a graph apart from another with the same edges."""
        return tuple(self.node_names[nodes.start : nodes.stop])

    def split_key(self, split: str, graph: int) -> Hashable:
        """Graphs with equal keys stay on one side of a split."""
        return graph

    def withheld_features(self, level: Level) -> int:
        """How many trailing features would give a task's answer away."""
        return 0

    def seen(self, graphs: Sequence[int]) -> tuple[list[str], int]:
        """What a model's card keeps about the graphs that it was trained on."""
        return [], 0

    def novelty(self, graph: int, card: Card | None) -> str:
        """Why a graph is outside what a model has seen; empty if it is not."""
        return ""

    def matching_nodes(self, graph: int, pattern: str) -> set[int]:
        return set()
