"""Edge lists, and the node tables that go with them."""

import re
from itertools import islice, takewhile
from typing import NamedTuple

from gatviz.data.dataset import Skipped
from gatviz.data.readers.numbers import looks_numeric
from gatviz.data.readers.raw_graph import RawGraph
from gatviz.data.readers.tables import Row, Table, column_names
from gatviz.data.reading import ReadOptions
from gatviz.errors import GatvizError

_ENDS = (
    ("source|src|from|sender|origin|start|citing|parent",
     "target|dst|dest|destination|to|receiver|end|cited|child"),
    ("u", "v"),
)  # fmt: skip
_WEIGHT = "weights?|value|strength|count|score|w"
_NODE_IDS = ("id|node[ _]?id", "node|vertex", "name|label")


class Columns(NamedTuple):
    source: int
    target: int
    header: Row | None
    start: int  # the rows above the first edge


def named_ends(table: Table) -> Columns | None:
    for index, row in enumerate(table.head):
        for patterns in _ENDS:
            source, target = (_column(row, f"({name})([ _]?node)?([ _]?id)?") for name in patterns)
            # "u" and "v" may well be nodes, unless they open the file.
            if source is not None and target is not None and (index == 0 or patterns[0] != "u"):
                return Columns(source, target, row, index + 1)
    return None


def guessed_ends(table: Table) -> Columns | None:
    """The first two columns, if some name in them occurs twice, as names in a graph do."""
    start = next((k for k, row in enumerate(table.head) if sum(map(bool, row.cells)) > 1), None)
    if start is None:
        return None
    first, *rest = table.head[start:]
    # An empty first cell is pandas' row index, or an empty column.
    source = next(k for k, cell in enumerate(first.cells) if cell)
    ends = [
        cell for row in islice(table, start + 1, None) for cell in row.cells[source : source + 2]
    ]
    pair, later = first.cells[source : source + 2], set(ends)
    known = bool(later.intersection(pair))
    if len(later) == len(ends) and not known and not all(map(looks_numeric, pair)):
        return None
    if not known and _is_header(first, rest, source, table):
        return Columns(source, source + 1, first, start + 1)
    return Columns(source, source + 1, None, start)


def read_edges(table: Table, columns: Columns) -> RawGraph:
    header = columns.header
    graph = RawGraph(notes=table.title_note(columns.start - bool(header)))
    weight, kind = _weight_column(table, columns), _column(header, "type") if header else None
    if header:
        used = (columns.source, columns.target, weight, kind)
        if unused := [repr(name) for k, name in enumerate(header.cells) if name and k not in used]:
            graph.notes.append(f"These columns of the edge list are not used: {', '.join(unused)}.")
    kinds = []
    for row in islice(table, columns.start, None):
        source, target = row.cell(columns.source), row.cell(columns.target)
        if not (source and target):
            graph.skipped.append(Skipped(table.place(row), "it lacks a source or a target"))
        elif header and len(row.cells) > len(header.cells) and table.unit == "line":
            graph.skipped.append(Skipped(table.place(row), "it has more cells than the header"))
        else:
            graph.add_edge(source, target, row.cell(weight))
            kinds.append(row.cell(kind).lower())
    _apply_kinds(graph, kinds)
    return graph


def add_node_table(graph: RawGraph, table: Table, options: ReadOptions) -> None:
    """The id column is the one that names the most of the graph's nodes."""
    rows = list(table)
    width = max(len(row.cells) for row in rows)
    hits = [len({row.cell(k) for row in rows} & graph.index.keys()) for k in range(width)]
    if not max(hits):
        raise GatvizError("No column of the node table holds the names that the edge list uses.")
    top = next(k for k, row in enumerate(rows) if sum(map(bool, row.cells)) >= min(width, 2))
    header: Row | None = rows[top]
    named = (_column(rows[top], pattern) for pattern in _NODE_IDS)
    column = next((k for k in named if k is not None and hits[k] == max(hits)), None)
    if column is None:
        # pandas' row index can look like ids by chance, so a column with a name goes first.
        column = max(range(width), key=lambda k: (hits[k], bool(rows[top].cell(k))))
    if rows[top].cell(column) in graph.index:
        header = None
    graph.notes += table.title_note(top)
    names, seen, before = column_names(header, width), set(), len(graph.index)
    for row in rows[top + bool(header) :]:
        node = row.cell(column)
        if not node or node in seen:
            cause = f"it repeats the node {node!r}" if node else "it names no node"
            graph.skipped.append(Skipped(f"{table.place(row)} of the node table", cause))
            continue
        seen.add(node)
        graph.add_node(node, {names[k]: row.cell(k) for k in range(width) if k != column})
    if absent := len(graph.index) - len(seen):
        graph.notes.append(f"{absent:,} node(s) of the edge list are not in the node table.")
    if isolated := len(graph.index) - before:
        graph.notes.append(f"{isolated:,} node(s) of the node table have no edges.")


def _column(row: Row, pattern: str) -> int | None:
    return next((k for k, cell in enumerate(row.cells) if re.fullmatch(pattern, cell, re.I)), None)


def _is_header(first: Row, rest: list[Row], source: int, table: Table) -> bool:
    """For a first row whose names occur nowhere else."""
    pair = first.cells[source : source + 2]
    if all(map(looks_numeric, pair)):
        return False
    words_over_numbers = any(
        cell and not looks_numeric(cell) and all(looks_numeric(row.cell(k)) for row in rest)
        for k, cell in enumerate(first.cells)
    )
    stem = "".join(a for a, _ in takewhile(lambda two: two[0] == two[1], zip(*pair, strict=False)))
    numbered = tuple(name[len(stem) :].lower() for name in pair) in (("1", "2"), ("a", "b"))
    like_the_data = any(row.cell(source).startswith(stem) for row in rest)
    if words_over_numbers or (numbered and not like_the_data):
        return True
    if any(map(looks_numeric, first.cells[source + 2 :])) or (stem and like_the_data):
        return False
    raise GatvizError(
        f"{table.place(first).capitalize()} ({pair[0]!r}, {pair[1]!r}) could be a header or an "
        "edge. Head the two columns source and target."
    )


def _weight_column(table: Table, columns: Columns) -> int | None:
    if columns.header and (named := _column(columns.header, _WEIGHT)) is not None:
        return named
    after, rows = max(columns.source, columns.target) + 1, table.head[columns.start :]
    only_other = max(len(row.cells) for row in table.head) == after + 1
    return after if only_other and any(looks_numeric(row.cell(after)) for row in rows) else None


def _apply_kinds(graph: RawGraph, kinds: list[str]) -> None:
    """Gephi's Type column. In a mixed graph, an undirected edge goes both ways."""
    graph.directed = "directed" in kinds
    for edge, kind in enumerate(kinds if graph.directed else ()):
        if kind == "undirected":
            graph.sources.append(graph.targets[edge])
            graph.targets.append(graph.sources[edge])
            graph.weights.append(graph.weights[edge])
