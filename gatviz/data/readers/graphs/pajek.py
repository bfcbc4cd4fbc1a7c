"""Pajek's networks and projects.

networkx reads only the first section of edges, no lists, and merges vertices that share a label.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from gatviz.core.errors import GatvizError
from gatviz.data.dataset import Skipped
from gatviz.data.readers.graphs.networkx_graph import MIXED_DIRECTIONS
from gatviz.data.readers.graphs.raw_graph import MAX_NODES, RawGraph
from gatviz.data.readers.graphs.sif import words_of
from gatviz.data.readers.tables.numbers import looks_numeric
from gatviz.data.readers.upload import Upload

_LINKS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
# Each of these is followed by a *Vertices section with a value for each vertex.
_COLUMNS = ("partition", "vector")
_OTHERS = ("network", "permutation", "cluster", "hierarchy", "description", "title")
_SHAPES = frozenset(("ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man"))
_DRAWING = re.compile(r"[xy]_fact|s_size|[ibl]c|bw|l?phi|l[ar]|fos|font|sh|[rq]|url")


class _Section(NamedTuple):
    kind: str
    arguments: list[str]
    rows: list[tuple[int, list[str]]]  # with their line numbers


class _Link(NamedTuple):
    line: int
    source: str
    target: str
    weight: str
    one_way: bool


def read_pajek(upload: Upload) -> RawGraph:
    try:
        return _project(_sections(upload.text))
    except ValueError as error:
        raise GatvizError(f"{upload.name} cannot be read as Pajek: {error}.") from error


def _sections(text: str) -> list[_Section]:
    sections = [_Section("title", [], [])]
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.startswith("*"):
            kind, *arguments = words_of(line[1:]) or [""]
            if kind.lower() not in ("vertices", *_LINKS, *_COLUMNS, *_OTHERS):
                raise ValueError(f"line {number} starts the unknown section *{kind}")
            sections.append(_Section(kind.lower(), arguments, []))
        elif line and not line.startswith(("%", "#")):
            sections[-1].rows.append((number, words_of(line)))
    return sections


def _project(sections: list[_Section]) -> RawGraph:
    networks: list[list[_Section]] = []
    columns: list[tuple[str, _Section]] = []
    for before, section in pairwise(sections):
        if section.kind == "vertices" and before.kind in _COLUMNS:
            columns.append((" ".join(before.arguments) or before.kind, section))
        elif section.kind == "vertices" and before.kind not in ("permutation", "cluster"):
            networks.append([section])
        elif section.kind in _LINKS and networks:
            networks[-1].append(section)
    if not networks:
        raise ValueError("it has no *Vertices line")
    (vertices, *links), graph = networks[0], RawGraph()
    ids = _add_vertices(graph, vertices)
    _add_links(graph, ids, [link for section in links for link in _links(section, vertices)])
    if len(networks) > 1:
        graph.notes.append(f"The file has {len(networks)} networks; only the first was read.")
    for name, section in columns:
        _add_column(graph, name, [word for _, words in section.rows for word in words])
    return graph


def _count(vertices: _Section, place: int = 0) -> int:
    text = "".join(vertices.arguments[place : place + 1])
    if not text.isdecimal():
        raise ValueError("*Vertices must be followed by their number")
    if int(text) > MAX_NODES:
        raise GatvizError(f"The graph is over the limit of {MAX_NODES:,} nodes.")
    return int(text)


def _add_vertices(graph: RawGraph, vertices: _Section) -> dict[str, str]:
    """Return each vertex's id by its number. One without a line of its own exists all the same."""
    count, described = _count(vertices), dict[str, list[str]]()
    # Some programs count from 0.
    first = 0 if any(words[0] == "0" for _, words in vertices.rows) else 1
    labels = {str(number): str(number) for number in range(first, first + count)}
    for line, (number, *words) in vertices.rows:
        if number not in labels or number in described:
            raise ValueError(f"line {line} does not start with a new one of {count:,} vertices")
        described[number], labels[number] = words[1:], "".join(words[:1]) or number
    counts = Counter(labels.values())
    ids = {n: label if counts[label] == 1 else f"{label} ({n})" for n, label in labels.items()}
    for number, name in ids.items():
        graph.add_node(name, _attributes(described.get(number, [])))
    return ids


def _attributes(words: list[str]) -> dict[str, str]:
    """The names and values that follow a vertex's place and shape."""
    start = next(
        (k for k, w in enumerate(words) if not looks_numeric(w) and w not in _SHAPES), None
    )
    pairs = zip(words[start::2], words[start + 1 :: 2], strict=False) if start is not None else ()
    return {name: value for name, value in pairs if not _DRAWING.fullmatch(name)}


def _links(section: _Section, vertices: _Section) -> Iterator[_Link]:
    if section.kind == "matrix":
        yield from _matrix_links(section, vertices)
        return
    one_way = section.kind.startswith("arcs")
    for line, words in section.rows:
        # "2: 1 3" is an edge of relation 2.
        source, *rest = words[1:] if words[0].endswith(":") and words[1:] else words
        if section.kind.endswith("list"):
            yield from (_Link(line, source, target, "", one_way) for target in rest)
        else:
            target, weight, *_ = *rest, "", ""
            yield _Link(line, source, target, weight if looks_numeric(weight) else "", one_way)


def _matrix_links(section: _Section, vertices: _Section) -> Iterator[_Link]:
    """In a two-mode network, the rows are the first mode and the columns are the second."""
    offset = _count(vertices, 1) if len(vertices.arguments) > 1 else 0
    height, width = offset or _count(vertices), _count(vertices) - offset
    cells = [(line, word) for line, words in section.rows for word in words]
    if len(cells) != height * width:
        raise ValueError(f"its matrix has {len(cells):,} entries, and not {height * width:,}")
    given = {divmod(k, width): cell for k, cell in enumerate(cells) if float(cell[1])}
    mirrored = not offset and all(
        given.get((j, i), (0, ""))[1] == weight for (i, j), (_, weight) in given.items()
    )
    for (i, j), (line, weight) in given.items():
        if i <= j or not mirrored:
            yield _Link(line, str(i + 1), str(j + 1 + offset), weight, not (mirrored or offset))


def _add_links(graph: RawGraph, ids: dict[str, str], links: list[_Link]) -> None:
    graph.directed = any(link.one_way for link in links)
    if graph.directed and not all(link.one_way for link in links):
        graph.notes.append(MIXED_DIRECTIONS)
    for link in links:
        if link.source not in ids or link.target not in ids:
            cause = f"an end of it is not one of the {len(ids):,} vertices"
            graph.skipped.append(
                Skipped(f"line {link.line}", cause, f"{link.source} {link.target}")
            )
            continue
        graph.add_edge(ids[link.source], ids[link.target], link.weight)
        if graph.directed and not link.one_way and link.source != link.target:
            graph.add_edge(ids[link.target], ids[link.source], link.weight)


def _add_column(graph: RawGraph, title: str, values: list[str]) -> None:
    name = re.sub(r"\.(clu|vec)$", "", title)
    if len(values) != len(graph.index):
        graph.notes.append(f"{title!r} was left out, since it has {len(values):,} vertices.")
    elif name in graph.attributes:
        graph.notes.append(f"A second {title!r} was left out. Give it a name of its own.")
    else:
        graph.attributes[name] = dict(enumerate(values))
