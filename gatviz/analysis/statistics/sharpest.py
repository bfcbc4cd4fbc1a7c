"""The recorded node whose picture shows the most."""

import numpy as np

from gatviz.analysis.statistics.shares import find_sorted
from gatviz.attention.record import Attention

# Senders, the self-loop included, that make a picture both interesting and legible.
LEGIBLE = range(6, 13)


def sharpest_node(attention: Attention) -> int:
    """The recorded node, legible if any is, that most favours some of its neighbours."""
    return int(attention.nodes[merit(attention).argmax()])


def merit(attention: Attention, classes: np.ndarray | None = None) -> np.ndarray:
    """For each recorded node: the most that a head favours its neighbours, plus 3 if it is legible.

    Weight that moves to the self-loop does not count, since it makes a dull picture. Given
    classes, only that head's favour to the node's own class counts. With pooling alone, it is the
    node's weight. A node that the model does not predict comes after all that it does.
    """
    found = _favour(attention, classes) if attention.layers else _pooled_weight(attention)
    if attention.config.task.level.pooled:
        return found
    return found - (found.max(initial=0) + 3) * ~attention.predicted


def _favour(attention: Attention, classes: np.ndarray | None) -> np.ndarray:
    size, favours, merits = len(attention.nodes), [], []
    for whole in attention.layers:
        rows = find_sorted(attention.nodes, whole.receivers)
        layer, uniform, rows = whole.only(rows >= 0), whole.uniform, rows[rows >= 0]
        senders, receivers, degrees = layer.senders, layer.receivers, np.bincount(rows, None, size)
        uniform = 1 / degrees[rows] if uniform is None else layer.uniform_weights
        alike = True if classes is None else classes[senders] == classes[receivers]
        for weights in layer.weights.T:
            excess = np.maximum(weights - uniform, 0) * (senders != receivers)
            favours.append(np.bincount(rows, excess, size))
            merits.append(np.bincount(rows, excess * alike, size) + 3 * np.isin(degrees, LEGIBLE))
    return np.array(merits)[np.argmax(favours, 0), np.arange(size)]


def _pooled_weight(attention: Attention) -> np.ndarray:
    total = np.zeros(len(attention.nodes))
    for pooling in attention.pooling:
        total += np.append(pooling.weights.mean(1), 0)[find_sorted(pooling.nodes, attention.nodes)]
    return total
