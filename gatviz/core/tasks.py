"""What a model predicts. Its level and its objective own how such tasks differ."""

from dataclasses import dataclass
from typing import Literal

from gatviz.core.levels import Level
from gatviz.core.objectives import Objective


@dataclass(frozen=True)
class Task:
    """A graph's prediction is the sum of its nodes' outputs, plus a bias."""

    level: Level
    objective: Objective
    metric: Literal["accuracy", "auc", "micro-f1", "rmse", "relative-rmse"]
    # Class, label or quantity names, one for each output.
    outputs: tuple[str, ...]
    unit: str = ""  # of the outputs, if they share one: "nM", or on a log scale "log10 nM"
    target: str = ""  # the column, or computed property, of a user's file
    targets: tuple[str, ...] = ()  # the columns, if there are several; `target` then lists them
    # For each quantity of a file: the unit that its values were converted to, and whether their
    # log10 was then taken. Without `units`, only a column's plain numbers were read.
    units: tuple[str, ...] = ()
    logged: tuple[bool, ...] = ()

    def __post_init__(self) -> None:
        counts = {len(self.targets), len(self.units)} - {0, len(self.outputs)}
        if counts or len(self.logged) != len(self.units):
            raise ValueError("a task needs one target, unit and scale for each output")

    @property
    def columns(self) -> tuple[str, ...]:
        return self.targets or ((self.target,) if self.target else ())

    def unit_of(self, output: int) -> str:
        """With its scale."""
        if not self.units:
            return self.unit
        return f"{'log10' * self.logged[output]} {self.units[output]}".strip()

    def heading(self, output: int) -> str:
        """An output's name, with its unit and scale: "IC50 (log10 nM)"."""
        name, unit = self.outputs[output], self.unit_of(output)
        stated = self.units[output] if self.units else unit
        for ending in (f"({stated})", f"[{stated}]"):
            name = name.removesuffix(ending).rstrip()
        return f"{name} ({unit})" if unit else name

    def on_scale_of(self, other: "Task") -> bool:
        """Whether the two tasks' numbers can be compared, as far as both state their units."""
        if self.units and other.units:
            return (self.units, self.logged) == (other.units, other.logged)
        return not any((*self.logged, *other.logged))
