"""A column as classes: words, or a few numbers."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from gatviz.core.objectives import NO_CLASS
from gatviz.core.wording import listed
from gatviz.data.readers.tables.numbers import is_missing, is_numeric, parse_numbers
from gatviz.data.readers.tables.table import gist

MAX_CLASSES = 50
_YES = {"1", "+", "yes", "y", "true", "t", "active", "positive", "pos", "toxic"}
_NO = {"0", "-1", "-", "−", "no", "n", "false", "f", "inactive", "negative", "neg"}
_REGIONS = {"EU", "EMEA", "APAC", "LATAM"}


class Classes(NamedTuple):
    cells: Sequence[str]  # in which equal numbers are spelled alike
    names: list[str]
    notes: list[str]

    def codes(self, names: Sequence[str]) -> np.ndarray:
        """Each row's place among `names`, or NO_CLASS."""
        places = {gist(name): place for place, name in enumerate(names)}
        codes = {text: places.get(gist(text), NO_CLASS) for text in set(self.cells)}
        return np.array([codes[text] for text in self.cells], np.int64)


def read_classes(column: Sequence[str], name: str) -> Classes:
    if is_numeric(column):
        values, notes = parse_numbers(column, name)
        cells = ["" if np.isnan(value) else f"{value:.15g}" for value in values]
        return Classes(cells, [f"{v:.15g}" for v in np.unique(values[~np.isnan(values)])], notes)
    counts = Counter(filter(None, column))
    words = [text for text in counts if not is_missing(text)]
    blanks = [text for text in counts if is_missing(text) and not _is_class(text, words)]
    # Each class once, in its commonest spelling.
    commonest = {gist(t): t for t, _ in reversed(counts.most_common()) if t not in blanks}
    names = [commonest[key] for key in sorted(commonest)]
    notes = [f"In {name!r}, {listed(blanks)} is taken as blank, and not as a class."] * bool(blanks)
    cells = ["" if text in blanks else text for text in column]
    return Classes(cells, names[::-1] if names == ["+", "-"] else names, notes)


def yes_or_no(name: str) -> float:
    """1 or 0, or NaN for a class that is neither."""
    word = gist(name)
    denied = re.sub(r"^no[nt][- ]?", "", word)
    if word in _NO or (denied != word and denied in _YES):
        return 0.0
    return 1.0 if word in _YES else np.nan


def _is_class(text: str, others: Collection[str]) -> bool:
    """Whether a word that often marks a blank is of a kind with the column's classes."""
    if set(text) == {"-"}:
        return any(set(other) <= set("+-/") for other in others)
    if text in ("Na", "Nd"):
        return any(re.fullmatch("[A-Z][a-z]?", other) for other in others) and _coded(others)
    codes = all(re.fullmatch("[A-Z]{2}", other) for other in others) or _REGIONS & set(others)
    return text in ("NA", "ND") and bool(codes) and _coded(others)


def _coded(classes: Collection[str]) -> bool:
    return any(np.isnan(yes_or_no(name)) for name in classes)
