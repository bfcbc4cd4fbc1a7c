"""What a file's columns are for: measuring, qualifying a measurement, numbering or drawing."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gatviz.core.levels import NODE
from gatviz.data.dataset import Dataset
from gatviz.data.readers.tables.numbers import is_missing
from gatviz.data.targets.measurements import is_measured, relation
from gatviz.data.targets.units import header_unit, is_known, unit_named

SAMPLE = 1000
_QUALIFIERS = {
    "relation": {"relation", "qualifier", "operator", "modifier", "prefix", "sign", "rel", "mod"},
    "unit": {"unit", "units", "uom"},
    "type": {"type"},
}
_VALUE = {"value", "values", "val"}
_ACTIVITY = {"activity", "result"}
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
    found = dict.fromkeys(_QUALIFIERS, "")
    for role in _QUALIFIERS:
        own = [other for other, words in qualifying(data, role).items() if words == _stem(name)]
        if not own and role != "type":
            own = _adopted(data, name, unowned(data, role))
        found[role] = own[0] if own else ""
    return Qualifiers(**found)


def qualifying(data: Dataset, role: str) -> dict[str, set[str]]:
    """The columns with this role, by header or by values, each with its header's other words."""
    return {
        name: _words(name) - _VALUE - _QUALIFIERS[role]
        for name, column in data.columns.items()
        if _qualifies(role, bool(_words(name) & _QUALIFIERS[role]), column[:SAMPLE])
    }


def unowned(data: Dataset, role: str) -> dict[str, set[str]]:
    """Those whose header points to no other column."""
    found = qualifying(data, role)
    taken = {*qualifying(data, "relation"), *qualifying(data, "unit")} if found else set()
    stems = [_stem(name) for name in data.columns if found and name not in taken]
    return {name: words for name, words in found.items() if not words or words not in stems}


def _qualifies(role: str, named: bool, sample: Sequence[str]) -> bool:
    if named:
        odd = 2 * sum(relation(text) is None for text in sample) >= len(sample)
        return not is_measured(sample) and not (role == "relation" and odd)
    given = {text for text in set(sample) if not is_missing(text)}
    if role == "relation":
        return any(map(relation, given)) and None not in map(relation, given)
    # Single letters, such as M and K, are as often classes.
    units = role == "unit" and all(is_known(unit_named(text)) for text in given)
    return units and any(len(text) > 1 for text in given)


def _adopted(data: Dataset, name: str, free: dict[str, set[str]]) -> list[str]:
    """One under another name, such as `conc_unit`, goes only with an activity."""
    bare = [other for other, words in free.items() if not words]
    activity = names_potency(name) or _stem(name) <= _ACTIVITY
    found = bare or (list(free) if activity and len(free) == 1 else [])
    return found if found and _only_measurement(data) == name else []


def _stem(name: str) -> set[str]:
    return _words(header_unit(name, True)[0]) - _VALUE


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
    values = [name for name in measured if _words(name) <= _VALUE | _ACTIVITY]
    likely = values or list(filter(names_potency, measured)) or measured
    return likely[0] if len(likely) == 1 else None


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))
