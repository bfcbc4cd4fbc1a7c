"""Edge tables whose columns are not what their header says, as R and Cytoscape write them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from gatviz.data.readers.graph_tables.edge_words import is_heading, named_pairs
from gatviz.data.readers.graph_tables.node_ids import is_whole
from gatviz.data.readers.tables.table import Table, find_name

Cells = Sequence[str]


def without_row_names(table: Table) -> Table:
    """R numbers the rows, and leaves out the header's cell above the numbers."""
    header, *rows = table.head
    numbers = [row.cell(0) for row in rows]
    short = rows and header.width > 1 and all(row.width == header.width + 1 for row in rows)
    if not short or not all(map(is_whole, numbers)) or len(set(numbers)) < len(numbers):
        return table
    quoted = table.opening.startswith('"') and not any(map(is_whole, header.cells))
    if not (quoted or named_pairs(header.cells) or all(map(is_heading, header.cells))):
        return table
    note = "The header is one cell short, so each row's first cell was taken as its number."
    return _rewritten(table, header.cells, lambda cells: cells[1:], note)


def with_ends_from_names(table: Table) -> Table:
    """Cytoscape's table of edges has their ends only in their names, such as `A (pp) B`."""
    header, *rows = table.head
    name, kind = (find_name(header.cells, wanted) for wanted in ("name", "interaction"))
    if name is None or kind is None or named_pairs(header.cells):
        return table

    def ends(cells: Cells) -> list[str]:
        found = cells[name].split(f" ({cells[kind]}) ") if len(cells) > max(name, kind) else []
        return found if len(found) == 2 else ["", ""]

    if 2 * sum(all(ends(row.cells)) for row in rows) <= len(rows):
        return table
    note = f"The source and the target of each edge were taken from {header.cell(name)!r}."
    names = ["source", "target", *header.cells]
    return _rewritten(table, names, lambda cells: [*ends(cells), *cells], note)


def _rewritten(table: Table, header: Cells, rewrite: Callable[[Cells], Cells], note: str) -> Table:
    top = table.head[0].number

    def rows() -> Iterator[tuple[int, Cells]]:
        for number, cells in table.source():
            yield number, header if number == top else rewrite(cells)

    return replace(table, source=rows, header=True, notes=lambda: [*table.notes(), note])
