"""One list of edges, with every layer's weights lined up on it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gatviz.attention.record import Attention


@dataclass(frozen=True)
class Weighting:
    """One head's weights, or a mean of heads, on a field. NaN where an edge has none."""

    weights: np.ndarray
    shares: np.ndarray  # of the receiver's total; the weights themselves, except for GCN
    uniform: np.ndarray  # the share that a plain mean would give

    @property
    def ratios(self) -> np.ndarray:
        return self.shares / self.uniform


class Field:
    """Every recorded edge into some receivers, sorted by receiver and then sender."""

    def __init__(self, attention: Attention, receivers: np.ndarray) -> None:
        self.attention, self._size = attention, attention.num_nodes
        layers = attention.layers
        kept = [np.isin(layer.receivers, receivers) for layer in layers]
        pairs = list(zip(layers, kept, strict=True))
        keys = np.concatenate([self._key(la.senders[k], la.receivers[k]) for la, k in pairs])
        self._keys, first = np.unique(keys, return_index=True)
        self.receivers, self.senders = np.divmod(self._keys, self._size)
        self.added = np.concatenate([layer.added[k] for layer, k in pairs])[first]
        self._gcn = np.concatenate([layer.gcn[k] for layer, k in pairs])[first]
        self._groups = np.unique(self.receivers, return_inverse=True)[1]

    def __len__(self) -> int:
        return len(self._keys)

    @cached_property
    def layers(self) -> list[np.ndarray]:
        return self.line_up(self.attention)

    @cached_property
    def gcn(self) -> Weighting:
        absent = self.added & self.attention.config.design.all_pairs
        return self.weighting(np.where(absent, np.nan, self._gcn))

    @cached_property
    def peaks(self) -> np.ndarray:
        """Each edge's largest weight in any head: what a cut must least lose."""
        return np.nan_to_num(np.concatenate(self.layers, 1)).max(1)

    def line_up(self, attention: Attention) -> list[np.ndarray]:
        """Any record's weights on these edges: [edges, heads] for each layer."""
        return [
            take(layer.weights, _find(self._key(layer.senders, layer.receivers), self._keys))
            for layer in attention.layers
        ]

    def weighting(self, weights: np.ndarray) -> Weighting:
        totals = np.bincount(self._groups, np.nan_to_num(weights))[self._groups]
        counts = np.bincount(self._groups, ~np.isnan(weights))[self._groups]
        return Weighting(weights, weights / np.maximum(totals, 1e-30), 1 / np.maximum(counts, 1))

    def find(self, senders: np.ndarray | int, receivers: np.ndarray | int) -> np.ndarray:
        """The places of these edges, or -1."""
        return _find(self._keys, self._key(senders, receivers))

    def _key(self, senders: np.ndarray | int, receivers: np.ndarray | int) -> np.ndarray:
        return np.asarray(receivers) * self._size + senders


def take(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`values[places]`, with NaN where the place is -1."""
    taken = np.full((len(places), *values.shape[1:]), np.nan)
    taken[places >= 0] = values[places[places >= 0]]
    return taken


def numbers(values: np.ndarray, decimals: int = 5) -> list[float | None]:
    """Rounded for JSON, which has no NaN."""
    return [None if value != value else value for value in values.round(decimals).tolist()]


def _find(ordered: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    places = np.searchsorted(ordered, wanted)
    return np.where(np.append(ordered, -1)[places] == wanted, places, -1)
