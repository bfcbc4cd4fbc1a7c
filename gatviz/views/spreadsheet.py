"""Tables as CSV in which users' text stays text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gatviz.data.readers.numbers import looks_numeric

if TYPE_CHECKING:
    import pandas as pd


def to_csv(frame: pd.DataFrame) -> str:
    texts = frame.select_dtypes(exclude=["number", "bool"])
    inert = frame.assign(**{name: column.map(_inert) for name, column in texts.items()})
    return str(inert.rename(columns=_inert).to_csv(index=False, lineterminator="\n"))


def _inert(value: object) -> object:
    """A spreadsheet runs a cell that opens with one of these, unless an apostrophe comes first."""
    risky = isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r"))
    return f"'{value}" if risky and not looks_numeric(str(value)) else value
