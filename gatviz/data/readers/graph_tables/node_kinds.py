"""Whether source 1 and target 1 are one node, or two of different kinds, as users and films are."""

import re
from collections import Counter
from collections.abc import Sequence
from operator import eq, gt, lt

from gatviz.data.readers.graph_tables import edge_words
from gatviz.data.readers.graph_tables.edge_header import Body
from gatviz.data.readers.graph_tables.node_ids import fullness, is_whole, node_id
from gatviz.data.readers.options import Preview, Question

# Unrelated ids would meet in a row this many times, so that no self-loop at all is telling.
_TELLING_LOOPS = 3
_LEAST_ROWS = 12


def node_kinds(
    body: Body,
    preview: Preview,
    sources: Sequence[str],
    targets: Sequence[str],
    bipartite: bool | None,
) -> list[str]:
    """What to call the sources and the targets, if their ids meet though their kinds differ."""
    names = [preview.roles[role] for role in ("source", "target")]
    headings = [body.heading(body.names.index(name)) for name in names]
    if bipartite is None and re.match(r"% *bip\b", body.table.opening):  # as KONECT says it
        bipartite = True
    if bipartite is False or (bipartite is None and edge_words.same_kind(*headings)):
        return []
    ids = {text: node_id(text) for text in {*sources, *targets}}
    shared = {ids[text] for text in set(sources)} & {ids[text] for text in set(targets)}
    # A name in both columns is one thing. Only numbers are given out twice.
    if not shared or not (bipartite or all(map(is_whole, shared))):
        return []
    if not (different := bipartite or edge_words.different_kinds(*headings)):
        ends = [ids[text] for text in sources], [ids[text] for text in targets]
        if _numbered_together(*ends) if different is None else not _numbered_apart(*ends):
            return []
        raise Question(
            f"The id {min(shared)} is in both {names[0]!r} and {names[1]!r}, and it is not clear "
            "whether the two columns hold the same kind of node.",
            "bipartite",
            preview,
            answers={False: "One kind of node", True: "Two kinds, each with its own ids"},
        )
    kinds = [edge_words.kind_of(heading) for heading in headings]
    return kinds if all(kinds) and kinds[0] != kinds[1] else ["source", "target"]


def _numbered_together(sources: list[str], targets: list[str]) -> bool:
    """Whether the ids avoid self-loops, and fit each other as unrelated ones would not."""
    one, other = set(sources), set(targets)
    if len(sources) < _LEAST_ROWS or any(map(eq, sources, targets)):
        return False
    if _chance_loops(sources, targets) >= _TELLING_LOOPS:
        return True
    if not fullness(one | other) or 2 * len(one & other) < min(len(one), len(other)):
        return False
    ordered = any(all(map(way, map(int, sources), map(int, targets))) for way in (lt, gt))
    fill_gaps = fullness(one | other) == 1 and max(fullness(one), fullness(other)) < 1
    scattered = max(fullness(one), fullness(other)) < 0.1
    return ordered or fill_gaps or scattered


def _numbered_apart(sources: list[str], targets: list[str]) -> bool:
    """Whether each column counts its own things, and the two meet about as often as by chance."""
    fewer, more = sorted((set(sources), set(targets)), key=len)
    if len(sources) < _LEAST_ROWS or min(fullness(fewer), fullness(more)) < 0.9:
        return False
    loops = sum(map(eq, sources, targets))
    # A tree whose root is its own parent has one, and names each other node once.
    return 5 * len(fewer) < 4 * len(more) < 2 * len(sources) and (
        0 < loops < 3 * _chance_loops(sources, targets)
    )


def _chance_loops(sources: list[str], targets: list[str]) -> float:
    counts = Counter(targets)
    return sum(map(counts.__getitem__, sources)) / len(sources)
