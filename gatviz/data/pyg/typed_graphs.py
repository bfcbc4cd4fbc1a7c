"""Graphs whose nodes have types, such as papers and authors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gatviz.core.errors import look_up
from gatviz.data.dataset import Dataset
from gatviz.data.domain import Domain


@dataclass(frozen=True, eq=False, kw_only=True)
class TypedGraphs(Domain):
    node_types: Sequence[str]
    types: np.ndarray  # [nodes], into `node_types`
    numbers: np.ndarray  # [nodes], what the user counts each as, among those of its type

    kind_noun = "type"

    def kinds(self, data: Dataset, nodes: np.ndarray) -> np.ndarray:
        return np.array(self.node_types, dtype=object)[self.types[nodes]]

    def nodes_of_type(self, kind: str) -> tuple[np.ndarray, np.ndarray]:
        code = look_up({n.lower(): k for k, n in enumerate(self.node_types)}, kind, "type of node")
        nodes = np.flatnonzero(self.types == code)
        return nodes, self.numbers[nodes]

    def end_columns(self, end: str, nodes: np.ndarray, start: int) -> dict[str, np.ndarray]:
        kinds = np.array(self.node_types, dtype=object)[self.types[nodes + start]]
        own = {end: self.numbers[nodes + start], f"{end}_type": kinds}
        return super().end_columns(end, nodes, start) | own
