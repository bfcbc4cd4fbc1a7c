"""Cells that hold more than a number: `1.5 nM`, `0.33 ± 0.1`, `>10`, `10–20`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gatviz.data.readers.tables.numbers import is_missing, is_numeric, looks_numeric
from gatviz.data.targets.units import is_known, unit_named

# Which side of the stated number the true value is on.
RELATIONS = {
    **dict.fromkeys((">", ">=", "=>", ">>", "≥", "⩾", "＞"), 1),
    **dict.fromkeys(("<", "<=", "=<", "<<", "≤", "⩽", "＜"), -1),
    **dict.fromkeys(("", "=", "==", "~", "≈", "ca."), 0),
}
# After more different numbers than this, any word is a unit.
MAX_NUMBERED_CLASSES = 10
_LONGEST = 60
_NUMBER = r"[-+−–]?[.,]?\d(?:[\d.,'’\xa0\u202f]|(?<=\d) (?=\d{3}))*(?:[eE][-+−]?\d+)?"
_UNIT = r"(?:[^\W\d]|[%°])[^±+()]*?"
# An error after ±, or an error or an interval in brackets.
_SPREAD = (
    rf"\(?(?:±|\+/?[-−])\s*{_NUMBER}%?\)?|[(\[]{_NUMBER}(?:\s*(?:[-–;,]|to)\s*{_NUMBER})?[)\]]"
)
_CELL = re.compile(
    rf"(?P<relation>{'|'.join(map(re.escape, RELATIONS))})\s*(?P<number>{_NUMBER})"
    r"(?:\s*[x×*]\s*10\^?(?P<power>[-+−]?\d+))?"
    rf"(?:\s*(?:-|–|to)\s*(?P<upper>{_NUMBER}))?(?P<before>\s*{_UNIT})??"
    rf"(?:\s*(?:{_SPREAD})(?P<after>\s*{_UNIT})?)?(?:\s*\(n\s*=\s*\d+\))?"
    r"\s*[*†‡]*"  # footnote marks
)


class Measurement(NamedTuple):
    number: str  # as written, since a column settles its decimal mark as a whole
    upper: str = ""  # the other end of a range
    side: int = 0
    unit: str = ""  # as written, with any space before it


def measurement(text: str) -> Measurement | None:
    if "%" not in text and looks_numeric(text):
        return Measurement(text)
    found = _CELL.fullmatch(text) if len(text) <= _LONGEST else None
    if not found:
        return None
    number = found["number"].strip() + (f"e{found['power']}" if found["power"] else "")
    upper, unit = (found["upper"] or "").strip(), found["after"] or found["before"] or ""
    if not looks_numeric(number) or (upper and not looks_numeric(upper)):
        return None
    return Measurement(number, upper, RELATIONS[found["relation"]], unit)


def relation(text: str) -> int | None:
    """The side that a relation column's cell gives. ChEMBL puts them in quotes."""
    return 0 if is_missing(text) else RELATIONS.get(text.strip("'\" "))


def is_measured(column: Sequence[str]) -> bool:
    """Whether most of a column's cells, or of its different values, are measurements.

    Bands such as `<18` and `18–65` are classes.
    """
    if is_numeric(column):
        return True
    cells = {text: cell for text in set(column) if (cell := measurement(text)) and not cell.upper}
    numbers = defaultdict(set)
    for cell in cells.values():
        numbers[cell.unit].add(cell.number)
    units = {unit for unit, before in numbers.items() if _is_unit(unit, before)}
    cells = {text: cell for text, cell in cells.items() if cell.unit in units}
    given = [text for text in column if not is_missing(text)]
    exact = sum(not cell.side for cell in cells.values())
    measured = sum(text in cells for text in given)
    # A word such as "inactive" can outnumber the measurements, which then seldom repeat.
    one_off = exact > 2 and 2 * len(cells) > measured and not all(map(str.isdigit, cells))
    varied = (one_off or exact > MAX_NUMBERED_CLASSES) and 3 * len(cells) > 2 * len(set(given))
    return varied or (exact > 1 and 2 * measured > len(given))


def _is_unit(written: str, numbers: set[str]) -> bool:
    """`1.5 widgets` has one; `2nd`, `3b` and `4 stars` do not."""
    if not written or is_known(unit_named(written)):
        return True
    varied = len(numbers) > MAX_NUMBERED_CLASSES or not all(map(str.isdigit, numbers))
    return written[0].isspace() and len(numbers) > 1 and varied
