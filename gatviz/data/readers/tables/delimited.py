"""Cutting text into rows and cells. Neither a quotation mark nor a # may cost a row."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import NamedTuple

from gatviz.data.readers.tables.numbers import looks_numeric

SEPARATORS = "\t;,|"
# Lines that show the separator and the shape of a row.
_LOOK = 200
_WIDEST = 10_000
_MARKS = ("#", "%")
_COMMENT = "Comments were passed over in {}."
_STRAY = "In {}, a stray quotation mark was kept as text."
_SPANS = "In {}, a cell in quotation marks runs on over the next line or more."


class Line(NamedTuple):
    number: int
    cells: list[str]
    remark: str = ""  # one of the three above


@dataclass(frozen=True)
class Delimited:
    text: str
    separator: str  # " " stands for any run of blanks
    width: int = 0  # of most rows; 0 until it is measured
    ragged: frozenset[int] = frozenset()  # the widths of the other rows
    padded: bool = False  # whether rows have a space after a separator, as sentences do

    @staticmethod
    def of(text: str, separators: str, spaces: bool) -> "Delimited":
        """Spaces, where they are allowed, separate only if nothing else does."""
        top = text[:1_000_000]
        fits = {separator: Delimited(top, separator)._fit() for separator in separators}
        best = max(fits, key=fits.__getitem__, default=" ")
        fit = fits.get(best, 0)
        # Whatever the file's ending, bare numbers between blanks are no single cell.
        spaces = spaces or (not fit and Delimited(top, " ")._is_numbers())
        blanks = Delimited(top, " ")._fit() if spaces else 0
        mixed = (
            best == "\t" and fit < blanks == 1 and not Delimited(top, best)._only_title_differs()
        )
        if spaces and (not fit or fit < min(0.5, blanks) or mixed):
            best = " "
        return Delimited(text, best)._measured()

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        return ((line.number, line.cells) for line in self._lines() if line.remark != _COMMENT)

    def notes(self) -> list[str]:
        if not re.search(r'"|^ *[#%]', self.text, re.MULTILINE):
            return []
        places: dict[str, list[int]] = {}
        for line in self._lines():
            if line.remark:
                places.setdefault(line.remark, []).append(line.number)
        return [remark.format(_some_lines(numbers)) for remark, numbers in places.items()]

    def _sample(self) -> list[list[str]]:
        return [line.cells for line in self._top()]

    def _top(self) -> list[Line]:
        top = list(islice((line for line in self._lines() if "".join(line.cells).strip()), _LOOK))
        return [line for line in top if not line.cells[0].lstrip().startswith(_MARKS)] or top

    def _is_numbers(self) -> bool:
        below = [cell for cells in self._sample()[1:] for cell in cells]
        return bool(below) and all(map(looks_numeric, below)) and self._fit() == 1

    def _only_title_differs(self) -> bool:
        """Whether the lines that lack the separator are all at the top, and are no rows."""
        lines = self._top()
        start = next((k for k, line in enumerate(lines) if len(line.cells) > 1), 0)
        first = lines[start]
        if not start or any(len(line.cells) != len(first.cells) for line in lines[start:]):
            return False
        above = lines[start - 1]
        return above.number + 1 < first.number or len(above.cells[0].split()) != len(first.cells)

    def _fit(self) -> float:
        """The share of rows that the separator cuts into the same number of cells."""
        widths = [len(cells) for cells in self._sample()]
        counts = Counter(width for width in widths if width > 1)
        return max(counts.values(), default=0) / max(len(widths), 1)

    def _measured(self) -> "Delimited":
        rows = [cells for cells in self._sample() if len(cells) > 1]
        widths = [len(cells) for cells in rows]
        if not widths:
            return replace(self, width=1)
        width = max(set(widths), key=lambda width: (widths.count(width), width))
        padded = any(_is_padded(cells) for cells in rows if len(cells) == width)
        ragged = frozenset(widths[widths.index(width) :])
        return replace(self, width=width, ragged=ragged, padded=padded)

    def _lines(self) -> Iterator[Line]:
        text, start, number = self.text, 0, 1
        while start < len(text):
            end = text.find("\n", start)
            end = len(text) if end < 0 else end
            written = text[start:end]
            cells, stray = self._cut(written)
            if stray and (joined := self._spanning(start)):
                cells, end = joined
                yield Line(number, cells, _SPANS)
                number += text.count("\n", start, end)
            elif written.lstrip(" ").startswith(_MARKS) and self._is_comment(cells):
                yield Line(number, cells, _COMMENT)
            else:
                yield Line(number, cells, _STRAY if stray else "")
            start, number = end + 1, number + 1

    def _cut(self, line: str) -> tuple[list[str], bool]:
        """One line's cells, and whether one opens a quotation that the line does not close."""
        plain = line.split(None if self.separator == " " else self.separator)
        if '"' not in line:
            return plain, False
        if len(plain) == self.width and all(c.strip() == '"' for c in plain if '"' in c):
            return plain, True  # Ditto marks, which would pair up.
        cells, _, stray = _cells(line.strip() if self.separator == " " else line, 0, self.separator)
        return cells, stray

    def _spanning(self, start: int) -> tuple[list[str], int] | None:
        """A row with line breaks inside quotation marks, unless those lines are rows themselves."""
        if self.separator == " " or self.width == 1:
            return None
        # The bound keeps a chain of stray marks from being followed to the end, line after line.
        most = 2 * self.width or _WIDEST
        cells, end, _ = _cells(self.text, start, self.separator, most)
        first, *others = self.text[start:end].split("\n")
        if not others or len(cells) > most:
            return None
        if not self.width:
            return cells, end
        opens, *inside, closes = (self._is_row(self._cut(line)[0]) for line in (first, *others))
        # Either end of a true cell may complete a row, but then the other end is short of one.
        return None if any(inside) or (opens and closes) else (cells, end)

    def _is_row(self, cells: list[str]) -> bool:
        fits = len(cells) == self.width or len(cells) in self.ragged
        prose = not self.padded and all(cell.startswith(" ") for cell in cells[1:])
        return fits and not prose

    def _is_comment(self, cells: list[str]) -> bool:
        if len(cells) == 1:
            return True
        if self.separator == " ":
            return not cells[0].strip("#%") or len(cells) != self.width
        return bool(re.match(r" *[#%]+ ", cells[0])) and not self._is_row(cells)


def comment_note(lines: list[int]) -> list[str]:
    return [_COMMENT.format(_some_lines(lines))] if lines else []


def _some_lines(numbers: list[int]) -> str:
    more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    return f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:5]))}{more}"


def _is_padded(cells: list[str]) -> bool:
    return any(cell.startswith(" ") for cell in cells[1:])


def _cells(
    text: str, start: int, separator: str, most: int = _WIDEST
) -> tuple[list[str], int, bool]:
    """The row that begins at `start`, where it ends, and whether it has an unclosed quotation."""
    cells, stray = [], False
    for match in _cell_pattern(separator).finditer(text, start):
        quoted, plain, following = match.groups()
        cells.append(plain if quoted is None else quoted.replace('""', '"'))
        stray = stray or (quoted is None and plain.lstrip().startswith('"'))
        if following in ("", "\n") or len(cells) > most:
            break
    return cells, match.start(3), stray


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    """A quotation counts only if it is the whole cell. The csv module would read on for ever."""
    if separator == " ":
        return re.compile(r'(?:"([^"]*(?:""[^"]*)*)"|(\S*))(\s+|\Z)')
    mark = re.escape(separator)
    return re.compile(rf'(?: *"([^"]*(?:""[^"]*)*)" *|([^{mark}\n]*))({mark}|\n|\Z)')
