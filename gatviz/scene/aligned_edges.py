"""One list of edges, with every layer's weights lined up on it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from gatviz.analysis.statistics.shares import find_sorted
from gatviz.attention.record import Attention, EdgeOrigin, LayerAttention


@dataclass(frozen=True)
class Weighting:
    """One head's weights, or a mean of heads, on aligned edges. NaN where an edge has none."""

    weights: np.ndarray
    shares: np.ndarray  # of the receiver's total; the weights themselves, except for GCN
    uniform: np.ndarray  # the share that a plain mean would give
    # The weight from equal scores, where the softmax did not run over each receiver's edges.
    even: np.ndarray | None = None

    @cached_property
    def ratios(self) -> np.ndarray:
        if self.even is None:
            return self.shares / self.uniform
        # Where one softmax covers the receiver's edges, colours show shares, as elsewhere.
        whole = np.isclose(self.even, self.uniform, rtol=1e-3)
        return np.where(whole, self.shares, self.weights) / self.even


class AlignedEdges:
    """Every recorded edge into some receivers, sorted by receiver and then sender.

    The edges are those of `base`, the record from before any changes, so that nothing moves.
    A pair has one edge for each of its relations. Edges out of `sender` are kept too, for their
    weights alone.
    """

    def __init__(
        self, attention: Attention, base: Attention, receivers: np.ndarray, sender: int = -1
    ) -> None:
        self.attention, self._size, self._sender = attention, attention.num_nodes, sender
        self._wanted = np.zeros(self._size, dtype=bool)
        self._wanted[receivers] = True
        self._cuts: dict[Attention, list[LayerAttention]] = {}
        self._base, own = base, self._own(base)
        pairs = _joined(self._pair(layer.senders, layer.receivers) for layer in own)
        relations = _joined(map(_relations, own))
        self._slots = int(relations.max(initial=-1)) + 2
        known = relations >= 0
        named = np.unique(pairs[known] * self._slots + relations[known]) // self._slots
        self._parallel = named[1:][np.diff(named) == 0]
        keys = _joined(map(self._keys_of, own))
        self._keys, first = np.unique(keys, return_index=True)
        self._pairs, self.relations = pairs[first], relations[first]
        self.relations[np.searchsorted(self._keys, keys[known])] = relations[known]
        self.receivers, self.senders = np.divmod(self._pairs, self._size)
        self.origin = _joined(layer.origin for layer in own)[first]
        self.added, self.filler = self.origin != EdgeOrigin.DATA, self.origin == EdgeOrigin.FILLER
        self._starts = np.flatnonzero(np.diff(self.receivers, prepend=-1))
        self._degrees = np.diff(self._starts, append=len(self))

    def __len__(self) -> int:
        return len(self._keys)

    @cached_property
    def layers(self) -> list[np.ndarray]:
        return self.line_up(self.attention)

    @cached_property
    def gcn(self) -> Weighting:
        weights = np.full(len(self), np.nan)
        for layer in self._own(self.attention):
            weights[self.find(layer.senders, layer.receivers)] = layer.gcn
        return self.weighting(np.where(self.filler, np.nan, weights))

    @cached_property
    def peaks(self) -> np.ndarray:
        """Each edge's largest weight in any head: what a cut must least lose."""
        layers = self.layers if self._base is self.attention else self.line_up(self._base)
        return reduce(np.fmax, (head for layer in layers for head in layer.T), np.zeros(len(self)))

    def line_up(self, attention: Attention) -> list[np.ndarray]:
        """Any record's weights on these edges: [edges, heads] for each layer. Copies add up."""
        return [self._summed(layer, layer.weights) for layer in self._own(attention)]

    def evens(self, attention: Attention) -> list[np.ndarray | None]:
        """For each layer, the weights from equal scores, unless they are 1 over the degree."""
        found = []
        for layer in self._own(attention):
            plain = layer.uniform is None and (np.diff(self._keys_of(layer)) > 0).all()
            found.append(None if plain else self._summed(layer, layer.uniform_weights))
        return found

    def weighting(self, weights: np.ndarray, even: np.ndarray | None = None) -> Weighting:
        if even is not None:
            return Weighting(weights, self._shares(weights), self._shares(even), even)
        counts = np.add.reduceat(~np.isnan(weights), self._starts, dtype=int)
        uniform = (1 / np.maximum(counts, 1)).repeat(self._degrees)
        return Weighting(weights, self._shares(weights), uniform)

    def find(self, senders: np.ndarray | int, receivers: np.ndarray | int) -> np.ndarray:
        """The places of these pairs' first edges, or -1."""
        return find_sorted(self._pairs, self._pair(senders, receivers))

    def find_all(
        self, senders: np.ndarray | int, receivers: np.ndarray | int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Which pair each edge is of, and its place. A pair with no edge gets one -1."""
        firsts = self.find(senders, receivers)
        if not len(self._parallel):
            return np.arange(len(firsts)), firsts
        lasts = np.searchsorted(self._pairs, self._pair(senders, receivers), "right")
        counts = np.where(firsts < 0, 1, lasts - firsts)
        pairs = np.arange(len(firsts)).repeat(counts)
        return pairs, firsts[pairs] + np.arange(len(pairs)) - np.searchsorted(pairs, pairs)

    def among_parallel(self, place: int) -> tuple[int, int]:
        """Which of its pair's edges this is, and how many there are."""
        if not len(self._parallel):
            return 0, 1
        first, last = np.searchsorted(self._pairs, self._pairs[place] + np.arange(2)).tolist()
        return int(place) - first, last - first

    def relation(self, place: int) -> str:
        """Its name; empty if the edge has none."""
        if self._slots == 1 or place < 0:
            return ""
        index = int(self.relations[place])
        names = self.attention.data.domain.relation_names
        return "" if index < 0 else names[index] if index < len(names) else f"relation {index}"

    def note(self, place: int) -> str:
        """Where an edge is from, if not from the data."""
        return self._origin_names[int(self.origin[place])]

    def notes(self) -> list[str]:
        return [self._origin_names[each] for each in np.unique(self.origin[self.added]).tolist()]

    @cached_property
    def _origin_names(self) -> dict[int, str]:
        return {
            EdgeOrigin.DATA: "",
            EdgeOrigin.PLANTED: "planted",
            EdgeOrigin.FILLER: f"no {self.attention.data.domain.edge_noun}",
            EdgeOrigin.MODEL: "made by the model",
        }

    def _own(self, attention: Attention) -> list[LayerAttention]:
        if attention not in self._cuts:
            self._cuts[attention] = [
                each.only(self._wanted[each.receivers] | (each.senders == self._sender))
                for each in attention.layers
            ]
        return self._cuts[attention]

    def _summed(self, layer: LayerAttention, values: np.ndarray) -> np.ndarray:
        keys = self._keys_of(layer)
        if not (np.diff(keys) > 0).all():
            order = np.argsort(keys, kind="stable")
            keys, starts = np.unique(keys[order], return_index=True)
            values = np.add.reduceat(values[order], starts)
        return take(values, find_sorted(keys, self._keys))

    def _shares(self, weights: np.ndarray) -> np.ndarray:
        totals = np.add.reduceat(np.where(np.isnan(weights), 0, weights), self._starts)
        return np.asarray(weights / np.maximum(totals, 1e-30).repeat(self._degrees))

    def _pair(self, senders: np.ndarray | int, receivers: np.ndarray | int) -> np.ndarray:
        return np.asarray(receivers) * self._size + senders

    def _keys_of(self, layer: LayerAttention) -> np.ndarray:
        """Only a pair with several relations is split, so layers that ignore them line up."""
        pairs = self._pair(layer.senders, layer.receivers)
        if not len(self._parallel):
            return pairs
        slots = np.minimum(_relations(layer) + 1, self._slots - 1)
        return np.asarray(pairs * self._slots + slots * np.isin(pairs, self._parallel))


def _relations(layer: LayerAttention) -> np.ndarray:
    return np.full(len(layer.senders), -1) if layer.relations is None else layer.relations


def _joined(arrays: Iterable[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.zeros(0, dtype=int), *arrays])


def take(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`values[places]`, with NaN where the place is -1."""
    taken = np.full((len(places), *values.shape[1:]), np.nan)
    found = places >= 0
    taken[found] = values[places[found]]
    return taken


def significant(values: np.ndarray) -> list[float | None]:
    """For JSON, which has no NaN: numbers in a user's unit, which may be of any size."""
    return [None if value != value else float(f"{value:.6g}") for value in values.tolist()]
