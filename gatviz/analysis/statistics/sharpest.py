"""The recorded node whose picture shows the most."""

import numpy as np

from gatviz.attention.record import Attention

# Senders, the self-loop included, that make a picture both interesting and legible.
LEGIBLE = range(6, 13)


def sharpest_node(attention: Attention) -> int:
    """The recorded node, legible if any is, that most favours some of its neighbours."""
    return int(attention.nodes[merit(attention).argmax()])


def merit(attention: Attention, classes: np.ndarray | None = None) -> np.ndarray:
    """For each recorded node: the most that a head favours its neighbours, plus 3 if it is legible.

    Weight that moves to the self-loop does not count, since it makes a dull picture. Given
    classes, only that head's favour to the node's own class counts.
    """
    size, favours, merits = attention.num_nodes, [], []
    for layer in attention.layers:
        senders, receivers = layer.senders, layer.receivers
        degrees = np.bincount(receivers, minlength=size)
        alike = True if classes is None else classes[senders] == classes[receivers]
        for weights in layer.weights.T:
            excess = np.maximum(weights - 1 / degrees[receivers], 0) * (senders != receivers)
            favours.append(np.bincount(receivers, excess, size))
            merits.append(
                np.bincount(receivers, excess * alike, size) + 3 * np.isin(degrees, LEGIBLE)
            )
    return np.array(merits)[np.argmax(favours, 0), np.arange(size)][attention.nodes]
