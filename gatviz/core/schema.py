"""The features that a data set has, or that a model expects."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Scaling:
    """A number is given to a model as `(value - mean) / spread`, or as 0 if the spread is 0."""

    mean: float
    spread: float


@dataclass(frozen=True)
class FeatureColumn:
    """A column of a user's file: scaled numbers, or else one feature for each word."""

    name: str
    scaling: Scaling | None = None
    words: tuple[str, ...] = ()


@dataclass(frozen=True)
class Encoding:
    """How a user's graph becomes features. Nodes have either `columns` or `structure`."""

    columns: tuple[FeatureColumn, ...] = ()
    structure: tuple[Scaling, ...] = ()
    weight: Scaling | None = None

    @property
    def widths(self) -> tuple[int, int]:
        """How many features it gives a node, and an edge."""
        of_columns = sum(1 if column.scaling else len(column.words) for column in self.columns)
        return of_columns + len(self.structure), int(self.weight is not None)


@dataclass(frozen=True)
class Schema:
    """Which features a data set has, or a model expects."""

    name: str
    node_width: int
    edge_width: int = 0
    version: int = 1
    # A format 1 model has no encoding, only the fingerprint of the files that settled it. Neither
    # is compared, so that it is still the twin of a newer model of the same files.
    encoding: Encoding | None = field(default=None, compare=False)
    fitted_to: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        if self.encoding and self.encoding.widths != (self.node_width, self.edge_width):
            raise ValueError("the encoding gives another number of features")
