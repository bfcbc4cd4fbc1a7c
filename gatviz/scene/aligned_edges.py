"""One list of edges, with every layer's weights lined up on it."""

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

    @cached_property
    def ratios(self) -> np.ndarray:
        return self.shares / self.uniform


class AlignedEdges:
    """Every recorded edge into some receivers, sorted by receiver and then sender.

    The edges are those of `base`, the record from before any changes, so that nothing moves.
    """

    def __init__(self, attention: Attention, base: Attention, receivers: np.ndarray) -> None:
        self.attention, self._size = attention, attention.num_nodes
        self._wanted = np.zeros(self._size, dtype=bool)
        self._wanted[receivers] = True
        self._cuts: dict[Attention, list[LayerAttention]] = {}
        self._base, own = base, self._own(base)
        keys = np.concatenate([self._key(layer.senders, layer.receivers) for layer in own])
        self._keys, first = np.unique(keys, return_index=True)
        self.receivers, self.senders = np.divmod(self._keys, self._size)
        self.origin = np.concatenate([layer.origin for layer in own])[first]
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
        found = []
        for layer in self._own(attention):
            keys, starts = np.unique(self._key(layer.senders, layer.receivers), return_index=True)
            weights = (
                layer.weights
                if len(keys) == len(layer.senders)
                else np.add.reduceat(layer.weights, starts)
            )
            found.append(take(weights, find_sorted(keys, self._keys)))
        return found

    def weighting(self, weights: np.ndarray) -> Weighting:
        known = ~np.isnan(weights)
        totals = np.add.reduceat(np.where(known, weights, 0), self._starts)
        counts = np.add.reduceat(known, self._starts, dtype=int)
        shares = weights / np.maximum(totals, 1e-30).repeat(self._degrees)
        return Weighting(weights, shares, (1 / np.maximum(counts, 1)).repeat(self._degrees))

    def find(self, senders: np.ndarray | int, receivers: np.ndarray | int) -> np.ndarray:
        """The places of these edges, or -1."""
        return find_sorted(self._keys, self._key(senders, receivers))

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
            layers = attention.layers
            self._cuts[attention] = [each.only(self._wanted[each.receivers]) for each in layers]
        return self._cuts[attention]

    def _key(self, senders: np.ndarray | int, receivers: np.ndarray | int) -> np.ndarray:
        return np.asarray(receivers) * self._size + senders


def take(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`values[places]`, with NaN where the place is -1."""
    taken = np.full((len(places), *values.shape[1:]), np.nan)
    taken[places >= 0] = values[places[places >= 0]]
    return taken


def significant(values: np.ndarray) -> list[float | None]:
    """For JSON, which has no NaN: numbers in a user's unit, which may be of any size."""
    return [None if value != value else float(f"{value:.6g}") for value in values.tolist()]
