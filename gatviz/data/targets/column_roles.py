"""What a file's columns are for: measuring, qualifying a measurement, numbering or drawing."""

import re
from typing import NamedTuple

from gatviz.core.levels import NODE
from gatviz.data.dataset import Dataset
from gatviz.data.targets.measurements import is_measured, relation
from gatviz.data.targets.units import header_unit

SAMPLE = 1000
_QUALIFIERS = {
    "relation": {"relation", "qualifier", "operator", "modifier", "prefix", "sign", "rel", "mod"},
    "unit": {"unit", "units", "uom"},
    "type": {"type"},
}
_VALUE = {"value", "values", "val"}
_POTENCY = re.compile(r"[a-z]{2}(50|90)|ki|kd|mic|potency|conc|concentration")
_LOGARITHM = re.compile(r"p([a-z]{2}(50|90)|ki|kd|ka|mic|chembl)|(neg|c|a|x)?log.*|ln")
_IDS = {"id", "ids", "idx", "index", "cid", "sid", "row", "no", "nr", "num", "number", "serial"}
_DRAWING = {"z", "size", "r", "g", "b", "shape", "shape_type", "color", "colour"}


class Qualifiers(NamedTuple):
    """The columns that say more about a column of values; empty where there is none."""

    relation: str
    unit: str
    type: str


def qualifiers(data: Dataset, name: str) -> Qualifiers:
    """`Standard Units` goes with `Standard Value`; a bare `Units`, with the one measurement."""
    stem, found = _words(header_unit(name, True)[0]) - _VALUE, dict.fromkeys(_QUALIFIERS, "")
    for role in _QUALIFIERS:
        stems = qualifying(data, role)
        own = [other for other, words in stems.items() if words == stem]
        bare = [other for other, words in stems.items() if not words]
        if not own and bare and role != "type" and _only_measurement(data) == name:
            own = bare
        found[role] = own[0] if own else ""
    return Qualifiers(**found)


def qualifying(data: Dataset, role: str) -> dict[str, set[str]]:
    """The columns that have this role, each with the other words of its header."""
    named = {n: _words(n) - _VALUE for n in data.columns if _words(n) & _QUALIFIERS[role]}
    return {
        name: words - _QUALIFIERS[role]
        for name, words in named.items()
        if not is_measured(sample := data.columns[name][:SAMPLE])
        and (role != "relation" or 2 * sum(relation(t) is None for t in sample) < len(sample))
    }


def names_potency(name: str) -> bool:
    """Whether a name such as IC50 or Ki says that its numbers are concentrations."""
    return not names_logarithm(name) and any(map(_POTENCY.fullmatch, _words(name)))


def names_logarithm(name: str) -> bool:
    return any(map(_LOGARITHM.fullmatch, _words(name)))


def is_identifier(data: Dataset, name: str) -> bool:
    """By its header, or because it counts the rows."""
    words, column = _words(re.sub(r"(?<=[a-z])(?=I[Dd]$)", " ", name)), data.columns[name]
    if words <= _IDS or words & {"id", "cid", "sid", "unnamed", "molregno"}:
        return True
    whole = (text.removesuffix(".0") for text in column)
    numbers = [int(text) for text in whole if text.isdecimal() and len(text) < 19]
    if len(set(numbers)) < max(len(column), 3):
        return False
    return bool(words & _IDS) or max(numbers) - min(numbers) < len(column) + len(data.skipped)


def is_for_drawing(data: Dataset, name: str) -> bool:
    """A `y` with no `x` beside it is a label."""
    placed = {"x", "y"} if {"x", "y"} <= {other.lower() for other in data.columns} else set()
    return data.domain.row_level == NODE and name.lower() in _DRAWING | placed


def _only_measurement(data: Dataset) -> str | None:
    measured = [
        name
        for name, column in data.columns.items()
        if is_measured(column[:SAMPLE]) and not is_identifier(data, name)
    ]
    values = [name for name in measured if _words(name) <= {*_VALUE, "activity", "result"}]
    likely = values or list(filter(names_potency, measured)) or measured
    return likely[0] if len(likely) == 1 else None


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))
