"""The features that a data set has, or that a model expects."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Schema:
    """Which features a data set has, or a model expects."""

    name: str
    node_width: int
    edge_width: int = 0
    version: int = 1
