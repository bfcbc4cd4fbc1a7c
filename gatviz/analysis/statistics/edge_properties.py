"""The simple properties of an edge that a head's weights may follow, and their words."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from gatviz.analysis.statistics.shares import find_sorted
from gatviz.attention.record import Attention, EdgeOrigin, LayerAttention
from gatviz.core.edges import Features, SparseRows
from gatviz.core.objectives import NO_CLASS
from gatviz.data.naming import Naming

# Of classes, types, elements or bonds, only the commonest are tried by name.
MAX_NAMED = 12
NUMBERS_AT_ONCE = 1_000_000
_ELEMENTS = {
    "H": "hydrogen", "B": "boron", "C": "carbon", "N": "nitrogen", "O": "oxygen", "F": "fluorine",
    "Si": "silicon", "P": "phosphorus", "S": "sulfur", "Cl": "chlorine", "Se": "selenium",
    "Br": "bromine", "I": "iodine", "other": "rare elements",
}  # fmt: skip


class EdgeProperty(NamedTuple):
    rule: str
    values: np.ndarray  # [edges], NaN where it is unknown
    high: str  # what a head does that gives more weight to high values
    low: str


def edge_properties(attention: Attention, layer: LayerAttention) -> list[EdgeProperty]:
    """Those that the record knows, the plainest first."""
    naming, senders, receivers = attention.naming, layer.senders, layer.receivers
    graph, start = attention.data.graph, naming.span.start
    heard, hearing = torch.from_numpy(senders + start), torch.from_numpy(receivers + start)
    degrees = graph.edges.degrees[heard] + (0 if graph.left_out is None else graph.left_out[heard])
    similarity = _cosines(graph.features, heard, hearing)
    return [
        EdgeProperty("self", (senders == receivers) * 1.0, "listens to itself", "avoids itself"),
        _flag("planted", layer.origin == EdgeOrigin.PLANTED, "the planted random edges"),
        *(_chemistry if naming.domain.molecules else _classes)(naming, senders, receivers),
        EdgeProperty(
            "degree",
            np.log(np.maximum(degrees.numpy(), 1.0)),
            "favours high-degree neighbours",
            "favours low-degree neighbours",
        ),
        _flag("similarity", similarity, "neighbours with similar features"),
    ]


def _flag(rule: str, values: np.ndarray, whom: str) -> EdgeProperty:
    return EdgeProperty(rule, values.astype(float), f"favours {whom}", f"avoids {whom}")


def _classes(naming: Naming, senders: np.ndarray, receivers: np.ndarray) -> Iterator[EdgeProperty]:
    heard, hearing = naming.classes[senders], naming.classes[receivers]
    known = (heard != NO_CLASS) & (hearing != NO_CLASS)
    yield _flag("class", np.where(known, heard == hearing, np.nan), "neighbours of its own class")
    if (kinds := naming.kinds(senders)) is not None:
        for name, values in _levels(kinds):
            yield _flag("class", values, f"neighbours of {naming.domain.kind_noun} “{name}”")


def _chemistry(
    naming: Naming, senders: np.ndarray, receivers: np.ndarray
) -> Iterator[EdgeProperty]:
    if (elements := naming.kinds(senders)) is not None:
        for symbol, values in _levels(elements):
            yield _flag("element", values, _ELEMENTS.get(symbol, symbol))
    ends = (*naming.locate(senders), naming.locate(receivers)[1])
    bonds = np.array([*map(naming.domain.bond_kind, *(end.tolist() for end in ends))], object)
    for name, values in _levels(bonds):
        if name == "no bond":
            yield _flag("bond", 1 - values, "the atoms that it is bonded to")
        elif name != "self":
            yield _flag("bond", values, f"{'unusual' if name == 'other' else name} bonds")


def _levels(names: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Each name against the rest. The rarer come first: of two, the rare one is the one to name."""
    counts = Counter(names.tolist())
    codes = {name: code for code, name in enumerate(counts)}
    coded = np.array([codes[name] for name in names.tolist()])
    unknown = coded == codes.get(None, -1)
    counts.pop(None, None)
    for name, _ in reversed(counts.most_common(MAX_NAMED)):
        yield name, np.where(unknown, np.nan, coded == codes[name])


def _cosines(features: Features, one: torch.Tensor, other: torch.Tensor) -> np.ndarray:
    """NaN for a node without features."""
    entries = features.entries if isinstance(features, SparseRows) else features
    size = NUMBERS_AT_ONCE * features.shape[0] // max(entries.numel(), 1) + 1
    parts = [
        _products(features[left], features[right])
        for left, right in zip(one.split(size), other.split(size), strict=True)
    ]
    products, left, right = np.concatenate(parts, 1, dtype=float)
    with np.errstate(all="ignore"):
        cosines = products / np.sqrt(left * right)
    return np.where(np.isfinite(cosines), cosines, np.nan)


def _products(left: Features, right: Features) -> np.ndarray:
    """[3, rows]: the dot products of left with right, and of each with itself."""
    if isinstance(left, SparseRows) and isinstance(right, SparseRows):
        count, width = left.shape
        rows = [each.pattern.receivers.numpy() for each in (left, right)]
        mine, theirs = left.entries.numpy(), right.entries.numpy()
        shared = find_sorted(
            rows[1] * width + right.pattern.senders.numpy(),
            rows[0] * width + left.pattern.senders.numpy(),
        )
        terms = (rows[0], mine * np.append(theirs, 0)[shared]), (rows[0], mine**2)
        return np.stack([np.bincount(*each, count) for each in (*terms, (rows[1], theirs**2))])
    a, b = left.to_dense().detach().float(), right.to_dense().detach().float()
    return torch.stack([(a * b).sum(1), (a * a).sum(1), (b * b).sum(1)]).numpy()
