"""A table with an edge in each row."""

import re
from collections.abc import Sequence
from sys import intern

from gatviz.core.errors import GatvizError
from gatviz.core.wording import counted, listed
from gatviz.data.dataset import Skipped, find_column
from gatviz.data.readers.graph_tables import edge_words
from gatviz.data.readers.graph_tables.edge_ends import find_ends, named_ends
from gatviz.data.readers.graph_tables.edge_header import Body, first_edge_note
from gatviz.data.readers.graph_tables.node_ids import counts_up, is_whole, node_id, respellings
from gatviz.data.readers.graph_tables.node_kinds import node_kinds
from gatviz.data.readers.graphs.raw_graph import RawGraph
from gatviz.data.readers.options import Question, ReadOptions
from gatviz.data.readers.tables.numbers import is_missing, is_numeric
from gatviz.data.readers.tables.table import Row

Roles = dict[str, int | None]
_ROLES = ("source", "target", "weight", "relation")
_DIRECTIONS = ("directed", "undirected", "mutual")
_NETWORKX_WEIGHT = re.compile(r"\{.*'weight': (?:np\.\w+\()?([^\s,})]+)")


def read_edge_list(body: Body, options: ReadOptions) -> RawGraph:
    graph = RawGraph(notes=body.table.title_note(body.top))
    graph.notes += first_edge_note(body) if options.header is None else []
    direction = _direction_column(body)
    roles = _roles(body, options, direction, graph.notes)
    graph.previews.append(body.preview("edges", **roles))
    source, target, weight, relation = (roles[role] for role in _ROLES)
    in_braces = "weight" not in options.columns and weight is None and _has_dictionaries(body)
    sources, targets, weights, directions, relations = [], [], [], [], set()
    # "NA" is a name, unless the other nodes are all numbers.
    known = [row.cell(k) for row in body.sample[:1000] for k in (source, target)]
    numbered = any(map(is_whole, known)) and all(is_whole(c) or is_missing(c) for c in known)
    for row in body:
        ends = intern(row.cell(source)), intern(row.cell(target))
        if cause := _fault(row, ends, body, numbered):
            graph.skipped.append(
                Skipped(body.table.place(row), cause, " – ".join(filter(None, ends)))
            )
            continue
        sources.append(ends[0])
        targets.append(ends[1])
        weights.append(_weight_in_braces(row) if in_braces else row.cell(weight))
        directions.append(intern(row.cell(direction).lower()))
        relations.add(row.cell(relation))
    if kinds := node_kinds(body, graph.previews[0], sources, targets, options.bipartite):
        sources, targets = (
            [f"{kind} {node_id(end)}" for end in ends]
            for kind, ends in zip(kinds, (sources, targets), strict=True)
        )
        graph.notes.append(
            f"The two ends were taken as different kinds of node, such as {sources[0]!r} and "
            f"{targets[0]!r}."
        )
    add_edges(graph, sources, targets, weights)
    _apply_directions(graph, directions)
    if relation is not None:
        graph.notes.append(
            f"{body.names[relation]!r} holds {counted(len(relations - {''}), 'relation')}. The "
            "model treats all edges alike, so those that differ only in their relation are one."
        )
    return graph


def add_edges(
    graph: RawGraph, sources: Sequence[str], targets: Sequence[str], weights: Sequence[str]
) -> None:
    written = {*sources, *targets}
    plain = respellings(written)
    for text in sorted(text for text in plain if plain[text] in written)[:1]:
        graph.notes.append(f"Ids such as {text!r} and {plain[text]!r} were taken as one node.")
    for source, target, weight in zip(sources, targets, weights, strict=True):
        graph.add_edge(plain.get(source, source), plain.get(target, target), weight)


def _fault(row: Row, ends: tuple[str, str], body: Body, numbered: bool) -> str:
    if not all(ends) or (numbered and any(map(is_missing, ends))):
        return "it lacks a source or a target"
    if header := body.header:
        longer = len(row.cells) > len(header.cells) and row.width > header.width
        if longer and body.table.unit == "line" and not all(map(is_whole, header.cells)):
            return "it has more cells than the header"
        if row.cells == header.cells and not all(map(is_whole, ends)):
            return "it repeats the header"
    return ""


def _roles(body: Body, options: ReadOptions, direction: int | None, notes: list[str]) -> Roles:
    roles = _chosen(body, options)
    _add_ends(body, roles, notes)
    filled = [k for k in range(len(body.names)) if any(row.cell(k) for row in body.sample)]
    free = [k for k in filled if k not in (*roles.values(), direction)]
    if _has_dictionaries(body):
        free = []
    numeric = [k for k in free if is_numeric([row.cell(k) for row in body.sample[:200]])]
    if "weight" not in roles:
        roles["weight"] = _weight_column(body, numeric, roles, notes)
    if "relation" not in roles:
        worded = [k for k in free if k not in numeric]
        named = [k for k in free if edge_words.heads_relation(body.heading(k))]
        found = named if body.header else [k for k in worded if _holds_words(body, k)]
        roles["relation"] = found[0] if len(found) == 1 and found[0] != roles["weight"] else None
    unused = [k for k in free if k not in roles.values() and (body.heading(k) or not body.header)]
    if unused:
        names = listed([body.names[k] for k in unused])
        notes.append(f"These columns of the edge list are not used: {names}.")
    return roles


def _chosen(body: Body, options: ReadOptions) -> Roles:
    roles: Roles = {
        role: body.names.index(find_column(body.names, name)) if name else None
        for role, name in options.columns.items()
        if role in _ROLES
    }
    used = [k for k in roles.values() if k is not None]
    for twice in {k for k in used if used.count(k) > 1}:
        raise GatvizError(f"The column {body.names[twice]!r} has two roles. Give it only one.")
    if None in (roles.get("source", 0), roles.get("target", 0)):
        raise GatvizError("An edge list needs two columns (source and target). Name both.")
    return roles


def _add_ends(body: Body, roles: Roles, notes: list[str]) -> None:
    given = [k for role in _ROLES[:2] if (k := roles.get(role)) is not None]
    if len(given) == 2:
        return
    open_roles = tuple(role for role in _ROLES[:2] if role not in roles)
    taken = [k for k in roles.values() if k is not None and k not in given]
    pair = find_ends(body, given, taken)
    if pair is None:
        raise Question(
            f"It is not clear which two of the columns {listed(body.names)} hold the ends of an "
            "edge.",
            "columns",
            body.preview("edges", **roles),
            roles=open_roles,
        )
    roles.update(zip(open_roles, (k for k in pair if k not in given), strict=True))
    if len(body.names) > 2 and named_ends(body) != [pair] and not given:
        one, other = (body.names[k] for k in pair)
        notes.append(f"By their values, {one!r} and {other!r} were taken as the ends of an edge.")


def _weight_column(body: Body, numeric: list[int], roles: Roles, notes: list[str]) -> int | None:
    named = [k for k in numeric if edge_words.heads_weight(body.heading(k))]
    surest = [k for k in named if re.fullmatch("weights?|combined.score", body.heading(k), re.I)]
    # With no header, only the usual `source target weight` says that numbers are weights.
    last_end = max(roles[role] or 0 for role in _ROLES[:2])
    unnamed = [k for k in numeric if (body.header or k > last_end) and _could_be_weights(body, k)]
    found = surest or named or unnamed
    if len(found) > 1:
        names = listed([body.names[k] for k in found])
        notes.append(f"Each of {names} could be the weight. None is until you choose one.")
    elif found and not surest:
        notes.append(f"The numbers in {body.names[found[0]]!r} were taken as the edges' weights.")
    return found[0] if len(found) == 1 else None


def _could_be_weights(body: Body, column: int) -> bool:
    cells = [row.cell(column) for row in body.sample[:200]]
    timestamps = all(re.fullmatch(r"\d{9,13}(\.\d+)?", cell) for cell in cells)
    unnamed = body.header is not None and not body.heading(column)
    headed_otherwise = edge_words.heads_no_weight(body.heading(column))
    return not (timestamps or unnamed or headed_otherwise or (counts_up(cells) and len(cells) > 3))


def _holds_words(body: Body, column: int) -> bool:
    return all(row.cell(column)[:1].isalpha() for row in body.sample[:200] if row.cell(column))


def _has_dictionaries(body: Body) -> bool:
    return not body.header and all(row.cell(2).startswith("{") for row in body.sample[:20])


def _weight_in_braces(row: Row) -> str:
    found = _NETWORKX_WEIGHT.search(" ".join(row.cells))
    return found[1] if found else ""


def _direction_column(body: Body) -> int | None:
    """Gephi's Type column."""
    for k, name in enumerate(body.names):
        if name.lower() == "type" and any(
            row.cell(k).lower() in _DIRECTIONS for row in body.sample
        ):
            return k
    return None


def _apply_directions(graph: RawGraph, directions: list[str]) -> None:
    """In a mixed graph, an undirected edge goes both ways."""
    graph.directed = "directed" in directions
    for edge, direction in enumerate(directions if graph.directed else ()):
        if direction in ("undirected", "mutual"):
            graph.sources.append(graph.targets[edge])
            graph.targets.append(graph.sources[edge])
            graph.weights.append(graph.weights[edge])
