"""What a user's file holds besides its graphs, and how it was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from torch import Tensor

from gatviz.data.readers.options import Preview


@dataclass(frozen=True, eq=False)
class SourceFile:
    # A column has a text for each molecule, or for each node.
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    previews: Sequence[Preview] = ()  # one for each table that was read
    feature_columns: Sequence[str] = ()
    split_column: str = ""  # the column that says which set each example is in
    fingerprint: str = ""  # tells apart files of the same name
    directed: bool = False
    edge_weights: Tensor | None = None  # [edges], NaN where the file gives none

    @property
    def roles(self) -> dict[str, str]:
        """The column that was taken for each role."""
        split = {"split": self.split_column} if self.split_column else {}
        return {role: name for each in self.previews for role, name in each.roles.items()} | split


@dataclass(frozen=True, eq=False, kw_only=True)
class GraphFile(SourceFile):
    """It keeps all that it takes to make the features again, for another model."""

    node_ids: Sequence[str]
    edge_index: np.ndarray  # [2, edges], before merging
    raw_weights: np.ndarray | None  # [edges, 1], with a value for each self-loop too
    feature_notes: Sequence[str] = ()  # the data's notes that are about its present features
    borrowed_scaling: bool = False  # whether that is a model's, from another file
