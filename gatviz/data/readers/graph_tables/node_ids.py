"""Ids as programs write them: `1` and `1.0` are one node, but `007` and `7` are two."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal

_WHOLE = re.compile(r"-?\d+")
_FULL_WIDTH = re.compile(r"[０-９．]+")
_WITH_ZEROS = re.compile(r"(-?(?:0|[1-9]\d*))(?:\.0+|,00?)")
_SCIENTIFIC = re.compile(r"-?\d(\.\d+)?[eE]\+[01]\d")  # as numpy.savetxt writes whole numbers


def node_id(text: str) -> str:
    if not text.isascii() and _FULL_WIDTH.fullmatch(text):
        text = unicodedata.normalize("NFKC", text)
    if whole := _WITH_ZEROS.fullmatch(text):
        return whole[1]
    if _SCIENTIFIC.fullmatch(text) and Decimal(text) == int(Decimal(text)):
        return str(int(Decimal(text)))
    return text


def is_whole(text: str) -> bool:
    return bool(_WHOLE.fullmatch(node_id(text)))


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells run 0, 1, 2... or 1, 2, 3..., as row and column numbers do."""
    first = int(bool(cells) and node_id(cells[0]) == "1")
    return len(cells) > 1 and all(node_id(cell) == str(k) for k, cell in enumerate(cells, first))


def fullness(ids: Collection[str]) -> float:
    """The share of the numbers from the least id to the greatest that are ids; 0 for names."""
    if not ids or not all(len(text) < 19 and _WHOLE.fullmatch(text) for text in ids):
        return 0
    numbers = set(map(int, ids))
    return len(numbers) / (max(numbers) - min(numbers) + 1)


def respellings(texts: Iterable[str]) -> dict[str, str]:
    """The ids to write as whole numbers. A lone `2.0` among versions such as `2.1` stays."""
    ids = {text: node_id(text) for text in texts}
    changed = {text: plain for text, plain in ids.items() if text != plain}
    if not changed or all(map(_WHOLE.fullmatch, ids.values())):
        return changed
    spellings = Counter(ids.values())
    return {text: plain for text, plain in changed.items() if spellings[plain] > 1}
