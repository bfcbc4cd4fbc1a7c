"""Telling whether a table holds molecules or edges."""

import re
from dataclasses import replace

from gatviz.data.dataset import listed
from gatviz.data.readers.edge_table import guessed_ends, named_ends, read_edges
from gatviz.data.readers.molecule_table import find_structures, read_table
from gatviz.data.readers.raw_graph import RawGraph
from gatviz.data.readers.records import Records
from gatviz.data.readers.smiles_lines import read_lines
from gatviz.data.readers.tables import SAMPLE, Table, tables_of
from gatviz.data.readers.upload import Upload
from gatviz.data.reading import ReadOptions
from gatviz.errors import GatvizError


def read_any_table(upload: Upload, options: ReadOptions) -> Records | RawGraph:
    """Of a workbook, the first sheet that holds either."""
    tables = tables_of(upload)
    for table in tables:
        found = _recognise(table, upload)
        if found is None:
            continue
        others = [other.sheet for other in tables if other is not table]
        note = [f"The sheet {table.sheet!r} was read, and not {listed(others)}."] if others else []
        if isinstance(found, RawGraph):
            return replace(found, notes=[*note, *found.notes])
        return found._replace(notes=[*note, *found.notes])
    raise GatvizError(_why_neither(upload.name, tables[0]))


def read_smiles_file(upload: Upload, options: ReadOptions) -> Records:
    """A SMILES and a name on each line; or a table, if a header names more than that."""
    for line in upload.text[:100_000].split("\n")[:SAMPLE]:
        words = [word.strip('"') for word in re.split(r"[\s,;]+", line.strip(" \t,;").lower())]
        if any(word.endswith("smiles") for word in words) and not line.startswith("#"):
            if len(words) > 2 or not words[0].endswith("smiles"):
                table = tables_of(upload)[0]
                if (
                    (found := find_structures(table))
                    and found.header
                    and len(found.header.cells) == len(words)
                ):
                    return read_table(table, found)
            break
    return Records(read_lines(upload.text))


def _recognise(table: Table, upload: Upload) -> Records | RawGraph | None:
    structures, ends = find_structures(table), named_ends(table)
    # A compound list may have "source" and "target" columns, so a named structure column wins.
    if structures and (ends is None or structures.named):
        plain_list = upload.ending == ".txt" and structures.column == 0 and not structures.header
        return Records(read_lines(upload.text)) if plain_list else read_table(table, structures)
    ends = ends or guessed_ends(table)
    return read_edges(table, ends) if ends else None


def _why_neither(name: str, table: Table) -> str:
    if all(sum(map(bool, row.cells)) == 1 for row in table.head):
        return (
            f"{name} has only one column. An edge list needs two columns (source and target), "
            "and this one holds no SMILES or InChI."
        )
    return (
        f"No SMILES or InChI column was found in {name}, and it does not look like an edge list. "
        "Add a column headed smiles, or two headed source and target."
    )
