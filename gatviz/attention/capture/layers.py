"""From one run's weighted sums to layers: a head, or a relation, may be a sum of its own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import torch

from gatviz.attention.capture.placement import Placed, place
from gatviz.attention.capture.provenance import VIRTUAL, Cause, same_values
from gatviz.attention.capture.trace import Trace
from gatviz.attention.capture.weighted_sums import WeightedSum
from gatviz.core.wording import listed
from gatviz.data.pyg.given_graph import GivenGraph

_LAST_NUMBER = r"\d+(?=\D*$)"


@dataclass(eq=False)
class CapturedLayer:
    parts: list[Placed]
    by_relation: bool = False  # whether its parts are sets of edges, and not heads

    @property
    def depth(self) -> int:
        return self.parts[0].sum.depth

    @property
    def heads(self) -> int:
        counts = [part.sum.weights.shape[1] for part in self.parts]
        return counts[0] if self.by_relation else sum(counts)

    @property
    def name(self) -> str:
        paths = [part.sum.module.split(".") for part in self.parts]
        shared = ".".join(s[0] for s in zip(*paths, strict=False) if len(set(s)) == 1)
        if self.by_relation and "<" in self.parts[0].sum.module:
            # HeteroConv keeps a layer for each relation in `convs`.
            return shared.removesuffix("convs").rstrip(".") or "HeteroConv"
        first = self.parts[0].sum.module
        return shared or (first if self.by_relation else re.sub(_LAST_NUMBER, "*", first))

    def with_first_heads(self) -> Iterator[tuple[Placed, int]]:
        first = 0
        for part in self.parts:
            yield part, first
            first += 0 if self.by_relation else part.sum.weights.shape[1]

    def take(self, part: Placed) -> bool:
        """Add a part, if it belongs here."""
        first = self.parts[0]
        if part.sum.depth != self.depth or part.all_pairs != first.all_pairs:
            return False
        if not self.by_relation and _is_another_head(first, part):
            self.parts.append(part)
        elif (self.by_relation or len(self.parts) == 1) and self._is_another_relation(part):
            self.parts.append(part)
            self.by_relation = True
        return self.parts[-1] is part

    def _is_another_relation(self, part: Placed) -> bool:
        sets = [each.relations for each in (*self.parts, part)]
        if part.sum.weights.shape[1] != self.heads or any(each is None for each in sets):
            return False
        *others, own = (each.unique() for each in sets if each is not None)
        return not torch.isin(own[own >= 0], torch.cat(others)).any() and bool((own >= 0).any())


class Capture(NamedTuple):
    layers: list[CapturedLayer]
    pooling: list[Placed]
    notes: list[str]  # on what was left out
    fixed: bool  # whether the layers are a GCN's, and have no attention


def capture(trace: Trace, graph: GivenGraph) -> Capture:
    sums = _without_round_trips(trace.sums)
    attentive = [found for found in sums if found.softmaxes]
    placed = [part for found in attentive if (part := place(found, graph))]
    placed = placed if graph.typed else _without_loops(placed)
    between = _between_nodes(placed)
    pooling = [part for each in placed if (part := _pooling(each))]
    for part in (*between, *pooling):
        for softmax in part.sum.softmaxes:
            softmax.place()
    left_out = [each for each in trace.softmaxes if each.weighed and not each.placed]
    fixed = not between and not (left_out and not pooling)
    if fixed:
        plain = (place(found, graph) for found in sums if not found.softmaxes)
        between = _between_nodes([part for part in plain if part and _is_gcn_like(part)])
    notes = [
        f"Left out: {cause.value.format(_modules(names))}."
        for cause in Cause
        if (names := [each.module for each in left_out if each.cause is cause])
    ]
    if virtual := [part.sum.module for part in placed if _has_virtual_senders(part)]:
        notes.append(
            f"Left out: the weight that nodes give to a virtual node, in {_modules(virtual)}."
        )
    return Capture(_grouped(between), pooling, notes, fixed)


def _without_round_trips(sums: list[WeightedSum]) -> list[WeightedSum]:
    """Messages go out to hyperedges and back, which are no nodes even if there are as many."""
    trips = {each for pair in pairwise(sums) if pair[0].is_reversed_by(pair[1]) for each in pair}
    return [each for each in sums if each not in trips]


def _without_loops(placed: list[Placed]) -> list[Placed]:
    """In a loop over the nodes, each sum looks like pooling, and nothing says whose it is.

    A readout that runs several times sees the same nodes, or ever fewer of them.
    """
    single = [part for part in placed if part.sum.receivers.table_length == 1]
    loops = {
        one.sum.module
        for one, other in pairwise(single)
        if one.sum.module == other.sum.module and not torch.isin(other.senders, one.senders).all()
    }
    return [part for part in placed if part.sum.module not in loops]


def _is_gcn_like(part: Placed) -> bool:
    return not part.all_pairs and not bool((part.sum.weights < 0).any())


def _grouped(parts: list[Placed]) -> list[CapturedLayer]:
    layers: list[CapturedLayer] = []
    for part in parts:
        if not any(layer.take(part) for layer in layers):
            layers.append(CapturedLayer([part]))
    return layers


def _between_nodes(placed: list[Placed]) -> list[Placed]:
    parts = (
        each.only((each.senders != VIRTUAL) & (each.receivers != VIRTUAL))
        if each.has_virtual
        else each
        for each in placed
    )
    # A layer still counts when its graph has no edges.
    return [
        part
        for part, whole in zip(parts, placed, strict=True)
        if len(part.senders) or not len(whole.senders)
    ]


def _pooling(part: Placed) -> Placed | None:
    """What virtual receivers give to the nodes. Padding sends nothing, and is no virtual node."""
    if not part.has_virtual:
        return None
    virtual = part.receivers == VIRTUAL
    if not bool(virtual.all()) and not _has_virtual_senders(part):
        return None
    into = part.only(virtual & (part.senders != VIRTUAL))
    return into if len(into.senders) else None


def _has_virtual_senders(part: Placed) -> bool:
    return part.has_virtual and bool(
        ((part.senders == VIRTUAL) & (part.receivers != VIRTUAL)).any()
    )


def _is_another_head(one: Placed, other: Placed) -> bool:
    """Single heads on the same edges, from one module or from numbered ones."""
    names = [part.sum.module for part in (one, other)]
    stems = {re.sub(_LAST_NUMBER, "#", name) for name in names}
    numbered = len(stems) == 1 and (names[0] == names[1] or re.search(r"\.#|head|att", min(stems)))
    single = one.sum.weights.shape[1] == other.sum.weights.shape[1] == 1
    return bool(
        numbered
        and one.sum.softmaxes
        and single
        and same_values(one.senders, other.senders)
        and same_values(one.receivers, other.receivers)
    )


def _modules(names: list[str]) -> str:
    return listed([name or "forward" for name in dict.fromkeys(names)], 4)
