"""What a lesson is made of. Texts are Markdown, with LaTeX between dollar signs."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from gatviz.scene.types import Scene

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


class Options(NamedTuple):
    label: str
    titles: Mapping[Any, str]  # the default first


class Slider(NamedTuple):
    label: str
    values: Sequence[float]
    default: float


class Check(NamedTuple):
    question: str
    answers: tuple[str, ...]
    right: int
    why: str


@dataclass(frozen=True)
class Outcome:
    finding: str
    scene: Scene | None = None
    chart: go.Figure | None = None
    table: pd.DataFrame | None = None


@dataclass(frozen=True)
class Lesson:
    question: str
    idea: str
    dials: Mapping[str, Options | Slider]  # by the name of `run`'s argument
    run: Callable[..., Outcome]
    check: Check
    papers: tuple[str, ...]
    code: Mapping[str, str] = field(default_factory=dict)  # Python to read, by title
