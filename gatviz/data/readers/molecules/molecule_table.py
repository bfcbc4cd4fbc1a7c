"""Molecules in a table: a record for each row below the header."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import partial
from itertools import islice

from rdkit import Chem

from gatviz.core.errors import GatvizError
from gatviz.core.wording import listed
from gatviz.data.readers.molecules.name_column import find_names, only_names
from gatviz.data.readers.molecules.records import Record, Records
from gatviz.data.readers.molecules.structure_column import Found, header_with
from gatviz.data.readers.molecules.structures import BadRecord, parse_structure
from gatviz.data.readers.options import Question, ReadOptions
from gatviz.data.readers.tables.numbers import looks_numeric
from gatviz.data.readers.tables.table import Row, Table, column_names, find_name


def chosen_structures(table: Table, options: ReadOptions) -> Found:
    header, start = header_with(table, options.columns["smiles"], options.header)
    names = table.preview("molecules", header, start, {}).columns
    return Found((column_named(names, options.columns["smiles"]),), header, start, named=True)


def read_table(
    table: Table, found: Found, options: ReadOptions, name: int | None = None
) -> Records:
    """`name` is the column that the format keeps for names, if it has one."""
    header, column = found.header, found.columns[0]
    preview = partial(table.preview, "molecules", header, found.start)
    names, rows = preview({"smiles": column}).columns, table.head[found.start :]
    if len(found.columns) > 1:
        raise Question(
            f"The columns {listed([names[k] for k in found.columns])} hold different structures, "
            "and nothing says which are the molecules.",
            "columns",
            preview({}),
            roles=("smiles",),
        )
    if "name" in options.columns:
        name = column_named(names, options.columns["name"]) if options.columns["name"] else None
    else:
        split = find_name(names, options.columns.get("split", ""))
        others = [k for k in range(len(names)) if k not in (column, split)]
        if name not in others:
            name = find_names(header, rows, others, column)
    used = {column}
    if name is not None and only_names(header, name, [row.cell(name) for row in rows]):
        used.add(name)
    notes = table.title_note(found.start - bool(header))
    if not found.named:
        top = f", and {table.place(header)} as the header" if header else ""
        notes.append(f"Column {column + 1} was taken as the structures{top}.")
    elif found.rivals:
        notes.append(f"Structures were taken from the column {names[column]!r}.")
    roles = {"smiles": column, "name": name}
    return Records(_records(table, found, name, used), notes, preview(roles))


def column_named(names: Sequence[str], wanted: str) -> int:
    if (column := find_name(names, wanted)) is not None:
        return column
    close = get_close_matches(wanted, names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise GatvizError(f"There is no column {wanted!r}.{hint} The columns are {listed(names)}.")


def _records(table: Table, found: Found, name: int | None, used: set[int]) -> Iterator[Record]:
    column, limit = found.columns[0], _width_limit(table, found)
    names = column_names(found.header, len(found.header.cells) if found.header else 0)
    for row in islice(table, found.start, None):
        structure = row.cell(column)
        parse, label = partial(parse_structure, structure), row.cell(name)
        if limit and len(row.cells) > limit:
            parse = partial(_too_wide, len(row.cells), limit)
            label = _rejoined(row, name, len(row.cells) - limit, table.separator)
        elif len(row.cells) > len(names):
            names = column_names(found.header, len(row.cells))
        fields = {title: row.cell(k) for k, title in enumerate(names) if k not in used}
        yield Record(table.place(row), parse, label, fields, structure=structure)


def _width_limit(table: Table, found: Found) -> int | None:
    """In delimited text, a longer row has a separator inside a value, which shifts the rest."""
    if not table.separator:
        return None
    if found.header:
        return found.header.width
    rows: list[Row] = table.head[found.start :]
    width, count = Counter(row.width for row in rows).most_common(1)[0]
    return width if width > 1 and 3 * count >= 2 * len(rows) else None


def _rejoined(row: Row, name: int | None, surplus: int, separator: str) -> str:
    """The name in a row that is too wide. It is what was cut, as in `1,2-diol`, or a number is."""
    pieces = [] if name is None else row.cells[name : name + surplus + 1]
    return row.cell(name) if any(map(looks_numeric, pieces[-1:])) else separator.join(pieces)


def _too_wide(cells: int, columns: int) -> Chem.Mol:
    raise BadRecord(
        f"it has {cells} cells in a table of {columns} columns; a name or number that holds the "
        "separator needs quotation marks"
    )
