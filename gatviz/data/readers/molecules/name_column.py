"""Finding the column that names a table's molecules. A name tells rows apart."""

import re
from collections.abc import Sequence

from gatviz.data.readers.tables.numbers import is_missing, looks_numeric
from gatviz.data.readers.tables.table import Row, gist

_NAME = {"name", "names", "title", "nom", "nombre"}
_ID = {"id", "ids", "cid", "identifier"}
_NUMBER = {"no", "nr", "number", "code"}
_MOLECULE = {"compound", "compounds", "cpd", "cmpd", "molecule", "mol", "drug", "ligand", "iupac"}
_MOLECULE |= {"chemical", "substance", "chembl", "pubchem", "zinc", "pref", "common", "generic"}
_SOMETHING_ELSE = re.compile(
    r"supplier|vendor|manufactur|target|protein|gene\b|assay|plate|project|class|type|group|series"
    r"|scaffold|cluster|source|document|author|user|owner|chemist|file|organism|cell|split|fold"
)
_QUANTITY = re.compile(
    r"[<>=~≤≥ ]*[-+−]?[\d.,]+([eE][-+]?\d+)? *((?:±|\+/?-).*|[mµμunpf]?M|\w+/\w+| [a-zµ°]{1,2})?"
)


def find_names(
    header: Row | None, rows: Sequence[Row], others: Sequence[int], structures: int
) -> int | None:
    ranks = {}
    for column in others:
        tier = _tier(header.cell(column)) if header else 3
        if tier is None:
            continue
        cells = [row.cell(column) for row in rows]
        numbering = tier == 0 or (header and _numbers_rows(header.cell(column), cells))
        if is_measurement(cells) and not numbering:
            continue
        share = _share_told_apart(rows, column, structures)
        named = [row for row in rows if row.cell(column)]
        if named and (tier == 0 or _share_told_apart(named, column, structures) > 0.7):
            ranks[column] = (share <= 0.7, tier)
    return min(ranks, key=ranks.__getitem__, default=None)


def only_names(header: Row | None, column: int, cells: Sequence[str]) -> bool:
    """Whether the names are nothing else. If they might be, they are offered as a target too."""
    if header is None:
        return not is_measurement(cells) and tells_apart(cells)
    title = header.cell(column)
    return _tier(title) is not None and (not is_measurement(cells) or _numbers_rows(title, cells))


def tells_apart(cells: Sequence[str]) -> bool:
    given = [cell for cell in cells if cell]
    return len(set(given)) > 0.7 * len(given)


def is_measurement(cells: Sequence[str]) -> bool:
    """Whether most cells are numbers, perhaps with a bound, an error or a unit."""
    given = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(looks_numeric(c) or bool(_QUANTITY.fullmatch(c)) for c in given) > len(given)


def are_whole(cells: Sequence[str]) -> bool:
    return all(re.fullmatch(r"\d+(\.0)?", cell) for cell in cells if looks_numeric(cell))


def _words(title: str) -> set[str]:
    spaced = re.sub(
        r"(?<=[a-z])(?=ID|Id|Name|Title)|(?i:(?<=[a-z]{3})(?=name$)|(?<=chembl)(?=id)|(?<=mol)(?=id$))",
        " ",
        title,
    )
    return set(re.findall(r"[^\W_]+", gist(spaced)))


def _tier(title: str) -> int | None:
    """How surely a header announces the molecules' names: 0 is surest, and None is not at all."""
    words = _words(title)
    if not words or _SOMETHING_ELSE.search(" ".join(words - _MOLECULE)):
        return None
    if words == {"mol"}:
        return 3  # as often a structure, or an RDKit object that was printed
    if words <= _NAME | _MOLECULE:
        return 0 if words & _NAME else 1
    if words <= _ID | _NUMBER | _MOLECULE | _NAME and words - _NUMBER:
        return 2
    return 3 if words & (_NAME | _ID) else None


def _numbers_rows(title: str, cells: Sequence[str]) -> bool:
    """Whether numbers are identifiers, as under `Compound` or `CID`."""
    tier = _tier(title)
    announced = tier is not None and (tier < 3 or bool(_words(title) & _ID))
    return announced and are_whole(cells)


def _share_told_apart(rows: Sequence[Row], column: int, structures: int) -> float:
    """A molecule that was measured twice has its name twice."""
    names = {row.cell(column) for row in rows} - {""}
    return len(names) / max(len({row.cell(structures) for row in rows}), 1)
