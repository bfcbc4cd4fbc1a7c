"""Whether a table is an adjacency matrix, and which of its sides have names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

from gatviz.data.readers.graph_tables.edge_header import Body
from gatviz.data.readers.graph_tables.edge_words import named_pairs
from gatviz.data.readers.graph_tables.node_ids import counts_up, is_whole, node_id
from gatviz.data.readers.graphs.raw_graph import Fit
from gatviz.data.readers.tables.numbers import is_missing, looks_numeric
from gatviz.data.readers.tables.table import Row, Table

_MARKS = {"true": "1", "x": "1", "yes": "1", "false": "0", "no": "0", ".": "0", "inf": "0"}
_ZERO = re.compile(r"[-+−]?[0.,]+([eE][-+]?\d+)?%?")
TOTAL = re.compile(r"(grand |row |column )?(totals?|sum):?", re.I)
_BLOCK = 100  # the side of the corner that is looked at


@lru_cache(4096)
def entry(cell: str) -> str | None:
    """A cell's weight: `0` for no edge, empty if it is blank, and None if it is no number."""
    if is_missing(cell):
        return ""
    if looks_numeric(cell):
        return "0" if _ZERO.fullmatch(node_id(cell)) else node_id(cell)
    return _MARKS.get(cell.lower())


@dataclass(frozen=True)
class Matrix:
    body: Body
    margin: int  # empty columns on the left
    named_rows: bool

    @property
    def first_column(self) -> int:
        return self.margin + self.named_rows

    @cached_property
    def head(self) -> list[Row]:
        return self.body.table.head[self.body.top + self.body.has_header :]

    @cached_property
    def column_names(self) -> list[str]:
        cells = self.body.header.cells if self.body.header else []
        start = self.margin if self.lacks_corner else self.first_column
        return [node_id(cell) for cell in cells[start:]]

    @cached_property
    def has_totals(self) -> bool:
        return any(map(TOTAL.fullmatch, self.column_names[-1:]))

    @cached_property
    def lacks_corner(self) -> bool:
        """As R writes it."""
        header = self.body.header
        return bool(header and self.head and all(r.width == header.width + 1 for r in self.head))

    @cached_property
    def width(self) -> int:
        widest = max((len(row.cells) for row in self.head), default=0) - self.first_column
        # Blanks at the ends of rows count if they make the table square.
        square = {row.width - self.first_column for row in self.head} == {len(self.head)}
        padded = square and any(not all(row.cells[self.margin :]) for row in self.head)
        return len(self.column_names) or (len(self.head) if padded else widest)

    @cached_property
    def row_names(self) -> list[str]:
        """The first cell of each row, as far as is needed to tell whether the table is square."""
        rows = islice(self.body, max(self.width + 2, _BLOCK))
        return [node_id(row.cell(self.margin)) for row in rows]

    @cached_property
    def block(self) -> list[list[str | None]]:
        columns = range(self.first_column, self.first_column + min(self.width, _BLOCK))
        return [[entry(row.cell(k)) for k in columns] for row in self.head[:_BLOCK]]

    @cached_property
    def text_columns(self) -> list[str]:
        """The headings of its columns of words, if there are several and one names the others."""
        rows, names = self.head[:_BLOCK], set(self.column_names[:_BLOCK])
        columns = {
            self.body.names[k]: {node_id(row.cell(k)) for row in rows}
            for k in range(self.margin, len(self.body.names) if self.body.header else 0)
        }
        side = max(len(names), len(rows), 4)
        naming = [name for name, cells in columns.items() if 2 * len(cells & names) > side]
        worded = [n for n, cells in columns.items() if {*map(entry, cells)} - {""} == {None}]
        found = [name for name in columns if name in naming[:1] or name in worded]
        numbers = sum(any(map(entry, columns[name])) for name in columns if name not in found)
        return found if naming and 1 < len(found) <= numbers else []

    @property
    def sides_match(self) -> bool:
        """Whether the rows and the columns name the same nodes."""
        rows, columns = set(map(gist, self.row_names)), set(map(gist, self.column_names))
        if not self.named_rows or len(columns) < 2:
            return False
        if all(map(is_whole, columns)):
            return rows == columns
        return 2 * len(rows & columns) > max(min(len(rows), len(columns)), 2)


def gist(name: str) -> str:
    """R turns the column `1 a` into `X1.a`."""
    return re.sub(r"[\W_]", "", re.sub(r"^X(?=\d)", "", name)).casefold() or name


def find_matrix(table: Table, header: bool | None) -> Matrix:
    """The table's shape, if it were a matrix."""
    top = _below_title(table.head)
    rows = table.head[top:]
    margin = min(next(k for k, cell in enumerate(row.cells) if cell) for row in rows)
    first = rows[0].cells[margin:]
    if header is None:
        header = _has_words(first[1:]) or _numbers_columns(table, top, margin)
    column = [row.cell(margin) for row in rows[header:]]
    body = Body(table, top, header)
    named = Matrix(body, margin, True)
    headed = header and (not first[0] or (_has_words(first[:1]) and named.sides_match))
    named_rows = headed or _has_words(column) or (header and named.lacks_corner)
    return named if named_rows else Matrix(body, margin if header else _bare_margin(rows), False)


def _below_title(head: list[Row]) -> int:
    """The first row with a number in it, or the row of names above that."""
    for index, row in enumerate(head):
        filled = [cell for cell in row.cells if cell]
        numbers = sum(entry(cell) is not None for cell in filled)
        below = head[index + 1 : index + 21]
        spans = len(row.cells) + 1 >= max((len(other.cells) for other in below), default=0)
        names = len(filled) > 1 and spans
        if numbers and numbers >= len(filled) - 1:
            return index - _blank_named_rows(head, index)
        if names:
            return index
    return 0


def _blank_named_rows(head: list[Row], index: int) -> int:
    """How many rows above the first number have only a name, and are needed to make a square."""
    row = head[index]
    if entry(row.cell(0)) is not None or "0" in map(entry, row.cells):
        return 0
    missing = row.width - 1 - len(head[index:])
    above = head[index - missing : index] if 0 < missing <= index else []
    return len(above) if all(other.width == row.width for other in above) else 0


def _bare_margin(rows: list[Row]) -> int:
    """Empty columns are a margin, unless blanks stand for zeros."""
    starts = {next(k for k, cell in enumerate(row.cells) if cell) for row in rows}
    return min(starts) if len(starts) == 1 else 0


def _has_words(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    words = sum(entry(cell) is None for cell in filled)
    return bool(words) and (2 * words >= len(filled) or _distinct(cells))


def _distinct(cells: Sequence[str]) -> bool:
    return len(set(cells)) == len(cells) and all(cells)


def _numbers_columns(table: Table, top: int, margin: int) -> bool:
    """Whether a first row of numbers names the columns."""
    first = table.head[top].cells[margin:]
    if not _distinct(first[1:]) or not all(map(is_whole, first[1:])):
        return False
    body = Body(table, top, True)
    if not looks_numeric(first[0]):
        named = Matrix(body, margin, True)
        return named.sides_match or (not first[0] and counts_up(first[1:]))
    below = Matrix(body, margin, False)
    one_more_row = len(below.row_names) == len(first)
    # A row of a matrix has a zero, on the diagonal at least.
    unlike = one_more_row or (
        (counts_up(first) or "0" not in map(entry, first)) and _is_sparse(below)
    )
    return _distinct(first) and (unlike if len(first) > 4 else one_more_row and counts_up(first))


def matrix_fit(matrix: Matrix) -> Fit:
    if matrix.text_columns:
        return Fit.SURE
    cells = [cell for row in matrix.block for cell in row]
    if matrix.width < 2 or not any(cells) or 10 * cells.count(None) > len(cells):
        return Fit.NO
    header = matrix.body.header
    if matrix.sides_match and not all(map(is_whole, matrix.column_names)):
        return Fit.SURE
    if header and named_pairs(header.cells):
        return Fit.NO
    if matrix.named_rows and 2 * len(set(matrix.row_names)) <= len(matrix.row_names) + 1:
        return Fit.NO
    binary = set(cells) <= {"", "0", "1"}
    if len(matrix.row_names) == matrix.width or _is_triangle(matrix):
        return _square_fit(matrix, binary)
    if not (header and matrix.named_rows):
        return Fit.MAYBE if (binary or _is_sparse(matrix)) and matrix.width > 4 else Fit.NO
    return _rectangle_fit(matrix, binary)


def _is_sparse(matrix: Matrix) -> bool:
    cells = [cell for row in matrix.block for cell in row]
    return 3 * (cells.count("0") + cells.count("")) > len(cells)


def _is_triangle(matrix: Matrix) -> bool:
    """An upper triangle with a blank last row, or a lower one that is wider than the sample."""
    starts = [next((k for k, c in enumerate(row) if c), len(row)) for row in matrix.block]
    upper = len(matrix.row_names) == matrix.width - 1 and all(s > k for k, s in enumerate(starts))
    lengths = [len(row.cells) - matrix.first_column for row in matrix.head]
    return len(lengths) > 3 and (upper or lengths == list(range(1, len(lengths) + 1)))


def _square_fit(matrix: Matrix, binary: bool) -> Fit:
    block = [[cell or "0" for cell in row] for row in matrix.block]
    side = min(len(block), len(block[0]))
    hollow = all(block[k][k] == "0" for k in range(side))
    symmetric = all(block[i][j] == block[j][i] for i in range(side) for j in range(i))
    header, named_rows = matrix.body.has_header, matrix.named_rows
    if header and named_rows and not matrix.sides_match and not numbered_side(matrix):
        return _rectangle_fit(matrix, binary)
    if side < 3:
        return Fit.SURE if matrix.sides_match and (binary or symmetric) else Fit.NO
    if binary or (side > 3 and (hollow or symmetric or _is_sparse(matrix) or matrix.sides_match)):
        return Fit.SURE
    if hollow or symmetric:
        return Fit.SURE if (header or named_rows) and hollow and symmetric else Fit.MAYBE
    whole = all(is_whole(cell) for row in block for cell in row)
    unnamed = matrix.sides_match or not (header or named_rows)
    return Fit.MAYBE if unnamed and (whole or side > 4) else Fit.NO


def numbered_side(matrix: Matrix) -> bool:
    """Whether one side has only the numbers that pandas or R gives it."""
    columns = [name.removeprefix("V") for name in matrix.column_names]
    return counts_up(matrix.row_names) or counts_up(columns)


def _rectangle_fit(matrix: Matrix, binary: bool) -> Fit:
    """Different names on the two sides: two kinds of node, or a table of measurements."""
    corner = matrix.body.heading(matrix.margin)
    if matrix.sides_match:
        return Fit.SURE
    if not (binary or _is_sparse(matrix)) or (matrix.width < 3 and (corner or not binary)):
        return Fit.NO
    numbered = counts_up(matrix.row_names) and not binary
    if not corner or re.search(r"[/\\]", corner) or corner in matrix.column_names:
        return Fit.MAYBE if numbered else Fit.SURE
    return Fit.MAYBE if _distinct(matrix.row_names) else Fit.NO
