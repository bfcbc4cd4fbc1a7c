"""A sample of a layer's softmaxes, and how much of their weights one property of an edge explains.

A head's pattern is its KL divergence from uniform, summed over the softmaxes. A property x is
fitted as the softmax of `slope * x`, and explains the part of that divergence which it removes.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gatviz.attention.record import LayerAttention

SAMPLE_EDGES, SAMPLE_RECEIVERS, MAX_DEGREE = 3500, 60, 5000
FOLDS = 5
# In standard deviations of a property. The log-sum-exp of each serves every head and fold.
_STEEPNESS = np.geomspace(0.04, 16, 24, dtype=np.float32)
SLOPES = np.concatenate([-_STEEPNESS[::-1], np.zeros(1, np.float32), _STEEPNESS])
_TINY = 1e-30


def sample_of(layer: LayerAttention) -> tuple[LayerAttention, int]:
    """Whole neighbourhoods, drawn at random; and how many receivers had senders to choose from."""
    degrees = np.bincount(layer.receivers)
    choosing = np.flatnonzero(degrees > 1)
    drawn = np.random.default_rng(0).permutation(choosing[degrees[choosing] <= MAX_DEGREE])
    count = max(int(np.searchsorted(degrees[drawn].cumsum(), SAMPLE_EDGES)), SAMPLE_RECEIVERS)
    kept = np.zeros(len(degrees), bool)
    kept[drawn[:count]] = True
    return layer.only(kept[layer.receivers]), len(choosing)


@dataclass(frozen=True, eq=False)
class SoftmaxGroups:
    """Edges, in runs that compete with each other. A run may be only a part of a softmax."""

    groups: np.ndarray  # [edges], rising
    senders: np.ndarray  # [edges]
    folds: np.ndarray  # [edges], the same for all of a receiver's
    uniform: np.ndarray  # [edges], summing to 1 in each run
    weights: np.ndarray  # [edges, heads], as shares of the whole softmax

    @staticmethod
    def of(layer: LayerAttention, weights: np.ndarray) -> tuple[SoftmaxGroups, np.ndarray]:
        """Also gives where each of its edges stands in the layer."""
        receivers = np.unique(layer.receivers, return_inverse=True)[1]
        keys = _softmax_keys(layer, receivers)
        order = np.argsort(keys, kind="stable")
        groups = np.unique(keys[order], return_inverse=True)[1]
        folds = np.random.default_rng(0).permutation(receivers.max(initial=0) + 1) % FOLDS
        uniform, weights = layer.uniform_weights[order], weights[order].astype(float)
        raw = SoftmaxGroups(groups, layer.senders[order], folds[receivers[order]], uniform, weights)
        shares = raw._shares(uniform), raw._shares(weights)
        return SoftmaxGroups(groups, raw.senders, raw.folds, *shares), order

    @cached_property
    def starts(self) -> np.ndarray:
        return np.flatnonzero(np.diff(self.groups, prepend=-1))

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts, append=len(self.groups))

    @cached_property
    def mass(self) -> np.ndarray:
        """[runs, heads], the weight that each run holds."""
        return self.total(self.weights)

    @cached_property
    def pattern(self) -> np.ndarray:
        """For each head, all that there is to explain."""
        ratios = np.maximum(self.weights, _TINY) / np.maximum(self.uniform, _TINY)[:, None]
        return np.maximum((self.weights * np.log(ratios)).sum(0), _TINY)

    def total(self, rows: np.ndarray) -> np.ndarray:
        return np.add.reduceat(rows, self.starts)

    def spread(self, rows: np.ndarray) -> np.ndarray:
        return np.repeat(rows, self.sizes, axis=0)

    def contrast(self, values: np.ndarray) -> Contrast | None:
        """Of the edges whose value is known, in the runs where it varies. None if it never does."""
        varies = np.fmax.reduceat(values, self.starts) - np.fmin.reduceat(values, self.starts)
        kept = np.flatnonzero(self.spread(varies > 1e-5) & ~np.isnan(values))
        if not len(kept):
            return None
        groups, senders, folds = self.groups[kept], self.senders[kept], self.folds[kept]
        part = SoftmaxGroups(groups, senders, folds, self.uniform[kept], self.weights[kept])
        part = SoftmaxGroups(groups, senders, folds, part._shares(part.uniform), part.weights)
        return Contrast(part, values[kept] - part.spread(part.total(part.uniform * values[kept])))

    def _shares(self, rows: np.ndarray) -> np.ndarray:
        return rows / np.maximum(self.spread(self.total(rows)), _TINY)


@dataclass(frozen=True, eq=False)
class Contrast:
    """A property of edges, less its mean in each run."""

    runs: SoftmaxGroups
    values: np.ndarray

    @cached_property
    def variances(self) -> np.ndarray:
        return self.runs.total(self.runs.uniform * self.values**2)

    @property
    def scale(self) -> float:
        return float(np.sqrt(self.variances.mean()))

    def evidence(self) -> tuple[np.ndarray, np.ndarray]:
        """For each head, two z-scores of its lean towards high values.

        The first is against weights shuffled within each run. The second counts each sender once,
        so that a hub which happens to be favoured makes no rule.
        """
        runs = self.runs
        moved = runs.weights - runs.uniform[:, None] * runs.spread(runs.mass)
        leans = moved * self.values[:, None]
        spreads = runs.total(moved**2 / np.maximum(runs.uniform, _TINY)[:, None])
        shuffled = (self.variances / (runs.sizes - 1)) @ spreads
        senders = np.unique(runs.senders, return_inverse=True)[1]
        by_sender = np.array([np.square(np.bincount(senders, each)).sum() for each in leans.T])
        lean = leans.sum(0)
        return lean / np.sqrt(shuffled + _TINY), lean / np.sqrt(by_sender + _TINY)

    def gains(self, scale: float) -> np.ndarray:
        """[folds, slopes, heads], the divergence that each slope removes in each fold."""
        runs, values = self.runs, (self.values / scale).astype(np.float32)
        highest, lowest = (each.reduceat(values, runs.starts) for each in (np.maximum, np.minimum))
        peaks = np.where(SLOPES > 0, highest[:, None], lowest[:, None]) * SLOPES
        # Clipped, since subnormal numbers are slow.
        terms = np.exp(np.maximum(values[:, None] * SLOPES - runs.spread(peaks), -60))
        terms *= runs.uniform[:, None].astype(np.float32)
        log_sums = np.log(runs.total(terms)) + peaks
        leans, folds = runs.total(runs.weights * values[:, None]), runs.folds[runs.starts]
        return np.stack(
            [
                SLOPES[:, None] * leans[rows].sum(0) - log_sums[rows].T @ runs.mass[rows]
                for rows in (folds == fold for fold in range(FOLDS))
            ]
        )


def held_out(fitted: np.ndarray, scored: np.ndarray) -> np.ndarray:
    """For each head, the gain in `scored` of the slopes that the other folds of `fitted` choose."""
    best = (fitted.sum(0) - fitted).argmax(1)
    return np.take_along_axis(scored, best[:, None], 1).sum((0, 1))


def _softmax_keys(layer: LayerAttention, receivers: np.ndarray) -> np.ndarray:
    """A receiver has one softmax, or one for each relation."""
    if layer.uniform is None or layer.relations is None:
        return receivers
    keys = receivers * (layer.relations.max(initial=0) + 2) + layer.relations + 1
    several = np.bincount(receivers, layer.uniform)[receivers] > 1.5
    return np.where(several, keys, keys - layer.relations - 1)
