"""The lines that a step is written in, and which senders get one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gatviz.attention.layer_trace import LayerTrace
from gatviz.core.derivation import Derivation, Operand
from gatviz.core.errors import check_index
from gatviz.data.naming import Naming
from gatviz.scene.types import Line, Step, Term

MAX_SENDERS = 12


class ShownSender(NamedTuple):
    place: int  # in the picture
    row: int  # in the trace
    name: str


@dataclass(frozen=True)
class TracedHead:
    """One head of a trace. A hub's lesser senders share one line, so that every sum stays exact."""

    trace: LayerTrace
    index: int
    shown: list[ShownSender]
    rest: np.ndarray  # the other senders' rows

    @staticmethod
    def of(trace: LayerTrace, naming: Naming, index: int) -> "TracedHead":
        index = check_index(index, trace.values.shape[1], "head")
        order = np.argsort(-trace.own.weights.max(1), kind="stable")
        shown = [
            ShownSender(place, row, naming.name(int(trace.senders[row])))
            for place, row in enumerate(sorted(order[:MAX_SENDERS].tolist()))
        ]
        return TracedHead(trace, index, shown, order[MAX_SENDERS:])

    @property
    def values(self) -> np.ndarray:
        return self.trace.values[:, self.index]

    def channels_of(self, wide: np.ndarray) -> np.ndarray:
        """This head's part of a vector that holds all heads side by side."""
        return wide.reshape(self.trace.values.shape[1:])[self.index]

    def filled_in(self, derivation: Derivation, row: int) -> list[str | Term]:
        """A derivation's terms for one sender."""
        return [
            number(term.values[row, self.index], term.part)
            if isinstance(term, Operand)
            else (term if isinstance(term, str) else term[row])
            for term in derivation.terms
        ]

    def rest_lines(
        self, total: Term, vector: np.ndarray | None = None, bar: float | None = None
    ) -> list[Line]:
        label = f"{len(self.rest):,} more"
        return [line(label, total, vector=vector, bar=bar)] if len(self.rest) else []


class Column(NamedTuple):
    """One side of a step: the layer's own, or GCN's."""

    says: str
    formula: str
    lines: list[Line]


def number(values: np.ndarray | float, part: str = "") -> Term:
    return Term(values=np.atleast_1d(values).round(4).tolist(), part=part)


def line(
    label: str,
    *terms: str | Term,
    sender: int | None = None,
    vector: np.ndarray | None = None,
    bar: float | None = None,
) -> Line:
    return Line(
        label=label,
        sender=sender,
        terms=[Term(text=term) if isinstance(term, str) else term for term in terms],
        vector=None if vector is None else vector.round(4).tolist(),
        bar=None if bar is None else round(float(bar), 4),
    )


def step(title: str, own: Column, gcn: Column) -> Step:
    sizes = [abs(x) for each in own.lines + gcn.lines for x in each["vector"] or []]
    return Step(
        title=title,
        says=own.says,
        formula=own.formula,
        own=own.lines,
        reach=max(sizes, default=0) or 1,
        gcn_says=gcn.says,
        gcn_formula=gcn.formula,
        gcn=gcn.lines,
    )
