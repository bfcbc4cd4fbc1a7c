"""What the words in the header of an edge list say about its columns."""

import re
from collections.abc import Sequence
from itertools import permutations


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words for an edge's two ends, surest first. The last ones only mark two columns as a pair.
_ENDS = (
    (_set("source src"), _set("target tgt trg dst dest destination sink")),
    (_set("from sender origin orig"), _set("to target receiver recipient dst dest destination")),
    (_set("head subject subj"), _set("tail object obj")),
    (_set("citing parent follower bait caller"), _set("cited child followee followed prey callee")),
    (_set("u"), _set("v")),
    (_set("start"), _set("end")),
)
_MARKS = (("1", "2"), ("a", "b"), ("i", "j"), ("x", "y"), ("0", "1"), ("left", "right"))
_ID = _set("id ids uid suid idx index key no number code node vertex")
_NAME = _set("name symbol official label preferred")
_KINDS = _set(
    "user customer person author actor student member employee patient player character item "
    "product movie film book song artist paper article course group event tag page word gene "
    "protein interactor drug compound ligand disease entity airport station city country team"
)
_SAME_KIND = _set(
    "friend neighbor neighbour manager boss supervisor mentor partner contact coauthor reference "
    "cites cited follows following other next previous reports parent referrer related similar"
)
_TIME = _set("time timestamp date datetime year month day ts")
_WEIGHT = _set(
    "weight weights value strength count score w rating distance cost confidence similarity "
    "correlation frequency amount capacity length"
)
_SIGNIFICANCE = _set("p q pvalue qvalue pval qval padj fdr evalue")
_RELATION = _set("relation relationship rel predicate interaction type")
_PROPERTY = (_TIME | _WEIGHT | _RELATION) - {"interaction"} | _set(
    "organism taxid taxon tax species synonyms alias aliases alt port lat lon lng latitude "
    "longitude position pos degree age sex gender class category database sign"
)
_ROW_NUMBER = _set("no nr n row index idx id unnamed 0 number edge link")


def words(cell: str) -> list[str]:
    """`FromNodeId`, `from_node_id` and `#From node ID` have the same words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).casefold()
    spaced = re.sub(r"(node|user|item|movie|source|target|from|to)(?=id\b|node)", r"\1 ", spaced)
    return re.findall(r"[^\W\d_]+|\d+", spaced)


def named_pairs(header: Sequence[str], marks: bool = True) -> list[tuple[int, int]]:
    """The pairs of columns that the header names best as ends. More than one is a tie.

    `marks` admits pairs such as `gene1` and `gene2`, which could also be two nodes.
    """
    named = {k: set(words(cell)) for k, cell in enumerate(header[:100])}
    named = {k: found for k, found in named.items() if found and not found & _PROPERTY}
    ranks = {
        (a, b): rank
        for a, b in permutations(named, 2)
        if (rank := _rank(named[a], named[b], marks))
    }
    best = min(ranks.values(), default=None)
    return [pair for pair, rank in ranks.items() if rank == best]


def _rank(source: set[str], target: set[str], marks: bool) -> tuple[int, int] | None:
    common = source & target
    one, other = source - target - _ID, target - source - _ID
    if len(one) != 1 or len(other) != 1:
        return None
    pair = (min(one), min(other))
    # BioGRID names each gene in five ways, and only its symbol is never missing.
    plain = common <= _KINDS | {"node"} or {"official", "symbol"} <= common
    naming = 0 if plain else 1 if common & _ID else 2 if common & _NAME else 3
    for tier, (sources, targets) in enumerate(_ENDS):
        if pair[0] in sources and pair[1] in targets:
            # A bare "start" and "end" are as often times or positions.
            return len(_ENDS) + 1 if pair[0] == "start" and not common else tier, naming
    about_nodes = common & (_KINDS | _ID | _NAME)
    return (len(_ENDS), naming) if marks and pair in _MARKS and about_nodes else None


def is_heading(cell: str) -> bool:
    """Whether a cell is made only of words that head columns."""
    known = _ID | _NAME | _KINDS | _SAME_KIND | _PROPERTY | _RELATION | {"source", "target"}
    return len(cell) > 1 and bool(found := set(words(cell))) and found <= known


def heads_property(cell: str) -> bool:
    """Whether a column is headed as something other than nodes."""
    found = set(words(cell))
    return bool(found & (_PROPERTY | _RELATION)) and not found & (_KINDS | {"node"})


def heads_row_number(cell: str) -> bool:
    return set(words(cell)) <= _ROW_NUMBER


def heads_weight(cell: str) -> bool:
    return bool(_WEIGHT.intersection(words(cell)[-1:])) and _SIGNIFICANCE.isdisjoint(words(cell))


def heads_no_weight(cell: str) -> bool:
    """Whether numbers under this heading are times, ids or p-values."""
    return heads_nodes(cell) or bool((_TIME | _ID | _RELATION | _SIGNIFICANCE) & set(words(cell)))


def heads_period(cell: str) -> bool:
    """Whether a word for an edge's end can as well bound a period."""
    return cell.lower() in ("from", "to", "start", "end")


def heads_relation(cell: str) -> bool:
    found = set(words(cell))
    return bool(found & _RELATION) and found <= _RELATION | {"edge", "link", "name"}


def heads_nodes(cell: str) -> bool:
    return bool((_ID | _KINDS | {"name"}).intersection(words(cell))) and not heads_property(cell)


def kind_of(cell: str) -> str:
    """`movie` for `movieId`."""
    return " ".join(word for word in words(cell) if word not in _ID | _NAME)


def same_kind(source: str, target: str) -> bool:
    """Whether two headings say that their nodes are of one kind."""
    related = _SAME_KIND.intersection(words(source) + words(target))
    return bool(_kinds(source) & _kinds(target) or related or named_pairs([source, target]))


def different_kinds(source: str, target: str) -> bool | None:
    """For other headings: whether they name two kinds of node. None if they only suggest it."""
    one, other = _kinds(source), _kinds(target)
    if not one or not other:
        return False
    if one <= _KINDS and other <= _KINDS:
        return True
    with_ids = all("id" in words(cell) for cell in (source, target))
    return None if with_ids or (one | other) & _KINDS else False


def _kinds(cell: str) -> set[str]:
    return {word.removesuffix("s") for word in kind_of(cell).split()}
