"""One layer's weights, once it is known whose they are."""

from dataclasses import dataclass

import numpy as np

# How far from 1 a softmax can sum, in half precision.
ROUNDING = 0.02


@dataclass(frozen=True, eq=False)
class GivenLayer:
    """Its edges are in any order."""

    senders: np.ndarray
    receivers: np.ndarray
    weights: np.ndarray  # [edges, heads]
    size: int = 0  # how many nodes there are, if its shape says
    all_pairs: bool = False
    # Only a table has these.
    scores: np.ndarray | None = None
    gcn: np.ndarray | None = None
    relations: np.ndarray | None = None

    @property
    def order(self) -> np.ndarray:
        return np.lexsort((self.senders, self.receivers))

    def same_as(self, other: "GivenLayer") -> bool:
        if self.weights.shape != other.weights.shape:
            return False
        ours, theirs = self.order, other.order
        return all(
            np.allclose(getattr(self, name)[ours], getattr(other, name)[theirs], 0, 1e-6)
            for name in ("senders", "receivers", "weights")
        )


def sums_by(groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    if groups.max(initial=0) > len(groups):
        groups = np.unique(groups, return_inverse=True)[1]
    return np.stack([np.bincount(groups, head) for head in weights.T], 1)


def miss_of(sums: np.ndarray) -> float:
    """How far the worst sum is from 1; infinite past rounding. Those that hear nothing are 0."""
    heard = sums[sums > 0]
    miss = float(np.abs(heard - 1).max()) if len(heard) else np.inf
    return miss if miss <= ROUNDING else np.inf
