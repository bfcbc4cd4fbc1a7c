"""Cytoscape's simple interaction format: a source, a type and any number of targets on a line."""

import re

from gatviz.core.errors import GatvizError
from gatviz.core.wording import listed
from gatviz.data.dataset import Skipped
from gatviz.data.readers.graphs.raw_graph import RawGraph
from gatviz.data.readers.upload import Upload

_WORD = re.compile(r'"([^"]*)"(?!\S)|(\S+)')
_TYPE_HEADING = re.compile(r"(interaction|relation(ship)?|edge)([ _]?type)?|type", re.IGNORECASE)
_END_HEADING = re.compile(r"(source|target|from|to|participant|node)[ _]?[ab12]?", re.IGNORECASE)
_DECIMAL = re.compile(r"[-+]?\d*[.,]\d+(e[-+]?\d+)?", re.IGNORECASE)


def read_sif(upload: Upload) -> RawGraph:
    graph, rows = RawGraph(), _rows(upload.text)
    if rows and _has_header(list(rows.values())):
        header = rows.pop(min(rows))
        unused = f" These columns were not used: {listed(header[3:])}." if header[3:] else ""
        graph.notes.append(f"The line of {listed(header[:3])} was read as a header.{unused}")
        rows = {number: cells[:3] for number, cells in rows.items()}
    _check_shape(upload.name, list(rows.values()))
    for number, cells in rows.items():
        if len(cells) == 2 or not all(cells[:3:2]):
            cause = "it needs a source, a type of interaction and a target"
            graph.skipped.append(Skipped(f"line {number}", cause, cells[0]))
            continue
        graph.add_node(cells[0])
        for target in filter(None, cells[2:]):
            graph.add_edge(cells[0], target)
    linked = {*graph.sources, *graph.targets}
    if lone := [name for name, node in graph.index.items() if node not in linked]:
        graph.notes.append(f"These lines were read as nodes with no edges: {listed(lone)}.")
    if types := sorted({cells[1] for cells in rows.values() if len(cells) > 2}):
        graph.notes.append(
            f"All types of interaction ({listed(types)}) count alike. SIF does not say which have "
            "a direction, so edges have none unless you choose that."
        )
    return graph


def words_of(line: str) -> list[str]:
    """Split at spaces, apart from those within quotation marks."""
    return [quoted or bare for quoted, bare in _WORD.findall(line)]


def _rows(text: str) -> dict[int, list[str]]:
    """By line number. In a file with tabs, spaces are part of names."""
    lines = {
        number: line.rstrip()
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip() and not line.lstrip().startswith("#")
    }
    if not any("\t" in line.strip() for line in lines.values()):
        return {number: words_of(line) for number, line in lines.items()}
    return {
        number: [re.sub(r'^"(.*)"$', r"\1", cell.strip()) for cell in line.split("\t")]
        for number, line in lines.items()
    }


def _has_header(rows: list[list[str]]) -> bool:
    """Its words are headings, or else name a type and two nodes that no other line has."""
    first, *rest = rows
    if len(first) < 3 or not _TYPE_HEADING.fullmatch(first[1]):
        return False
    unused = rest and all(set(first).isdisjoint(cells) for cells in rest)
    return bool(unused) or all(map(_END_HEADING.fullmatch, first[:3:2]))


def _check_shape(name: str, rows: list[list[str]]) -> None:
    """Other tables get this ending too, and would make nodes of their weights or whole rows."""
    edges = [cells for cells in rows if len(cells) > 2]
    weighted = all(_DECIMAL.fullmatch(c[-1]) or c[-1].isdigit() for c in edges) and any(
        _DECIMAL.fullmatch(cells[-1]) and not _DECIMAL.fullmatch(cells[0]) for cells in edges
    )
    if rows and (weighted or not edges):
        found = "ends its lines with weights" if weighted else "has no such line"
        raise GatvizError(
            "A line of SIF has a source, a type of interaction and targets, between tabs or "
            f"spaces, but {name} {found}. If it is a table of edges, save it as .csv or .tsv."
        )
