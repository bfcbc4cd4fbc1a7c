"""A graph in a table: telling its layout, and reading it."""

from gatviz.core.errors import GatvizError, look_up
from gatviz.data.readers.graph_tables.edge_ends import named_ends, values_suggest_edges
from gatviz.data.readers.graph_tables.edge_header import Body, find_body, header_question
from gatviz.data.readers.graph_tables.edge_list import read_edge_list
from gatviz.data.readers.graph_tables.exports import with_ends_from_names, without_row_names
from gatviz.data.readers.graph_tables.matrices import read_matrix
from gatviz.data.readers.graph_tables.matrix_shape import find_matrix, matrix_fit
from gatviz.data.readers.graph_tables.neighbour_lists import (
    edge_index_fit,
    neighbours_fit,
    read_edge_index,
    read_neighbours,
)
from gatviz.data.readers.graph_tables.node_table import add_node_table, names_nodes
from gatviz.data.readers.graphs.raw_graph import Fit, RawGraph
from gatviz.data.readers.options import LAYOUTS, Question, ReadOptions
from gatviz.data.readers.tables.table import Table

__all__ = ["add_node_table", "edge_evidence", "names_nodes", "read_edges"]

_DOUBTS = {
    "matrix": "The table could be an adjacency matrix, or have an edge in each row.",
    "edge_index": "It is not clear which way the table runs.",
    "neighbours": "The rows have different lengths, so they could be edges or lists of neighbours.",
}


def edge_evidence(table: Table) -> int:
    """2 if a header or a matrix's shape says that it is a graph, 1 if only values do, or else 0."""
    body, _ = find_body(with_ends_from_names(table), table.header)
    if named_ends(body):
        return 2
    matrix = find_matrix(table, table.header)
    if matrix_fit(matrix) == Fit.SURE:
        # A list of molecules with labels of 0 and 1 has the shape of two kinds of node.
        return 2 if matrix.sides_match or not matrix.named_rows else 1
    return int(values_suggest_edges(body) or any(_fits(body, table.header).values()))


def read_edges(table: Table, options: ReadOptions) -> RawGraph:
    if all(sum(map(bool, row.cells)) == 1 for row in table.head) and not options.layout:
        raise GatvizError("An edge list needs two columns (source and target), and this has one.")
    exported = options.header is not False
    table = with_ends_from_names(table) if exported else table
    layout = _layout(find_body(table, options.header)[0], options)
    table = without_row_names(table) if exported and layout == "edges" else table
    graph = _read_layout(table, layout, options)
    graph.notes[:0] = table.notes()
    return graph


def _read_layout(table: Table, layout: str, options: ReadOptions) -> RawGraph:
    if layout == "matrix":
        return read_matrix(find_matrix(table, options.header), options)
    if layout == "edge_index":
        return read_edge_index(table, options.header)
    body, settled = find_body(table, table.header if options.header is None else options.header)
    if not settled:
        body = _settle_header(body, options, layout)
    return read_neighbours(body) if layout == "neighbours" else read_edge_list(body, options)


def _fits(body: Body, header: bool | None) -> dict[str, Fit]:
    return {
        "matrix": matrix_fit(find_matrix(body.table, header)),
        "edge_index": edge_index_fit(body.table, header),
        "neighbours": neighbours_fit(body),
    }


def _layout(body: Body, options: ReadOptions) -> str:
    if options.layout:
        look_up(LAYOUTS, options.layout, "layout")
        return options.layout.strip().lower()
    if options.columns.get("source") or options.columns.get("target"):
        return "edges"
    fits = _fits(body, options.header)
    if sure := [layout for layout, fit in fits.items() if fit == Fit.SURE]:
        return sure[0]
    possible = [layout for layout, fit in fits.items() if fit]
    if not possible or named_ends(body):
        return "edges"
    raise Question(
        _DOUBTS[possible[0]],
        "layout",
        body.preview(""),
        answers={layout: LAYOUTS[layout] for layout in ("edges", *possible)},
    )


def _settle_header(body: Body, options: ReadOptions, layout: str) -> Body:
    """A user who names a column by a word in the first row has said that it is a header."""
    chosen = {options.columns.get(role, "").casefold() for role in ("source", "target")} - {""}
    if chosen & {cell.casefold() for cell in body.table.head[body.top].cells}:
        return Body(body.table, body.top, True)
    if layout == "neighbours":
        return body
    raise header_question(body, layout)
