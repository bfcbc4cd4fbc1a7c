"""The plain values that describe a model. They are stored with its weights.

A new field needs a default that leaves older files meaning what they meant.
"""

from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, TypedDict

from gatviz.core.schema import Schema
from gatviz.core.tasks import Task

# The name of the features that molecules have.
ATOMS = "atoms"


@dataclass(frozen=True)
class Architecture:
    """The shape of a network, apart from its scorer and its data."""

    layers: int = 2
    heads: int = 4
    channels: int = 16
    # Heads averaged in a last layer that gives the outputs itself.
    output_heads: int = 1
    # "layer": that last layer. Otherwise every layer is hidden and a per-node network follows.
    readout: Literal["layer", "linear", "mlp"] = "layer"
    normalise: Literal["none", "l1", "l2"] = "none"
    activation: Literal["elu", "relu"] = "elu"
    input_projection: bool = False
    residual: bool = False
    norm: bool = False
    # Hidden width of a Transformer-style feed-forward block, as a multiple of the layer's.
    feed_forward: int = 0
    all_pairs: bool = False
    # Steps of random-walk positional encoding.
    positions: int = 0
    # Trailing features that the model is not shown, because they hold its target.
    withheld: int = 0
    dropout: float = 0.0
    drops_features: bool = True  # whether dropout also comes before the input projection
    weight_dropout: float = 0.0
    value_dropout: float = 0.0
    # Whether quantities lie so far from 0 that their mean is added in double precision.
    offset: bool = False

    @property
    def width(self) -> int:
        return self.heads * self.channels


@dataclass(frozen=True)
class ModelConfig:
    scorer: str
    architecture: Architecture
    schema: Schema
    task: Task


class Scores(TypedDict):
    """NaN where the set cannot give one: it holds one class, or no exact value."""

    metric: str
    val: float
    test: float


class Metrics(Scores):
    epochs: int
    seconds: float
    device: str
    per_target: NotRequired[dict[str, Scores]]  # only if there are several


@dataclass(frozen=True)
class Card:
    """Where a model's weights came from, and how well they did."""

    dataset: str
    recipe: str
    split: str
    seed: int
    metrics: Metrics
    # The optimiser's settings, and the recipe's values that the user changed.
    training: dict[str, Any] = field(default_factory=dict)
    changes: dict[str, Any] = field(default_factory=dict)
    fingerprint: str = ""  # of a user's file
    # What the training molecules were like: their element symbols, and the most atoms in one.
    elements: list[str] = field(default_factory=list)
    most_atoms: int = 0
