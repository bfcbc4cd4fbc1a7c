"""The table of nodes that goes with a graph."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gatviz.core.errors import GatvizError
from gatviz.core.wording import listed
from gatviz.data.dataset import Skipped, find_column
from gatviz.data.readers.graph_tables.edge_header import words_over_numbers
from gatviz.data.readers.graph_tables.edge_words import (
    heads_nodes,
    is_heading,
    kind_of,
    named_pairs,
    words,
)
from gatviz.data.readers.graph_tables.node_ids import fullness, is_whole, node_id
from gatviz.data.readers.graphs.raw_graph import RawGraph
from gatviz.data.readers.options import Preview, Question, ReadOptions
from gatviz.data.readers.tables.numbers import looks_numeric
from gatviz.data.readers.tables.table import SAMPLE, Row, Table, column_names, find_name

_ID = re.compile(r"(node |vertex )?id( id)?|node|vertex")


class NodeTable:
    """A table's rows, and how many of a graph's nodes each of its columns names."""

    def __init__(self, graph: RawGraph, table: Table, chosen: str | None = None) -> None:
        self.table = table
        self.nodes = {node_id(name): name for name in graph.index}
        self.exact = graph.index
        ends = (each.roles.get(end, "") for each in graph.previews for end in ("source", "target"))
        self.end_words = set(words(" ".join(ends)))
        rows = list(table)
        self.width = max(len(row.cells) for row in rows)
        self.top = 0 if table.header else self._below_title(rows[:SAMPLE])
        first, rest = rows[self.top], rows[self.top + 1 :]
        said = table.header or _header_by_choice(first, self.width, chosen)
        has_header = self._is_header(first, rest[:SAMPLE]) if said is None else said
        self.header = first if has_header else None
        self.rows = rest if self.header else [first, *rest]
        self.names = column_names(self.header, self.width)
        # A few rows that are too long hold an unquoted separator. Many have a column with no name.
        long = sum(len(row.cells) > len(first.cells) for row in rest)
        self.ragged = table.unit == "line" and 2 * long < len(rest)
        self.kinds = [kind_of(self.heading(k)) for k in range(self.width)]
        values: list[set[str]] = [set() for _ in range(self.width)]
        for row in self.rows:
            for column, cell in zip(values, row.cells, strict=False):
                column.add(cell)
        self.hits = [
            len({self.node(cell, k) for cell in column} - {""}) for k, column in enumerate(values)
        ]

    def heading(self, column: int) -> str:
        return self.header.cell(column) if self.header else ""

    def node(self, cell: str, column: int) -> str:
        """The graph's name for a cell, or nothing. Under `movieId`, 1 may be `movie 1`."""
        if cell in self.exact:
            return cell
        plain = node_id(cell)
        return self.nodes.get(plain) or self.nodes.get(f"{self.kinds[column]} {plain}", "")

    def preview(self, **roles: int | None) -> Preview:
        shown = self.table.preview("nodes", self.header, self.top + bool(self.header), {})
        named = {role: self.names[k] for role, k in roles.items() if k is not None}
        return replace(shown, roles=named)

    def _names_node(self, row: Row) -> bool:
        return any(node_id(cell) in self.nodes for cell in row.cells)

    def _below_title(self, head: list[Row]) -> int:
        for index, row in enumerate(head):
            filled = sum(map(bool, row.cells))
            wide = filled >= min(self.width, 2) and 2 * len(row.cells) > self.width
            unnamed_index = filled == 1 and len(row.cells) == self.width == 2
            if self._names_node(row) or unnamed_index or (wide and self.width > 1):
                return index
            if filled == self.width == 1 and any(
                map(self._names_node, head[index + 1 : index + 2])
            ):
                return index
        return 0

    def _is_header(self, first: Row, rest: list[Row]) -> bool:
        filled = [cell for cell in first.cells if cell]
        numbered = filled == [str(k) for k in range(len(filled))] and len(filled) > 1
        if words_over_numbers(first, rest) or (numbered and not first.cells[0]):
            return True
        if self._names_node(first):
            return all(map(is_heading, filled))
        recurs = any(cell and cell == r.cell(k) for k, cell in enumerate(first.cells) for r in rest)
        if any(map(is_heading, filled)) or numbered:
            return True
        return not recurs and not any(map(looks_numeric, filled))


def _header_by_choice(first: Row, width: int, chosen: str | None) -> bool | None:
    """Naming the id column by its first cell says that it is a header; by `column 1`, it is not."""
    if not chosen:
        return None
    if find_name(first.cells, chosen) is not None:
        return True
    column = find_name(column_names(None, width), chosen)
    return False if column is not None and first.cell(column) else None


def names_nodes(graph: RawGraph, table: Table) -> bool:
    """Whether a sheet lists the graph's nodes, one in each row."""
    if any(named_pairs(row.cells, marks=False) for row in table.head[:5]):
        return False
    found = NodeTable(graph, table)
    numbers = all(map(is_whole, found.nodes))
    return any(
        2 * hits > max(len(graph.index), len(found.rows) / 2)
        and len({row.cell(k) for row in found.rows}) >= 0.9 * len(found.rows)
        and (not numbers or heads_nodes(found.heading(k)))
        for k, hits in enumerate(found.hits)
    )


def add_node_table(graph: RawGraph, table: Table, options: ReadOptions) -> None:
    found = NodeTable(graph, table, options.columns.get("id"))
    column = _id_column(found, options.columns.get("id"))
    name = _name_column(found, options)
    if "name" in options.columns:
        graph.name_column = "" if name in (None, column) else found.names[name or 0]
    graph.previews.append(found.preview(id=column, name=name))
    graph.notes += table.title_note(found.top) + table.notes()
    if not _is_id(found.heading(column)) and not options.columns.get("id"):
        graph.notes.append(f"The node table was joined on {found.names[column]!r}.")
    seen: set[str] = set()
    before = len(graph.index)
    others = [(k, name) for k, name in enumerate(found.names) if k != column]
    for row in found.rows:
        cell = row.cell(column)
        node = found.node(cell, column) or node_id(cell)
        if cause := _fault(found, row, node, seen):
            graph.skipped.append(Skipped(f"{table.place(row)} of the node table", cause, node))
            continue
        seen.add(node)
        graph.add_node(node, {name: row.cell(k) for k, name in others})
    if absent := len(graph.index) - len(seen):
        graph.notes.append(f"{absent:,} node(s) of the edge list are not in the node table.")
    if isolated := len(graph.index) - before:
        graph.notes.append(f"{isolated:,} node(s) of the node table have no edges.")


def _fault(found: NodeTable, row: Row, node: str, seen: set[str]) -> str:
    if not node:
        return "it names no node"
    if header := found.header:
        if row.cells == header.cells:
            return "it repeats the header"
        if len(row.cells) > len(header.cells) and found.ragged:
            return "it has more cells than the header"
    return f"it repeats the node {node!r}" if node in seen else ""


def _is_id(heading: str) -> bool:
    return bool(_ID.fullmatch(" ".join(words(heading))))


def _id_column(found: NodeTable, chosen: str | None) -> int:
    if chosen:
        column = found.names.index(find_column(found.names, chosen))
        if not found.hits[column]:
            raise GatvizError(
                f"The column {found.names[column]!r} of the node table holds none of the names "
                "that the edge list uses. Choose another."
            )
        return column
    best = max(found.hits)
    if not best:
        raise GatvizError("No column of the node table holds the names that the edge list uses.")
    fitting = [k for k, hits in enumerate(found.hits) if hits > 0.7 * best]
    ids = [k for k in range(found.width) if _is_id(found.heading(k))]
    headed = [k for k in fitting if heads_nodes(found.heading(k))]
    # Numbers meet by chance, so they do not overrule a column headed as the id.
    if ids and all(map(is_whole, found.nodes)) and not headed:
        fitting = [*ids, *fitting]
    else:
        fitting = [k for k in ids if 2 * found.hits[k] > best] or headed or fitting
    names = listed([found.names[k] for k in fitting])
    if _differ(found.rows, fitting):
        problem = (
            f"Each of the columns {names} of the node table could hold the ids that the edge list "
            "uses."
        )
    elif all(_matches_by_chance(found, k) for k in fitting):
        problem = (
            f"The node table needs a column of the ids that the edge list uses. Only {names} has "
            "such numbers, and they may match by chance."
        )
    else:
        return fitting[0]
    raise Question(problem, "columns", found.preview(), roles=("id",))


def _matches_by_chance(found: NodeTable, column: int) -> bool:
    """Where nodes are numbered in a run, so are ranks, and ages fall within it."""
    heading = found.heading(column)
    if _is_id(heading) or fullness(found.nodes) < 0.5:
        return False
    cells = [row.cell(column) for row in found.rows if row.cell(column)]
    repeats = len(cells) - len(set(cells))
    about_nodes = not heading or heads_nodes(heading) or found.end_words & set(words(heading))
    return repeats > max(len(cells) / 10, 1) or not about_nodes


def _differ(rows: list[Row], columns: Sequence[int]) -> bool:
    return len(columns) > 1 and any(
        len({node_id(row.cell(k)) for k in columns}) > 1 for row in rows
    )


def _name_column(found: NodeTable, options: ReadOptions) -> int | None:
    if (chosen := options.columns.get("name")) is not None:
        return found.names.index(find_column(found.names, chosen)) if chosen else None
    return next((k for k, name in enumerate(found.names) if name.lower() == "name"), None)
