"""Telling whether a table holds molecules or edges, and which sheet of a workbook does."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gatviz.core.errors import GatvizError
from gatviz.core.wording import counted, listed
from gatviz.data.readers.graph_tables.layouts import (
    add_node_table,
    edge_evidence,
    names_nodes,
    read_edges,
)
from gatviz.data.readers.graphs.raw_graph import RawGraph
from gatviz.data.readers.molecules.molecule_table import chosen_structures, read_table
from gatviz.data.readers.molecules.records import Records
from gatviz.data.readers.molecules.smiles_lines import opens_with_structures, read_list
from gatviz.data.readers.molecules.structure_column import find_structures, first_row, holds_any
from gatviz.data.readers.molecules.structures import identifier_kind
from gatviz.data.readers.options import Question, ReadOptions
from gatviz.data.readers.tables.numbers import is_numeric
from gatviz.data.readers.tables.table import Table, find_name, pick_sheet, tables_of
from gatviz.data.readers.upload import Upload

# What a table shows, from least to most telling. A list of compounds may have columns headed
# "source" and "target", and the nodes of a graph may be SMILES.
NOTHING, SHARED_VALUES, NAME_ONLY, STRUCTURES, NAMED_ENDS, NAMED_STRUCTURES = range(6)
# An InChI that is not in quotation marks falls into cells at the commas between its hydrogens.
_CUT_INCHI = r"InChI=.*\n(.*\n)*[\d-]+H"


def read_any_table(upload: Upload, options: ReadOptions) -> Records | RawGraph:
    tables = tables_of(upload)
    if not options.sheet and not _wants_graph(options) and _is_list(upload, tables[0]):
        return read_list(upload.text, options)
    return read_tables(tables, upload.name, options)


def read_smiles_file(upload: Upload, options: ReadOptions) -> Records:
    """A structure opens each line, unless the file is a table with them in another column."""
    if options.sheet or not opens_with_structures(upload.text):
        table = pick_sheet(tables_of(upload), options.sheet)
        found = find_structures(table, options.header)
        if found and found.columns[0] > 0:
            return _with_notes(_read_molecules(table, upload.name, options), table.notes())
    return read_list(upload.text, options)


def read_tables(tables: Sequence[Table], name: str, options: ReadOptions) -> Records | RawGraph:
    """Of several sheets, the one with the best evidence."""
    choices = [pick_sheet(tables, options.sheet)] if options.sheet else list(tables)
    ranks = [_rank(table, options) for table in choices]
    table, evidence = choices[ranks.index(max(ranks))], max(ranks)[-1]
    equals = [t for t, rank in zip(choices, ranks, strict=True) if rank == max(ranks)]
    # Values alone do not tell a sheet of edges from its sheet of nodes, until the edges are read.
    if evidence > SHARED_VALUES:
        _check_one_sheet(equals)
    others = [other for other in tables if other is not table]
    if options.header is None:
        options = replace(options, header=table.header)
    if _is_graph(evidence, options):
        graph = read_edges(table, options)
        if nodes := _node_sheet(graph, others):
            add_node_table(graph, nodes, replace(options, header=None))
            graph.notes.append(f"The sheet {nodes.sheet!r} was read as the node table.")
            others = [other for other in others if other is not nodes]
        _check_one_sheet([each for each in equals if each is not nodes])
        graph.notes[:0] = _sheet_note(table, others)
        return graph
    notes = [*_sheet_note(table, others), *table.notes()]
    return _with_notes(_read_molecules(table, name, options), notes)


def _is_list(upload: Upload, table: Table) -> bool:
    """Whether cutting at each separator would break up names, or the commas of InChI."""
    if not table.separator or upload.ending not in (".txt", ".csv"):
        return False
    if upload.ending == ".csv":
        first, *others = table.head
        alone = first.width == 1 or first.cell(0).startswith("InChI=")
        return alone and any(re.match(_CUT_INCHI, "\n".join(row.cells)) for row in (first, *others))
    if not opens_with_structures(upload.text):
        return False
    found = find_structures(table)
    if found and found.header:
        return table.separator == " " and found.named and len(found.columns) == 1
    return edge_evidence(table) < 2 and not (found and len(found.columns) > 1)


def _wants_graph(options: ReadOptions) -> bool:
    return bool(options.layout or options.columns.get("source") or options.columns.get("target"))


def _is_graph(evidence: int, options: ReadOptions) -> bool:
    if _wants_graph(options) and options.columns.get("smiles"):
        raise GatvizError("Name a column of structures or the ends of edges, but not both.")
    if options.columns.get("smiles"):
        return False
    return _wants_graph(options) or evidence in (SHARED_VALUES, NAMED_ENDS)


def _rank(table: Table, options: ReadOptions) -> tuple[int, bool, int]:
    """The columns that the user named come first, and a hidden sheet is a last resort."""
    wanted = [options.columns.get(role) for role in ("smiles", "source", "target")]
    has = sum(
        any(find_name(row.cells, name) is not None for row in table.head[:20])
        for name in wanted
        if name
    )
    evidence = _evidence(table, options)
    return has, evidence > NOTHING and not table.hidden, evidence


def _evidence(table: Table, options: ReadOptions) -> int:
    no_structures = _wants_graph(options) or options.columns.get("smiles") == ""
    found = None if no_structures else find_structures(table, options.header)
    holds = found and holds_any(table, found)
    if found and found.named and holds:
        return NAMED_STRUCTURES
    edges = 0 if options.columns.get("smiles") else edge_evidence(table)
    if edges == 2:
        return NAMED_ENDS
    if found:
        return STRUCTURES if holds else NAME_ONLY
    return SHARED_VALUES if edges else NOTHING


def _node_sheet(graph: RawGraph, sheets: Sequence[Table]) -> Table | None:
    tables = (sheet for sheet in sheets if not sheet.hidden and edge_evidence(sheet) < 2)
    return next((table for table in tables if names_nodes(graph, table)), None)


def _check_one_sheet(equals: Sequence[Table]) -> None:
    if len(equals) > 1:
        preview = equals[0].preview("", *first_row(equals[0].head, True), {})
        raise Question(
            f"Each of the sheets {listed([table.sheet for table in equals])} could be the data.",
            "sheet",
            replace(preview, sheet=""),
            answers={table.sheet: counted(sum(1 for _ in table), "row") for table in equals},
        )


def _sheet_note(table: Table, others: Sequence[Table]) -> list[str]:
    hidden, names = "hidden " * table.hidden, listed([other.sheet for other in others])
    return [f"The {hidden}sheet {table.sheet!r} was read, and not {names}."] * bool(others)


def _read_molecules(table: Table, name: str, options: ReadOptions) -> Records:
    if options.columns.get("smiles"):
        return read_table(table, chosen_structures(table, options), options)
    found = None if "smiles" in options.columns else find_structures(table, options.header)
    if found is None:
        preview = table.preview("", *first_row(table.head, options.header is not False), {})
        problem = " ".join([_why_neither(name, table, preview.columns), *table.notes()])
        if not _has_choice(table, len(preview.columns)):
            raise GatvizError(problem)
        raise Question(problem, "columns", preview, roles=("smiles",))
    return read_table(table, found, options)


def _with_notes(found: Records, notes: Sequence[str]) -> Records:
    return found._replace(notes=[*notes, *found.notes])


def _has_choice(table: Table, width: int) -> bool:
    """Whether naming columns, or a sheet, could help."""
    columns = [[row.cell(k) for row in table.head[1:]] for k in range(width)]
    others = [cells for cells in columns if not any(map(identifier_kind, cells))]
    only_identifiers = len(others) == width - 1 and all(map(is_numeric, others))
    return len(table.sheets) > 1 or (width > 1 and not only_identifiers)


def _why_neither(name: str, table: Table, columns: Sequence[str]) -> str:
    missing = f"No SMILES or InChI column was found in {name}"
    for column, title in enumerate(columns):
        kinds = [kind for row in table.head if (kind := identifier_kind(row.cell(column)))]
        if kinds and 2 * len(kinds) >= len(table.head) - 1:
            return (
                f"{missing}. Each value of {title!r} is {kinds[0]}, which names a molecule but "
                "holds no structure. Add a column of structures."
            )
    if all(sum(map(bool, row.cells)) == 1 for row in table.head):
        if all(re.search("[,;\t]", row.cell(0)) for row in table.head):
            return f"In {name}, each row is one cell with separators inside. Split it into columns."
        return (
            f"{name} has only one column. An edge list needs two columns (source and target), "
            "and this one holds no SMILES or InChI."
        )
    return (
        f"{missing}, and it does not look like an edge list. It needs a column of structures, or "
        "two that hold the source and the target of each edge."
    )
