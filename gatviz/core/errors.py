"""The one exception that users are meant to see."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import TypeVar

Row = TypeVar("Row")


class GatvizError(Exception):
    """Something the user can put right. The message names the cause and the fix."""


def look_up(table: Mapping[str, Row], name: str, kind: str) -> Row:
    """Return a table's row, or say what the choices are."""
    key = str(name).strip().lower()
    if key in table:
        return table[key]
    close = get_close_matches(key, table, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise GatvizError(f"There is no {kind} {name!r}.{hint} Choose from: {', '.join(table)}.")


def check_index(index: object, count: int, kind: str) -> int:
    """Return `index` as an int if it names one of `count` things."""
    if isinstance(index, bool) or not hasattr(index, "__index__"):
        raise GatvizError(f"The {kind} must be a whole number, not {index!r}.")
    number: int = index.__index__()
    if not 0 <= number < count:
        choices = f"Choose from 0 to {count - 1}." if count else "There is none at all."
        raise GatvizError(f"There is no {kind} {number}. {choices}")
    return number
