"""Numbers as people write them. A column is read as a whole, so one convention holds in it."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from gatviz.core.errors import GatvizError

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "nd", "n.d.", "-", "--", "?"}
_MISSING |= {"n.a.", "n.t.", "n/d", "untested"}
_MISSING |= {f"not {done}" for done in ("tested", "determined", "measured", "available")}
_FULL_WIDTH = dict(zip("．，－＋", ".,-+", strict=True))
_TIDY = str.maketrans({"−": "-", "–": "-", **_FULL_WIDTH, **dict.fromkeys("\xa0\u202f'’", None)})
_EXPONENT = r"([eE][-+]?\d+)?%?"
_STYLES = {
    ".": re.compile(rf"[-+]?((\d+|[1-9]\d{{0,2}}([, ]\d{{3}})+)(\.\d*)?|\.\d+){_EXPONENT}"),
    ",": re.compile(rf"[-+]?((\d+|[1-9]\d{{0,2}}([. ]\d{{3}})+)(,\d*)?|,\d+){_EXPONENT}"),
}


def is_missing(text: str) -> bool:
    return text.lower() in _MISSING


def looks_numeric(text: str) -> bool:
    return any(style.fullmatch(text.translate(_TIDY)) for style in _STYLES.values())


def is_numeric(column: Sequence[str]) -> bool:
    """Whether most of what a column holds is numbers."""
    given = {text: count for text, count in Counter(column).items() if not is_missing(text)}
    return 2 * sum(n for text, n in given.items() if looks_numeric(text)) > sum(given.values())


def parse_numbers(column: Sequence[str], name: str) -> tuple[np.ndarray, list[str]]:
    """Floats, with NaN for what is missing or is no number; and a note on the latter."""
    tidy = {text: text.translate(_TIDY) for text in dict.fromkeys(column) if not is_missing(text)}
    fits = {
        point: {text for text, clean in tidy.items() if style.fullmatch(clean)}
        for point, style in _STYLES.items()
    }
    point = _decimal_mark(fits, name)
    other = str.maketrans({point: ".", **dict.fromkeys(set(",. %") - {point})})
    values = {text: float(tidy[text].translate(other)) for text in fits[point]}
    numbers = np.array([values.get(text, np.nan) for text in column])
    numbers[np.abs(numbers) > np.finfo(np.float32).max] = np.nan
    odd = [
        text
        for text, number in zip(column, numbers, strict=True)
        if number != number and text in tidy
    ]
    note = (
        f"In {name!r}, {len(odd):,} value(s) such as {''.join(odd[:1])!r} are not numbers, and "
        "count as missing."
    )
    return numbers, [note] if odd else []


def _decimal_mark(fits: dict[str, set[str]], name: str) -> str:
    only_point, only_comma = fits["."] - fits[","], fits[","] - fits["."]
    if only_point and only_comma:
        raise GatvizError(
            f"The column {name!r} mixes decimal points and commas, as in {min(only_point)!r} and "
            f"{min(only_comma)!r}. Use one or the other."
        )
    unclear = [text for text in fits["."] if "," in text]
    if unclear and not only_point and not only_comma:
        raise GatvizError(
            f"In the column {name!r}, the comma in {min(unclear)!r} could mark decimals or "
            "thousands. Write decimals with a point, and thousands with nothing."
        )
    return "," if only_comma else "."
