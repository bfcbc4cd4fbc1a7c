"""Finding a table's header and its column of structures."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import dropwhile
from typing import NamedTuple

from rdkit import Chem

from gatviz.data.readers.molecules.structures import BadRecord, parse_smiles, parse_structure, tidy
from gatviz.data.readers.tables.numbers import looks_numeric
from gatviz.data.readers.tables.table import Row, Table, find_name

_NOTATION = re.compile(r"smiles|^smi$|inchi(?![ _-]?key)", re.I)
_STRUCTURE = re.compile(rf"{_NOTATION.pattern}|^(mol|smile|structure)$", re.I)
_EXACT = re.compile(r"\W*smiles\W*", re.I)
_CERTAIN = re.compile(r"\W*\w*[ .]?(smiles|inchi)\W*", re.I)
_PART = re.compile(r"scaffold|murcko|fragment|core|generic|solvent|reagent|substruct|salt\b", re.I)
# Enough rows to tell what a column holds.
_LOOK = 60


class Found(NamedTuple):
    columns: tuple[int, ...]  # several, if they differ and nothing says which is meant
    header: Row | None
    start: int  # the rows above the first record
    named: bool = False  # whether the header says that it holds structures
    rivals: bool = False  # whether other columns hold structures too


def find_structures(table: Table, header: bool | None = None) -> Found | None:
    """The column that is named for structures or, failing that, is mostly made of them."""
    rows = table.head[:_LOOK]
    columns = range(max(len(row.cells) for row in rows))
    filled = [k for k in columns if _is_mostly_structures(rows, k)]
    named = [(k, index) for k in columns if (index := _named_at(rows, k)) is not None]
    if header is False:
        named = []
    if not filled and not named:
        return None
    top: Row | None
    if named:
        column, index = max(named, key=lambda pair: _count(rows[pair[1] + 1 :], pair[0]))
        top, start = rows[index], index + 1
        if filled and not _count(rows[start:], column):
            top = _realigned(top, rows[start:], column)
    else:
        top, start = _header_above(rows, filled[0], header)
    titled = [k for k in columns if top and _STRUCTURE.search(top.cell(k))]
    parsed = [k for k in sorted({*filled, *titled}) if _count(rows[start:], k)]
    if not parsed:
        return Found(tuple(titled or filled)[:1] or (0,), top, start, bool(titled))
    best = _likeliest(parsed, top, rows[start:])
    return Found(best, top, start, best[0] in titled, len(parsed) > 1)


def header_with(table: Table, name: str, header: bool | None) -> tuple[Row | None, int]:
    """The header, and the rows above the first record, if the user has named the column."""
    rows = table.head[:_LOOK]
    for index, row in enumerate(rows if header is not False else ()):
        if find_name(row.cells, name) is not None and _spans(row, rows[index + 1 :]):
            return row, index + 1
    if found := find_structures(table, header):
        return found.header, found.start
    return first_row(rows, bool(header))


def first_row(rows: Sequence[Row], header: bool) -> tuple[Row | None, int]:
    """Where a table starts, with only its shape to go by."""
    index = next((k for k, row in enumerate(rows) if _spans(row, rows[k + 1 :])), 0)
    return (rows[index], index + 1) if header else (None, index)


def _header_above(rows: Sequence[Row], column: int, header: bool | None) -> tuple[Row | None, int]:
    """For a column with no telling name. A first record that does not parse is no header."""
    start = next((k for k, row in enumerate(rows) if atoms(row.cell(column))), 0)
    while start and _is_record(rows[start - 1], rows[start], column):
        start -= 1
    if header is False or not start or not _spans(rows[start - 1], rows[start:]):
        return first_row(rows, bool(header)) if header or start else (None, 0)
    # The row nearest to the data may be one more that does not parse. A blank row ends a title.
    index, width = start - 1, max(len(rows[start].cells), 2)
    while index and rows[index - 1].number == rows[index].number - 1:
        if len(rows[index - 1].cells) < width:
            break
        index -= 1
    return rows[index], index + 1


def are_structures(cells: Sequence[str]) -> bool:
    """Whether most are. Codes such as N, NO and FOS parse too, so enough must be unmistakable."""
    sure = sum(map(_is_unmistakable, cells))
    return (
        sure > 0 and 4 * sure >= len(cells) and 2 * sum(map(bool, map(atoms, cells))) >= len(cells)
    )


@lru_cache(maxsize=4096)
def atoms(cell: str) -> int:
    """How many atoms a cell describes; 0 if it is no structure."""
    if cell.startswith("InChI="):
        return len(cell)
    try:
        return parse_smiles(cell).GetNumAtoms() if re.match(r"[A-Za-z*\[]", cell) else 0
    except BadRecord:
        return 0


def holds_any(table: Table, found: Found) -> bool:
    return any(atoms(row.cell(found.columns[0])) for row in table.head[found.start :])


def _count(rows: Sequence[Row], column: int) -> int:
    return sum(bool(atoms(row.cell(column))) for row in rows)


def _is_unmistakable(cell: str) -> bool:
    return atoms(cell) > 2 and bool(re.search(r"[Cc]|[^A-Za-z]", cell))


def _is_mostly_structures(rows: Sequence[Row], column: int) -> bool:
    cells = [row.cell(column) for row in rows if row.cell(column)]
    records = list(dropwhile(lambda cell: not atoms(cell), cells))
    # One word that parses, such as CNS at the foot of a long column, is not enough.
    return are_structures(records) and 4 * len(records) >= len(cells)


def _named_at(rows: Sequence[Row], column: int) -> int | None:
    """The last telling name above the data, since a title may mention SMILES too."""
    first = next((k for k, row in enumerate(rows) if atoms(row.cell(column))), None)
    # If nothing below parses, only an exact name is believed.
    sure = any(_is_unmistakable(row.cell(column)) for row in rows)
    matches = _CERTAIN.fullmatch if first is None else (_STRUCTURE if sure else _NOTATION).search
    named = [k for k, row in enumerate(rows[:first]) if matches(row.cell(column))]
    certain = [k for k in named if _CERTAIN.fullmatch(rows[k].cell(column))]
    headers = [k for k in named if _spans(rows[k], rows[k + 1 :])] or certain
    return next((k for k in reversed(headers) if k in certain), max(headers, default=None))


def _spans(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row is more than the one cell of a title."""
    lone = sum(sum(map(bool, other.cells)) == 1 for other in below)
    return sum(map(bool, row.cells)) > 1 or 2 * lone >= len(below)


def _realigned(header: Row, below: Sequence[Row], column: int) -> Row:
    """R leaves out the header's cell above its row names."""
    if all(row.width == header.width + 1 for row in below) and _count(below, column + 1):
        return Row(header.number, ["", *header.cells], header.width + 1)
    return header


def _is_record(row: Row, below: Row, column: int) -> bool:
    """Whether a row whose structure does not parse is like the record below it."""
    cell = row.cell(column)
    given = [text for text in row.cells if text]
    if cell.isdigit() and given == [str(k) for k in range(len(given))]:
        return False  # pandas' header
    if re.fullmatch(r"(\[.*?]|Cl|Br|[BCNOPSFIcnops\W\d])+", cell) and re.search(r"[Cc]", cell):
        return " " not in cell or len(row.cells) == len(below.cells)
    marked = [k for k, text in enumerate(below.cells) if k != column and re.search(r"\d", text)]
    alike = sum(_shape(row.cell(k)) == _shape(below.cell(k)) for k in marked)
    return alike > 0 and 2 * alike >= len(marked)


def _shape(cell: str) -> str:
    return "0" if looks_numeric(cell) else re.sub(r"\d+", "0", cell)


def _likeliest(columns: list[int], header: Row | None, rows: Sequence[Row]) -> tuple[int, ...]:
    most = max(_count(rows, k) for k in columns)

    def rank(column: int) -> tuple[bool, ...]:
        title = header.cell(column) if header else ""
        return (
            bool(_EXACT.fullmatch(title)),
            not _PART.search(title),
            2 * _count(rows, column) > most,
            bool(_STRUCTURE.search(title)),
            not any(row.cell(column).startswith("InChI=") for row in rows),
        )

    ranks = {column: rank(column) for column in columns}
    best = [column for column in columns if ranks[column] == max(ranks.values())]
    if len(best) > 1 and any(len({_skeleton(r.cell(k)) for k in best} - {""}) > 1 for r in rows):
        return tuple(best)
    # Spellings of the same molecules: the fullest column, then the one with their stereochemistry.
    stereo = {k: sum(len(re.findall(r"[@/\\]", row.cell(k))) for row in rows) for k in best}
    return (max(best, key=lambda column: (_count(rows, column), stereo[column])),)


def _skeleton(cell: str) -> str:
    try:
        return Chem.MolToSmiles(tidy(parse_structure(cell))[0], isomericSmiles=False)
    except BadRecord:
        return ""
