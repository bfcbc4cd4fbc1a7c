"""Which two columns of an edge list hold the ends: by its header, or else by their values."""

import re
from collections.abc import Iterable, Sequence
from itertools import combinations
from sys import intern
from typing import NamedTuple

from gatviz.data.readers.graph_tables import edge_words
from gatviz.data.readers.graph_tables.edge_header import Body
from gatviz.data.readers.graph_tables.node_ids import counts_up, is_whole, node_id
from gatviz.data.readers.tables.numbers import is_missing, looks_numeric
from gatviz.data.readers.tables.table import Row

Pair = tuple[int, int]
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d{1,4}[/.-]\d\d?[/.-]\d{2,4}( .*)?|\d\d?:\d\d(:\d\d)?")
_YEAR = re.compile(r"(18|19|20)\d\d")
_MOST_CANDIDATES = 30
_MOST_COMPARED_ROWS = 50_000
# How many times better than the next the best pair must be, and the least that numbers must share.
_MARGIN, _LEAST_OVERLAP = 2, 0.2


class Column(NamedTuple):
    cells: list[str]
    values: set[str]
    whole: bool  # whole numbers meet by chance, and names do not

    @property
    def is_key(self) -> bool:
        return len(self.values) == len(self.cells)


def named_ends(body: Body) -> list[Pair]:
    """The pairs that the header names, unless they hold dates or measurements."""
    pairs = edge_words.named_pairs(body.header.cells) if body.header else []
    if len(body.names) == 2 or (pairs and edge_words.named_pairs(body.names, marks=False)):
        return [pair for pair in pairs if not _is_start_and_end(body, pair)]
    return [pair for pair in pairs if all(_could_be_ids(body.sample, k) for k in pair)]


def find_ends(body: Body, given: Sequence[int], taken: Iterable[int]) -> Pair | None:
    """None if the evidence does not settle it. `given` is an end that the user chose, if any."""
    free = set(range(len(body.names))).difference(taken)
    named = [pair for pair in named_ends(body) if set(given) <= set(pair) <= free]
    if named:
        return _checked_by_values(body, named[0], free, given) if len(named) == 1 else None
    filled = [k for k in sorted(free) if any(row.cell(k) for row in body.sample)]
    options = sorted({*given, *(k for k in _candidates(body) if k in free)})
    for two in (filled, options):
        if len(two) == 2:
            return two[0], two[1]
    if len(options) > _MOST_CANDIDATES:
        return None
    columns = _columns(body, options)
    return _sharing_pair(columns, given) or _two_kinds_of_name(columns, given)


def values_suggest_edges(body: Body) -> bool:
    """Whether names recur as they do in a graph, and not as in a table of measurements."""
    columns = _columns(body.sample, _candidates(body)[:_MOST_CANDIDATES])
    if len(columns) < 2:
        return False
    named = [column for column in columns.values() if not column.whole]
    if any(_overlap(one, other) for one, other in combinations(named, 2)):
        return True
    # A column that names each row makes the table a list of those things.
    keys = [body.heading(k) for k, column in columns.items() if column.is_key and not column.whole]
    if any(not re.search("edge|link|interaction", key, re.I) for key in keys) and body.header:
        return len(keys) == 1 and len(body.names) == len(named) == 2 and not _is_list(body)
    if len(columns) - len(named) >= 2:
        return True
    repeating = sum(not column.is_key for column in columns.values())
    return repeating >= 2 or (repeating == 1 and len(named) == len(columns) == 2)


def _is_list(body: Body) -> bool:
    return any(re.fullmatch("id|name|label|class|group", name, re.I) for name in body.names)


def _is_start_and_end(body: Body, pair: Pair) -> bool:
    """`from` and `to` can bound a period."""
    dates = all(_DATE.fullmatch(row.cell(pair[0])) for row in body.sample[:20])
    return dates and bool(body.sample) and len(body.names) > 3


def _checked_by_values(
    body: Body, named: Pair, free: set[int], given: Sequence[int]
) -> Pair | None:
    """The pair that the header names, unless its words can mean something else and the values of
    another pair make a better graph."""
    others = [k for k in _candidates(body) if k in free and k not in named][:_MOST_CANDIDATES]
    if not others:
        return named
    columns = _columns(body.sample, sorted([*named, *others]))
    ends = [columns[k] for k in named]
    period = all(edge_words.heads_period(body.heading(k)) and columns[k].whole for k in named)
    if _overlap(*ends) and not period:
        return named
    # `from_name` only says more about `from`.
    end_words = set(edge_words.words(" ".join(map(body.heading, named))))
    others = [k for k in others if end_words.isdisjoint(edge_words.words(body.heading(k)))]
    rivals = {k: columns[k] for k in sorted(others if period else [*named, *others])}
    if rival := _sharing_pair(rivals, given):
        one, other = (columns[k] for k in rival)
        gain = _simplicity(one, other) - _simplicity(*ends)
        if not one.whole and gain >= 0:
            return rival if gain else None
        if gain > 0.1 and _simplicity(one, other) == 1:
            return None
    years = period and all(_YEAR.fullmatch(value) for end in ends for value in end.values)
    return None if (years and len(others) > 1) or _source_is_provenance(body, named) else named


def _source_is_provenance(body: Body, pair: Pair) -> bool:
    """In `drug, target, source`, the source is the database that an edge came from."""
    others = [k for k in _candidates(body) if k not in pair]
    if body.heading(pair[0]).lower() != "source" or not others:
        return False
    columns = _columns(body.sample, [*pair, *others[:_MOST_CANDIDATES]])
    source, target = columns[pair[0]], columns[pair[1]]
    return not source.values & target.values and any(
        edge_words.heads_nodes(body.heading(k))
        and edge_words.kind_of(body.heading(k))
        and len(column.values) > len(source.values)
        for k, column in columns.items()
        if k not in pair
    )


def _candidates(body: Body) -> list[int]:
    rows = body.sample[:1000]
    # networkx writes an edge's attributes after it, as a dictionary.
    braces = (k for row in rows for k, cell in enumerate(row.cells) if k > 1 and cell[:1] == "{")
    found = [
        k
        for k in range(min(braces, default=len(body.names)))
        if not edge_words.heads_property(body.heading(k)) and _could_be_ids(rows, k)
    ]
    numbering = [
        k
        for k in found
        if body.header
        and edge_words.heads_row_number(body.heading(k))
        and counts_up([row.cell(k) for row in rows])
    ]
    rest = [k for k in found if k not in numbering]
    # In `id, name, manager` the numbers are the nodes.
    ids = any(body.heading(k).lower() == "id" for k in numbering)
    if ids and sum(column.whole for column in _columns(rows, rest).values()) == 1:
        return found
    return rest if len(rest) > 1 or not ids else found


def _could_be_ids(rows: Sequence[Row], column: int) -> bool:
    cells = [row.cell(column) for row in rows[:1000] if row.cell(column)]
    given = [cell for cell in cells if not is_missing(cell)]
    if 2 * len(cells) < len(rows[:1000]) or not given:
        return False
    measured = all(map(looks_numeric, given)) and not all(map(is_whole, given))
    return not measured and not all(map(_DATE.fullmatch, given))


def _columns(rows: Iterable[Row], numbers: Sequence[int]) -> dict[int, Column]:
    cells: dict[int, list[str]] = {k: [] for k in numbers}
    for row in rows:
        for k, column in cells.items():
            column.append(intern(row.cell(k)))
    return {k: _column(column) for k, column in cells.items()}


def _column(cells: list[str]) -> Column:
    ids = {cell: node_id(cell) for cell in set(cells)}
    values = {value for value in ids.values() if not is_missing(value)}
    return Column([ids[cell] for cell in cells], values, all(map(is_whole, values)))


def _overlap(one: Column, other: Column) -> float:
    shared = len(one.values & other.values)
    return shared / max(len(one.values) + len(other.values) - shared, 1)


def _simplicity(one: Column, other: Column) -> float:
    """The share of rows that would be a new edge between two different nodes."""
    step = len(one.cells) // _MOST_COMPARED_ROWS + 1
    pairs = list(zip(one.cells[::step], other.cells[::step], strict=True))
    return len({pair for pair in pairs if pair[0] != pair[1]}) / len(pairs)


def _sharing_pair(columns: dict[int, Column], given: Sequence[int]) -> Pair | None:
    """The pair that shares its values far better than any other, and makes a graph of them."""
    pairs = [pair for pair in combinations(columns, 2) if set(given) <= set(pair)]
    scores = {
        (a, b): overlap * _simplicity(columns[a], columns[b]) ** 2
        for a, b in pairs
        if (overlap := _overlap(columns[a], columns[b]))
    }
    scores = _without_row_numbers(scores, columns)
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    if not ranked or not scores[ranked[0]]:
        return None
    best = ranked[0]
    one, other = (columns[k] for k in best)
    if any(scores[best] < _MARGIN * scores[pair] for pair in ranked[1:2]):
        return None
    if one.whole and other.whole and _overlap(one, other) < _LEAST_OVERLAP:
        return None
    return None if _has_rival(best, columns) else best


def _without_row_numbers(
    scores: dict[Pair, float], columns: dict[int, Column]
) -> dict[Pair, float]:
    """A count can be a tree's nodes, so it is set aside only for a flawless pair of others."""
    counts = {k for k, column in columns.items() if column.is_key and counts_up(column.cells)}
    others = {pair: score for pair, score in scores.items() if not counts.intersection(pair)}
    rows = len(next(iter(columns.values())).cells) if counts else 0
    # The more rows there are, the less likely it is that a pair is flawless by chance.
    least = 0.5 if rows < 50 else _LEAST_OVERLAP
    flawless = rows >= 12 and any(
        score > least and _simplicity(columns[a], columns[b]) == 1
        for (a, b), score in others.items()
    )
    return others if flawless else scores


def _two_kinds_of_name(columns: dict[int, Column], given: Sequence[int]) -> Pair | None:
    """The only two columns of names, if they make a flawless graph and no numbers do."""
    named = [k for k, column in columns.items() if not column.whole]
    if len(named) != 2 or not set(given) <= set(named) or any(columns[k].is_key for k in named):
        return None
    numbers = [column for column in columns.values() if column.whole and not column.is_key]
    if any(_overlap(*pair) and _simplicity(*pair) == 1 for pair in combinations(numbers, 2)):
        return None
    return (named[0], named[1]) if _simplicity(*(columns[k] for k in named)) == 1 else None


def _has_rival(best: Pair, columns: dict[int, Column]) -> bool:
    """Two kinds of node share nothing, while a rating or a count meets their ids by chance."""
    one, other = (columns[k] for k in best)
    simplicity = _simplicity(one, other)
    if simplicity == 1 or not (one.whole or simplicity < 0.5):
        return False
    recurring = [column for column in columns.values() if 2 * len(column.values) <= len(one.cells)]

    return any(
        _simplicity(*pair) > max(simplicity + 0.1, 0.95) for pair in combinations(recurring, 2)
    )
