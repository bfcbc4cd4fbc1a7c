"""Where the rows of an edge list start, and whether the first of them is a header."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from gatviz.core.wording import listed
from gatviz.data.readers.graph_tables.edge_words import is_heading, named_pairs
from gatviz.data.readers.graph_tables.node_ids import is_whole, node_id
from gatviz.data.readers.options import Preview, Question
from gatviz.data.readers.tables.numbers import is_missing, looks_numeric
from gatviz.data.readers.tables.table import Row, Table, column_names

_SAMPLE_CELLS = 200_000
_MOST_TITLE_ROWS = 30
_LEAST_TELLING_ROWS = 20
_PREVIEW_COLUMNS = 50


@dataclass(frozen=True)
class Body:
    """A table below its title. Iterate for the rows below its header."""

    table: Table
    top: int  # the rows of the title
    has_header: bool

    def __iter__(self) -> Iterator[Row]:
        return islice(self.table, self.top + self.has_header, None)

    @property
    def header(self) -> Row | None:
        return self.table.head[self.top] if self.has_header else None

    def heading(self, column: int) -> str:
        return self.header.cell(column) if self.header else ""

    @cached_property
    def sample(self) -> list[Row]:
        width = max(len(row.cells) for row in self.table.head)
        return list(islice(self, max(_SAMPLE_CELLS // width, 10)))

    @cached_property
    def names(self) -> list[str]:
        rows = [self.header] if self.header else self.table.head[self.top :]
        return column_names(self.header, max(len(row.cells) for row in rows))

    def preview(self, layout: str, **roles: int | None) -> Preview:
        full = self.table.preview("edges", self.header, self.top + self.has_header, {})
        width = len(self.names) if layout == "edges" else min(len(self.names), _PREVIEW_COLUMNS)
        return replace(
            full,
            columns=tuple(self.names[:width]),
            rows=tuple((*row, *[""] * width)[:width] for row in full.rows),
            roles={role: self.names[k] for role, k in roles.items() if k is not None},
            layout=layout,
        )


def find_body(table: Table, header: bool | None) -> tuple[Body, bool]:
    """The body, and whether it is settled that its first row is, or is not, a header."""
    named = _named_header(table.head)
    top = _below_title(table) if named is None else named
    if header is None:
        header = named is not None or _is_header(Body(table, top, True))
    return Body(table, top, bool(header)), header is not None


def header_question(body: Body, layout: str = "edges") -> Question:
    first = body.table.head[body.top]
    return Question(
        f"{body.table.place(first).capitalize()} ({listed(first.cells, 3)}) could be a header or "
        "part of the graph.",
        "header",
        body.preview(layout),
        answers={True: "It names the columns", False: "It is part of the graph"},
    )


def first_edge_note(body: Body) -> list[str]:
    first = body.table.head[body.top]
    numbered = first.cells == [str(k) for k in range(len(first.cells))]
    if body.has_header or not numbered or body.table.separator == " ":
        return []
    place = body.table.place(first).capitalize()
    return [f"{place} ({listed(first.cells, 3)}) was read as an edge, and not as pandas' header."]


def words_over_numbers(first: Row, rest: Sequence[Row]) -> bool:
    """Whether a column of numbers or dates opens with a word."""
    for k, cell in enumerate(first.cells):
        if not is_missing(cell) and not _is_figures(cell) and "{" not in cell:
            below = [row.cell(k) for row in rest if not is_missing(row.cell(k))]
            if below and all(map(_is_figures, below)):
                return True
    return False


def _is_figures(cell: str) -> bool:
    return looks_numeric(cell) or bool(re.fullmatch(r"\d[-\d/.:T +Z]+", cell))


def _named_header(head: list[Row]) -> int | None:
    """A row such as `source, target`, unless edges come before it: "from" can be a node."""
    for index, row in enumerate(head[:_MOST_TITLE_ROWS]):
        for pair in named_pairs(row.cells, marks=False)[:1]:
            ends = {row.cell(k) for k in pair}
            others = [other for other in head[index + 1 :] if other.cells != row.cells]
            below = {other.cell(k) for other in others for k in pair} - {""}
            above = {other.cell(k) for other in head[:index] for k in pair}
            letters = ends == {"u", "v"} and ends & below
            if not above & below and not letters:
                return index
    return None


def _below_title(table: Table) -> int:
    """The first row that is as wide as later ones, or is mostly made of what they hold."""
    head = table.head
    for index, row in enumerate(head[:_MOST_TITLE_ROWS]):
        filled, later = [cell for cell in row.cells if cell], head[index + 1 :]
        fuller = later and sum(map(bool, later[0].cells)) > len(filled)
        if fuller and not any(map(_is_figures, filled)) and words_over_numbers(later[0], later[1:]):
            continue  # It groups the columns of the header below it.
        cells = {cell for other in later for cell in other.cells}
        as_wide = not later or any(len(other.cells) == len(row.cells) for other in later)
        # Blanks can cut a sentence into as many words as there are columns.
        if table.separator == " " and later and later[0].number > row.number + 1:
            as_wide = as_wide and 2 * sum(map(is_heading, filled)) >= len(filled)
        alike = 2 * sum(cell in cells or looks_numeric(cell) for cell in filled) >= len(filled)
        if alike or (len(filled) > 1 and (as_wide or all(map(is_heading, filled)))):
            return index
    return 0


def _is_header(body: Body) -> bool | None:
    first, rest = body.table.head[body.top], body.table.head[body.top + 1 :]
    filled = [node_id(cell) for cell in first.cells if cell]
    later = {node_id(cell) for row in body.sample for cell in set(row.cells)}
    if filled == [str(k) for k in range(len(filled))] and rest:
        return _is_pandas_header(body, first, rest, later)
    if words_over_numbers(first, rest):
        return None if any(is_whole(cell) and cell in later for cell in filled) else True
    if _states_sizes(body, first):
        return None
    if any(map(_is_figures, filled)) or later.intersection(filled):
        return False
    shapes = {_shape(cell) for row in rest for cell in row.cells}
    if all(_shape(cell) in shapes and re.search(r"\d", cell) for cell in filled):
        return False
    if named_pairs(first.cells) or 2 * sum(map(is_heading, filled)) >= len(filled):
        return True
    stem = os.path.commonprefix(filled[:2])  # noqa: RUF071
    if stem and any(cell.startswith(stem) for cell in later):
        return False
    marked = [cell.removeprefix(stem).lower() for cell in filled[:2]] in (["1", "2"], ["a", "b"])
    coded = bool(later) and all(re.search(r"\d", cell) for cell in later if cell)
    return True if (stem and marked) or (coded and not re.search(r"\d", "".join(filled))) else None


def _states_sizes(body: Body, first: Row) -> bool:
    """Whether a first row of two numbers could count the nodes and the edges below it."""
    if len(first.cells) != 2 or not all(re.fullmatch("[0-9]{1,7}", cell) for cell in first.cells):
        return False
    nodes, edges = map(int, first.cells)
    seen = {cell for row in body.sample for cell in row.cells[:2]}
    if edges < max(len(body.sample), 3) or nodes < len(seen):
        return False
    return sum(1 for _ in islice(body, edges + 1)) == edges


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _is_pandas_header(body: Body, first: Row, rest: list[Row], later: set[str]) -> bool | None:
    """For a first row of `0, 1`, which is also the commonest first edge."""
    if not first.cells[0] and all(row.cell(0) for row in rest):
        return True
    for k, cell in enumerate(first.cells):
        if cell.isdecimal() and not any(row.cell(k).isdecimal() or not row.cell(k) for row in rest):
            return True
    if not later & {"0", "1"}:
        return None if "2" in later and all(map(is_whole, later - {""})) else True
    edges = [(node_id(row.cell(0)), node_id(row.cell(1))) for row in body.sample]
    if body.table.separator == " " or len(edges) < _LEAST_TELLING_ROWS:
        return False
    if ("0", "1") in edges:
        return len(set(edges)) == len(edges)
    # As an edge, it would open a path, or lead on to the other edges of node 0 or 1.
    if edges[:2] == [("1", "2"), ("2", "3")] or edges[0] in (("1", "0"), ("2", "1")):
        return False
    leads_on = {"0", "1"}.intersection(edges[0]) and any("0" in edge for edge in edges)
    return False if leads_on else None
