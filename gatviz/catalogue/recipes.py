"""Recipes: a network's shape and how to train it."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from gatviz.core.config import Architecture
from gatviz.core.errors import GatvizError, look_up


@dataclass(frozen=True)
class Recipe:
    title: str
    summary: str
    architecture: Architecture
    rate: float
    epochs: int  # at most
    patience: int | None = None  # stop after this many epochs without progress on validation
    weight_decay: float = 0.0
    # On matrices the decay is AdamW's, apart from the gradient. Otherwise it is an L2 penalty.
    decay_on: Literal["all", "input", "matrices"] = "all"
    clip: bool = False  # limit the gradient's length
    robust: bool = False  # Huber's loss for a quantity
    # Keep the epoch with the best validation score, the best loss, the last that had both, or
    # simply the last.
    keep: Literal["score", "loss", "both", "last"] = "score"
    anneal: bool = False  # warm the rate up, then lower it along a cosine
    batch_size: int | None = None  # graphs; None for all at once
    split: str | None = None  # used when the data set has it
    scorer: str = "gat"  # the default
    twin: Mapping[str, Any] = field(default_factory=dict)  # what differs for GCN

    def changed(self, changes: Mapping[str, Any]) -> "Recipe":
        """This recipe with other values for its own fields or its architecture's."""
        shape = {field.name for field in fields(Architecture)}
        architecture = replace(
            self.architecture, **{k: v for k, v in changes.items() if k in shape}
        )
        return replace(
            self, architecture=architecture, **{k: v for k, v in changes.items() if k not in shape}
        )

    def for_gcn(self, chosen: Collection[str] = ()) -> "Recipe":
        """The twin's recipe. It follows the settings that the user has `chosen`."""
        width = {"heads", "channels"}
        kept = {*chosen, *(width if width & {*chosen} else ())}
        recipe = self.changed({k: v for k, v in self.twin.items() if k not in kept})
        # GCN's heads would all be alike, so it has one head of the same total width.
        one_head = {"heads": 1, "channels": recipe.architecture.width, "output_heads": 1}
        return recipe.changed(one_head | {"all_pairs": False})

    def setting(self, name: str) -> Any:
        return getattr(self.architecture if hasattr(self.architecture, name) else self, name)


# The settings, outside the architecture, that a model's card keeps.
STORED_SETTINGS = ("rate", "weight_decay", "decay_on", "batch_size", "anneal", "keep", "patience")

RECIPES = {
    "full": Recipe(
        "Full",
        "An input layer, then two layers of 4 heads, trained on every label outside the "
        "validation and test sets.",
        Architecture(heads=4, channels=16, output_heads=4, normalise="l2", input_projection=True,
               dropout=0.3),
        rate=0.01, epochs=300, patience=50, weight_decay=5e-4, decay_on="input", split="full",
    ),
    "paper": Recipe(
        "Paper",
        "The GAT paper's: 8 heads of 8 channels and heavy dropout, trained on 20 labels a class.",
        Architecture(heads=8, channels=8, normalise="l1", dropout=0.6, weight_dropout=0.6,
               value_dropout=0.6),
        rate=0.005, epochs=2000, patience=100, weight_decay=5e-4, keep="both", split="public",
        twin={"heads": 1, "channels": 16, "dropout": 0.5, "weight_dropout": 0.0,
              "value_dropout": 0.0, "rate": 0.01, "epochs": 200, "decay_on": "input",
              "weight_decay": 5e-4, "keep": "loss", "activation": "relu"},
    ),
    "small": Recipe(
        "Small",
        "Two narrow layers, for graphs of a few dozen nodes.",
        Architecture(heads=4, channels=4, output_heads=2, dropout=0.2),
        rate=0.01, epochs=200, patience=50, weight_decay=5e-4, keep="loss",
    ),
    "residual": Recipe(
        "Residual",
        "Skip connections, layer norm and feed-forward blocks, for graphs whose neighbours "
        "often differ in class.",
        Architecture(layers=4, heads=4, channels=8, readout="linear", input_projection=True,
               residual=True, norm=True, feed_forward=1),
        rate=0.01, epochs=300, anneal=True,
    ),
    "inductive": Recipe(
        "Inductive",
        "The GAT paper's for PPI, at a quarter of its width and with layer norm: 4, 4 and 6 heads "
        "with skip connections, two graphs a batch.",
        Architecture(layers=3, heads=4, channels=64, output_heads=6, residual=True, norm=True),
        rate=0.005, epochs=100, anneal=True, batch_size=2,
    ),
    "lookup": Recipe(
        "One head",
        "One layer with one head, so that only attention can solve the task.",
        Architecture(layers=1, heads=1, channels=64, readout="linear", input_projection=True),
        rate=0.005, epochs=30, batch_size=32, keep="loss", scorer="gatv2",
    ),
    "molecule": Recipe(
        "Molecule",
        "Layers with skip connections and feed-forward blocks. The prediction is a sum of one "
        "number for each atom.",
        Architecture(layers=3, heads=4, channels=16, readout="mlp", input_projection=True,
               residual=True, norm=True, feed_forward=2, drops_features=False),
        rate=0.003, epochs=100, anneal=True, batch_size=32, clip=True, decay_on="matrices",
    ),
    "transformer": Recipe(
        "Transformer",
        "Attention over all pairs, with positional encodings, skip connections and layer norm. "
        "For molecules and small graphs.",
        Architecture(layers=2, heads=4, channels=16, readout="mlp", input_projection=True,
               residual=True, norm=True, feed_forward=2, all_pairs=True, positions=8),
        rate=0.003, epochs=100, anneal=True, batch_size=32, clip=True, scorer="dot",
    ),
}  # fmt: skip


@dataclass(frozen=True)
class Setting:
    """A recipe's value that users may change."""

    title: str
    lowest: float
    highest: float
    meaning: str
    step: float = 1

    @property
    def whole(self) -> bool:
        return self.step == 1


SETTINGS = {
    "layers": Setting("Layers", 1, 8, "How many hops a node can hear from."),
    "heads": Setting("Heads", 1, 16, "Sets of attention weights in each hidden layer."),
    "channels": Setting("Width", 1, 256, "Channels in each head."),
    "dropout": Setting("Dropout", 0, 0.95, "Share of numbers zeroed in training.", 0.1),
    "rate": Setting("Rate", 1e-6, 1000, "Adam's learning rate.", 0.001),
    "weight_decay": Setting("Weight decay", 0, 1, "How strongly weights are pulled to 0.", 0.0001),
    "epochs": Setting(
        "Epochs", 1, 100_000, "Exactly this many; by default a recipe may stop early."
    ),
}


def check_settings(changes: Mapping[str, Any]) -> None:
    for name, value in changes.items():
        setting = look_up(SETTINGS, name, "setting")
        if name not in SETTINGS:
            raise GatvizError(f"Write the setting {name!r} as {name.strip().lower()}.")
        number = isinstance(value, int | float) and not isinstance(value, bool)
        fits = number and math.isfinite(value) and setting.lowest <= value <= setting.highest
        if not fits or (setting.whole and not isinstance(value, int)):
            kind = "whole number" if setting.whole else "number"
            raise GatvizError(
                f"{name} must be a {kind} from {setting.lowest:g} to {setting.highest:g}, "
                f"not {value!r}."
            )
