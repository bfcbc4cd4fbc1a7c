"""Reading an adjacency matrix. A row is an edge's source, and a column its target."""

from array import array
from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gatviz.core.errors import GatvizError
from gatviz.core.wording import listed
from gatviz.data.dataset import Skipped
from gatviz.data.readers.graph_tables.matrix_shape import TOTAL, Matrix, entry, gist, numbered_side
from gatviz.data.readers.graph_tables.node_ids import counts_up, node_id
from gatviz.data.readers.graphs.raw_graph import MAX_EDGES, RawGraph, too_many_edges
from gatviz.data.readers.options import ReadOptions
from gatviz.data.readers.tables.numbers import parse_numbers


class Entries(NamedTuple):
    """The cells that are not zero."""

    rows: np.ndarray
    columns: np.ndarray
    weights: list[str]
    row_names: list[str]
    width: int
    has_zeros: tuple[bool, bool]  # whether a zero is written above, and below, the diagonal
    has_gaps: bool  # whether the file has empty rows, which could be nodes


def read_matrix(matrix: Matrix, options: ReadOptions) -> RawGraph:
    if matrix.text_columns:
        raise GatvizError(
            f"The adjacency matrix has more than one column that is not its numbers: "
            f"{listed(matrix.text_columns)}. Keep the one that names its rows, and give the "
            "others in a node table."
        )
    body = matrix.body
    graph = RawGraph(notes=body.table.title_note(body.top), previews=[body.preview("matrix")])
    found = _entries(matrix, graph.skipped)
    row_names, column_names, two_kinds = _names(matrix, found, options.bipartite)
    rows, columns = (
        np.array([graph.add_node(name) for name in names], np.int64)[places]
        for names, places in ((row_names, found.rows), (column_names, found.columns))
    )
    if matrix.has_totals:
        graph.notes.append(f"The column {matrix.column_names[-1]!r} is not used.")
    if not two_kinds and (odd := sorted(set(row_names) ^ set(column_names))):
        graph.notes.append(f"Only one side of the matrix names {listed(odd, 3)}.")
    keep = np.ones(len(rows), bool)
    if two_kinds:
        how = "between two kinds of node, its rows and its columns"
    elif _is_symmetric(rows, columns, found.weights, len(graph.index)):
        how, keep = "which is symmetric", keep if options.directed else rows <= columns
    else:
        _check_blanks(matrix, found)
        graph.directed = not _is_half(found)
        how = (
            "which is not symmetric, so edges are directed, from row to column"
            if graph.directed
            else "of which one half is given"
        )
    if keep.sum() > MAX_EDGES:
        raise too_many_edges()
    graph.notes.append(f"The table was read as an adjacency matrix, {how}.")
    graph.sources, graph.targets = rows[keep].tolist(), columns[keep].tolist()
    weighted = set(found.weights) != {"1"}
    graph.weights = [found.weights[k] if weighted else "" for k in np.flatnonzero(keep)]
    return graph


def _entries(matrix: Matrix, skipped: list[Skipped]) -> Entries:
    rows, columns, weights = array("q"), array("q"), []
    names: list[str] = []
    above = below = False
    width, last = matrix.width, 0
    for row in matrix.body:
        index, place, last = len(names), matrix.body.table.place(row), row.number
        name = node_id(row.cell(matrix.margin)) if matrix.named_rows else ""
        values = list(map(entry, row.cells[matrix.first_column :]))
        if cause := _fault(matrix, name, values):
            skipped.append(Skipped(place, cause, row.cell(matrix.margin)))
            continue
        if matrix.column_names and len(values) > width:
            raise GatvizError(f"In the matrix, {place} has more cells than the header. Fix it.")
        names.append(name)
        values = values[: width - 1] if matrix.has_totals else values
        width = max(width, len(values))
        above, below = above or "0" in values[index + 1 :], below or "0" in values[:index]
        for column, value in enumerate(values):
            if value is None:
                cell = matrix.first_column + column
                cause = f"{row.cells[cell]!r} is not a number"
                skipped.append(Skipped(f"{place}, column {cell + 1}", cause, name))
            elif value and value != "0":
                rows.append(index)
                columns.append(column)
                weights.append(value)
        if len(weights) > 2 * MAX_EDGES:
            raise too_many_edges()
    header = matrix.body.header
    gaps = last != (header.number if header else matrix.body.top) + len(names)
    places = np.array(rows, np.int64), np.array(columns, np.int64)
    return Entries(*places, weights, names, width - matrix.has_totals, (above, below), gaps)


def _fault(matrix: Matrix, name: str, values: list[str | None]) -> str:
    if not matrix.named_rows:
        return "it holds no numbers" if None in values and not any(values) else ""
    if TOTAL.fullmatch(name):
        return "it holds totals"
    return "" if name else "it names no node"


def _names(
    matrix: Matrix, found: Entries, bipartite: bool | None
) -> tuple[list[str], list[str], bool]:
    """The node of each row and of each column, and whether the two are different kinds."""
    rows, columns = found.row_names if matrix.named_rows else [], matrix.column_names
    columns = columns[:-1] if matrix.has_totals else columns
    for names in (rows, columns):
        for name, count in Counter(names).items():
            if count > 1 or not name:
                fault = f"names {name!r} twice" if name else "has a column with no name"
                raise GatvizError(f"The matrix {fault}. Give each node a name of its own.")
    height = len(found.row_names)
    upper = height == found.width - 1 and bool((found.rows < found.columns).all())
    square = height == found.width or (upper and not rows)
    numbers = [str(k) for k in range(max(height, found.width))]
    if not bipartite:
        if rows and columns and (matrix.sides_match or bipartite is False):
            return rows, _spelled_as(rows, columns), False
        if square and (not (rows and columns) or numbered_side(matrix)):
            names = (columns if counts_up(rows) else rows) or columns or numbers
            return names, names, False
        if rows and not columns and height > found.width and found.has_zeros != (True, True):
            return rows, rows, False  # Blanks at the ends of rows are not there to count.
    if not (bipartite or (rows and columns)):
        raise GatvizError(
            f"The matrix has {height:,} rows and {found.width:,} columns, so it is not square. "
            "Write 0 in blank cells, or name the rows and columns if they are two kinds of node."
        )
    rows, columns = rows or numbers[:height], columns or numbers[: found.width]
    if set(rows) & set(columns):
        return [f"row {name}" for name in rows], [f"column {name}" for name in columns], True
    return rows, columns, True


def _spelled_as(rows: list[str], columns: list[str]) -> list[str]:
    exact, alike = set(rows), Counter(map(gist, rows))
    spelling = {gist(name): name for name in rows if alike[gist(name)] == 1}
    return [name if name in exact else spelling.get(gist(name), name) for name in columns]


def _is_symmetric(rows: np.ndarray, columns: np.ndarray, weights: list[str], nodes: int) -> bool:
    values = np.nan_to_num(parse_numbers(weights, "weight")[0], nan=1)
    adjacency = sparse.csr_array((values, (rows, columns)), (nodes, nodes))
    excess = abs(adjacency - adjacency.T) - 1e-6 * abs(adjacency)
    return bool((excess.data <= 0).all())


def _is_half(found: Entries) -> bool:
    """One triangle is blank. If it is written out in zeros, the edges all run one way."""
    above, below = found.has_zeros
    upper = not below and (found.rows <= found.columns).all()
    return bool(upper or (not above and (found.rows >= found.columns).all()))


def _is_full(matrix: Matrix, found: Entries) -> bool:
    """Whether there is a row for each column that is written, blank or not."""
    return {row.width - matrix.first_column for row in matrix.head} == {len(found.row_names)}


def _check_blanks(matrix: Matrix, found: Entries) -> None:
    """Without names, a row that is all blank is lost, and the rows below it move up."""
    if matrix.named_rows or all(cell != "" for row in matrix.block for cell in row):
        return
    # A lower triangle that leaves out its diagonal opens with such a row.
    diagonal = [found.weights[k] for k in np.flatnonzero(found.rows == found.columns)]
    even = not diagonal or (len(diagonal) == len(found.row_names) and len(set(diagonal)) == 1)
    lower = _is_half(found) and (found.rows >= found.columns).all()
    lost_rows = found.has_gaps and not any(found.has_zeros) and not _is_full(matrix, found)
    if (lower and not even) or lost_rows:
        raise GatvizError(
            "The matrix has blank cells and no names for its rows, so it is not clear which node "
            "each row is. Write 0 in the blank cells, or name the rows."
        )
