"""Tables whose rows are lists of nodes: adjacency lists, and the two rows of an `edge_index`."""

import re
from itertools import islice, zip_longest

from gatviz.core.errors import GatvizError
from gatviz.data.dataset import Skipped
from gatviz.data.readers.graph_tables.edge_header import Body
from gatviz.data.readers.graph_tables.edge_list import add_edges
from gatviz.data.readers.graph_tables.edge_words import named_pairs
from gatviz.data.readers.graph_tables.node_ids import counts_up, is_whole, node_id
from gatviz.data.readers.graphs.raw_graph import Fit, RawGraph
from gatviz.data.readers.tables.numbers import looks_numeric
from gatviz.data.readers.tables.table import Table

_NEIGHBOURS = re.compile(r"neighbou?rs|adjacent|adjacency.*|friends|successors", re.I)


def neighbours_fit(body: Body) -> Fit:
    """Rows of different lengths, whose later cells are nodes like the first two."""
    if body.header:
        listing = len(body.names) == 2 and _NEIGHBOURS.fullmatch(body.names[1])
        return Fit.SURE if listing and any(len(r.cells) > 2 for r in body.sample) else _packed(body)
    rows = [[node_id(cell.rstrip(":")) for cell in row.cells] for row in body.sample]
    lengths = {len(row) for row in rows}
    later = [cell for row in rows for cell in row[2:]]
    if any("" in row[1:] for row in rows if row[1:2] != [""]):
        return Fit.NO
    if len(lengths) < 2 or not later or any(cell.startswith("{") for cell in later):
        return Fit.NO
    if any(looks_numeric(cell) and not is_whole(cell) for cell in later):
        return Fit.NO
    if len(lengths - {1}) == 1:  # Lone cells may be stray lines among triples.
        others = {*later, *(row[0] for row in rows)}
        return Fit(any(row[1] in others for row in rows if len(row) > 1))
    nodes = {cell for row in rows for cell in row[:2]}
    known = 2 * sum(cell in nodes for cell in later) >= len(later)
    one_row_each = len({row[0] for row in rows}) == len(rows)
    numbers = all(map(is_whole, later))
    if not one_row_each:
        return Fit.MAYBE if (known and not numbers) or len(lengths) > 3 else Fit.NO
    # A third number can be a weight that some edges lack.
    if (known and not numbers) or (len(lengths) > 2 and max(lengths) > 3 and (known or numbers)):
        return Fit.SURE
    return Fit.MAYBE if known or len(lengths) > 2 else Fit.NO


def _packed(body: Body) -> Fit:
    """A column headed as neighbours, with a list in each cell."""
    listing = len(body.names) == 2 and _NEIGHBOURS.fullmatch(body.names[1])
    packed = listing and any(len(_unpack(row.cell(1))) > 1 for row in body.sample)
    return Fit.SURE if packed else Fit.NO


def _unpack(cell: str) -> list[str]:
    parts = re.split(r"[,;|]" if re.search(r"[^\d ]", cell) else " ", cell.strip("[]"))
    return [name for part in parts if (name := part.strip(" '\""))]


def read_neighbours(body: Body) -> RawGraph:
    graph = RawGraph(notes=body.table.title_note(body.top), previews=[body.preview("neighbours")])
    graph.notes.append("Each row was read as a node and its neighbours.")
    packed = body.header is not None and all(len(row.cells) <= 2 for row in body.sample)
    for row in body:
        node, *others = _unpack_row(row.cells) if packed else row.cells
        if not (node := node_id(node.removesuffix(":"))):
            graph.skipped.append(Skipped(body.table.place(row), "it names no node"))
            continue
        graph.add_node(node)
        for other in others:
            if other not in ("", ":"):
                graph.add_edge(node, node_id(other))
    return graph


def _unpack_row(cells: list[str]) -> list[str]:
    return [cells[0], *(name for cell in cells[1:] for name in _unpack(cell))]


def edge_index_fit(table: Table, header: bool | None) -> Fit:
    body, rows = _index_rows(table, header)
    rows = [list(map(node_id, row)) for row in rows]
    if len(rows) != 2 or len(rows[0]) != len(rows[1]) or len(rows[0]) < 3:
        return Fit.NO
    if named_pairs([row.cell(0) for row in body.sample], marks=False):
        return Fit.SURE
    if all(is_whole(cell) for row in rows for cell in row):
        # Two edges with a weight and a time are as wide as four edges.
        return Fit.SURE if len(rows[0]) > 4 and set(rows[0]) & set(rows[1]) else Fit.MAYBE
    names = not any(looks_numeric(cell) for row in rows for cell in row)
    return Fit.MAYBE if names and len(rows[0]) > 3 and set(rows[0]) & set(rows[1]) else Fit.NO


def read_edge_index(table: Table, header: bool | None) -> RawGraph:
    body, rows = _index_rows(table, header)
    if len(rows) not in (2, 3):
        raise GatvizError(
            "With an edge in each column, a table needs two rows (sources and targets), and may "
            "have a third of weights. Choose another layout."
        )
    graph = RawGraph(notes=table.title_note(body.top), previews=[body.preview("edge_index")])
    graph.notes.append("Each column was read as an edge, as in PyG's edge_index.")
    edges = list(zip_longest(*rows, *[[]] * (3 - len(rows)), fillvalue=""))
    for number, (source, target, _) in enumerate(edges, 1):
        if bool(source) != bool(target):
            cause = "it lacks a source or a target"
            graph.skipped.append(Skipped(f"edge {number}", cause, source or target))
    whole = [edge for edge in edges if edge[0] and edge[1]]
    add_edges(graph, *([edge[k] for edge in whole] for k in range(3)))
    return graph


def _index_rows(table: Table, header: bool | None) -> tuple[Body, list[list[str]]]:
    """The first rows, without a title, pandas' numbering, or labels such as `source`."""
    widest = max(len(row.cells) for row in table.head)
    top = next(k for k, row in enumerate(table.head) if 2 * len(row.cells) > widest)
    first = table.head[top].cells
    if header is None:
        header = len(table.head) - top == 3 and counts_up(first if first[0] else first[1:])
    body = Body(table, top, header)
    rows = [row.cells for row in islice(table.head, top + header, top + header + 4)]
    labels = [row[0] for row in rows]
    labelled = (header and not first[0]) or not any(labels) or named_pairs(labels, marks=False)
    return body, [row[bool(labelled) :] for row in rows]
