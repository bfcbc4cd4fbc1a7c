"""Molecules in a table: finding the header, the structures and the names."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from rdkit import Chem

from gatviz.data.readers.records import Record, Records
from gatviz.data.readers.structures import BadRecord, parse_smiles, parse_structure
from gatviz.data.readers.tables import Row, Table, column_names

_STRUCTURE = re.compile(r"smiles|^smi$|inchi(?![ _-]?key)|^mol$|^structure$", re.IGNORECASE)
# Likeliest first.
_NAMES = (r"^name$", r"name|title", r"compound|molecule|drug|iupac", r"(^|[^a-z])c?id($|[^a-z])")
# Enough cells to tell what a column holds.
_LOOK = 40


class Found(NamedTuple):
    column: int
    header: Row | None
    start: int  # the rows above the first record
    named: bool = False  # whether the header says that it holds structures


def find_structures(table: Table) -> Found | None:
    """The column that is named for structures or, failing that, is mostly made of them."""
    rows = table.head[:_LOOK]
    columns = range(max(len(row.cells) for row in rows))
    named = [found for column in columns if (found := _by_name(rows, column))]
    if named:
        return max(named, key=lambda found: _preference(rows, found))
    counts = [sum(_atoms(row.cell(column)) > 2 for row in rows) for column in columns]
    column = counts.index(max(counts))
    first = next((k for k, row in enumerate(rows) if _atoms(row.cell(column))), 0)
    if counts[column] * 2 < len(rows) - first or not counts[column]:
        return None
    # Without a telling name, the row above is the header only if it is as wide as the data.
    headed = first > 0 and len(rows[first - 1].cells) >= len(rows[first].cells)
    return Found(column, rows[first - 1] if headed else None, first)


def read_table(table: Table, found: Found) -> Records:
    header = found.header
    width = len(header.cells) if header else max(len(row.cells) for row in table.head)
    names = column_names(header, width)
    notes = table.title_note(found.start - bool(header))
    if not found.named:
        top = f", and {table.place(header)} as the header" if header else ""
        notes.append(f"Column {found.column + 1} was taken as the structures{top}.")
    elif sum(bool(_STRUCTURE.search(name)) for name in names) > 1:
        notes.append(f"Structures were taken from the column {names[found.column]!r}.")
    return Records(_records(table, found, names), notes)


def _records(table: Table, found: Found, names: list[str]) -> Iterator[Record]:
    name_column = _name_column(table, found, names)
    others = [k for k in range(len(names)) if k not in (found.column, name_column)]
    for row in islice(table, found.start, None):
        parse = partial(parse_structure, row.cell(found.column))
        if found.header and len(row.cells) > len(names) and table.unit == "line":
            parse = partial(_too_wide, len(row.cells), len(names))
        fields = {names[k]: row.cell(k) for k in others}
        yield Record(table.place(row), parse, row.cell(name_column), fields)


def _too_wide(cells: int, columns: int) -> Chem.Mol:
    raise BadRecord(
        f"it has {cells} cells under a header of {columns}; a name or number that holds the "
        "separator needs quotation marks"
    )


def _by_name(rows: list[Row], column: int) -> Found | None:
    """The last telling name above the data, since a title may mention SMILES too."""
    found = None
    for index, row in enumerate(rows):
        if _atoms(row.cell(column)):
            break
        if _STRUCTURE.search(row.cell(column)):
            found = Found(column, row, index + 1, named=True)
    else:
        # Nothing below parses, so only an exact name is believed.
        exact = (
            found
            and found.header
            and re.fullmatch(r"\w*(smiles|inchi)", found.header.cell(column), re.I)
        )
        return found if exact else None
    return found


def _preference(rows: list[Row], found: Found) -> tuple[int, bool]:
    filled = sum(bool(_atoms(row.cell(found.column))) for row in rows[found.start :])
    return filled, "inchi" not in (found.header.cell(found.column).lower() if found.header else "")


def _name_column(table: Table, found: Found, names: list[str]) -> int | None:
    others = [k for k in range(len(names)) if k != found.column]
    if found.header is None:
        first = table.head[found.start]
        return next((k for k in others if re.search(r"[^\W\d]{2}", first.cell(k))), None)
    matches = (k for pattern in _NAMES for k in others if re.search(pattern, names[k], re.I))
    return next((k for k in matches if not re.search("weight|mass|smiles", names[k], re.I)), None)


def _atoms(cell: str) -> int:
    """How many atoms a cell describes; 0 if it is no structure."""
    if cell.startswith("InChI="):
        return len(cell)
    try:
        return parse_smiles(cell).GetNumAtoms()
    except BadRecord:
        return 0
