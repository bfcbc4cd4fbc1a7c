"""A layer's weights as shares of each receiver's total: what most statistics start from."""

from functools import cached_property

import numpy as np

from gatviz.attention.record import Attention, LayerAttention
from gatviz.core.errors import GatvizError
from gatviz.core.flatness import total_variation


class Shares:
    """Arrays have a row for each edge, or for each receiver that has an edge."""

    def __init__(self, layer: LayerAttention) -> None:
        self.layer = layer
        self.starts = np.flatnonzero(np.diff(layer.receivers, prepend=-1))
        self.receivers = layer.receivers[self.starts]
        self.degrees = np.diff(self.starts, append=len(layer.receivers))
        even = self.spread(1 / self.degrees) if layer.uniform is None else self.of(layer.uniform)
        self.uniform = even[:, None]
        self.loops = layer.senders == layer.receivers

    @cached_property
    def choices(self) -> np.ndarray:
        """For each receiver, whether any of its softmaxes ran over more than one sender."""
        return (self.degrees > 1) & (self.total(self.layer.uniform_weights < 1) > 0)

    @cached_property
    def softmaxes(self) -> np.ndarray:
        """For each receiver, over how many groups of its edges a softmax ran."""
        return np.maximum(self.total(self.layer.uniform_weights).round(), 1)

    @cached_property
    def heads(self) -> np.ndarray:
        return self.of(self.layer.weights)

    @cached_property
    def mean(self) -> np.ndarray:
        return self.of(self.layer.weights.mean(1, keepdims=True))

    @cached_property
    def gcn(self) -> np.ndarray:
        return self.of(np.nan_to_num(self.layer.gcn)[:, None])

    @cached_property
    def has_gcn(self) -> np.ndarray:
        """For each receiver, whether it hears only edges that a GCN would have."""
        return self.total(np.isnan(self.layer.gcn)) == 0

    @cached_property
    def from_uniform(self) -> np.ndarray:
        """Each receiver's distance from uniform, in each head."""
        return self.distance(self.heads, self.uniform)

    @cached_property
    def reverse(self) -> np.ndarray:
        """Where the opposite edge stands; -1 for a self-loop, or if it was not recorded."""
        senders, receivers = self.layer.senders, self.layer.receivers
        size = max(senders.max(initial=0), receivers.max(initial=0)) + 1
        places = find_sorted(receivers * size + senders, senders * size + receivers)
        return np.where(self.loops, -1, places)

    def of(self, weights: np.ndarray) -> np.ndarray:
        return weights / np.maximum(self.spread(self.total(weights)), 1e-30)

    def total(self, rows: np.ndarray) -> np.ndarray:
        """For each receiver, the sum over its edges."""
        return np.add.reduceat(rows, self.starts, dtype=float) if len(rows) else rows.astype(float)

    def spread(self, rows: np.ndarray) -> np.ndarray:
        return np.repeat(rows, self.degrees, axis=0)

    def distance(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """For each receiver, the share of its weight that differs. With no weight, none does."""
        weighted = (self.total(abs(one)) > 0) & (self.total(abs(other)) > 0)
        return total_variation(one, other, self.total) * weighted

    def typical(self, rows: np.ndarray) -> np.ndarray:
        """The mean over the receivers that have a choice to make."""
        return mean_of(rows[self.choices])


def layers_of(attention: Attention) -> tuple[LayerAttention, ...]:
    """For a question about attention between nodes."""
    if not attention.layers:
        raise GatvizError(
            "This needs attention between nodes, and the model's is only in its pooling. "
            "Those weights are in attention.pooling."
        )
    return attention.layers


def mean_of(rows: np.ndarray) -> np.ndarray:
    """NaN if there are no rows."""
    return rows.mean(0) if len(rows) else np.full(rows.shape[1:], np.nan)


def find_sorted(ordered: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each wanted value first stands, or -1."""
    places = np.searchsorted(ordered, wanted)
    return np.where(np.append(ordered, -1)[places] == wanted, places, -1)
