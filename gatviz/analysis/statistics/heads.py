"""What each head does, over all the recorded nodes."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from gatviz.analysis.statistics.shares import Shares, layers_of, mean_of
from gatviz.attention.record import Attention
from gatviz.attention.same_graph import check_same_graph
from gatviz.core.errors import GatvizError
from gatviz.core.objectives import NO_CLASS

# Each sender is compared with this many of the next ones in its receiver's list.
RANKING_REACH = 8
# Smaller gaps between weights are rounding, and not a ranking or a pattern.
NOISE = 1e-6


def heads(attention: Attention) -> pd.DataFrame:
    """A row for each layer and head. Most measures have a column for uniform or GCN beside them.

    `entropy` is 1 for equal weights and 0 for all on one sender. `self` is the weight on the
    self-loop, and `same_class` the share of the rest that goes to the node's own class.
    `asymmetry` is the mean gap between an edge's two directions. `static` is the share of pairs
    of senders that all their common receivers rank alike.
    """
    frames = []
    for index, layer in enumerate(layers_of(attention)):
        shares, classes = Shares(layer), attention.naming.classes
        columns = {
            "distance": shares.typical(shares.from_uniform),
            "entropy": _entropy(shares),
            "entropy_gcn": _gcn_entropy(shares),
        }
        for ending, weights in (("", shares.heads), ("_uniform", shares.uniform)):
            found = {
                "self": shares.typical(shares.total(weights * shares.loops[:, None])),
                "same_class": _same_class(shares, weights, classes),
                "asymmetry": mean_of(
                    np.abs(weights - weights[shares.reverse])[shares.reverse >= 0]
                ),
            }
            columns |= {name + ending: np.broadcast_to(v, layer.heads) for name, v in found.items()}
        place = {"layer": index, "head": range(layer.heads)}
        frames.append(pd.DataFrame(place | columns | {"static": _static(shares)}))
    return pd.concat(frames, ignore_index=True)


def head_similarity(attention: Attention) -> pd.DataFrame:
    """`layer, head, other, similarity`: the correlation of two heads' departures from uniform."""
    rows = [
        (index, head, other, similarity)
        for index, shares in enumerate(map(Shares, layers_of(attention)))
        for (head, other), similarity in np.ndenumerate(
            _correlations(shares.heads - shares.uniform)
        )
    ]
    return pd.DataFrame(rows, columns=["layer", "head", "other", "similarity"])


def seed_agreement(records: Sequence[Attention]) -> pd.DataFrame:
    """`first, second, layer, mean, best_head`, for each pair of records of the same nodes.

    `mean` correlates the means of the heads. Heads have no order, so `best_head` pairs each of
    the first's with its likest in the second.
    """
    if len(records) < 2:
        raise GatvizError("records must hold two or more records, one for each seed.")
    rows = []
    for (first, one), (second, other) in combinations(enumerate(records), 2):
        check_same_graph(one, other, f"records[{second}]")
        edges = [
            [la.senders.tobytes() + la.receivers.tobytes() for la in layers_of(r)]
            for r in (one, other)
        ]
        if edges[0] != edges[1]:
            raise GatvizError("Seeds can be compared only for the same depth and the same nodes.")
        for index, pair in enumerate(zip(one.layers, other.layers, strict=True)):
            a, b = map(Shares, pair)
            means = _correlations(np.hstack([a.mean, b.mean]) - a.uniform)[0, 1]
            across = _correlations(np.hstack([a.heads, b.heads]) - a.uniform)
            rows.append(
                (
                    first,
                    second,
                    index,
                    means,
                    across[: pair[0].heads, pair[0].heads :].max(1).mean(),
                )
            )
    return pd.DataFrame(rows, columns=["first", "second", "layer", "mean", "best_head"])


def _entropy(shares: Shares) -> np.ndarray:
    """Without the part that comes from having several softmaxes, each with a fixed total."""
    fixed = np.log(shares.softmaxes)[:, None]
    own, most = (_nats(shares, each) - fixed for each in (shares.heads, shares.uniform))
    return shares.typical(np.maximum(own, 0) / np.maximum(most, 1e-30))


def _gcn_entropy(shares: Shares) -> float:
    relative = _nats(shares, shares.gcn)[:, 0] / np.log(np.maximum(shares.degrees, 2))
    return float(mean_of(relative[shares.choices & shares.has_gcn]))


def _nats(shares: Shares, weights: np.ndarray) -> np.ndarray:
    return shares.total(-weights * np.log(np.maximum(weights, 1e-30)))


def _same_class(shares: Shares, weights: np.ndarray, classes: np.ndarray) -> np.ndarray:
    of_sender, of_receiver = classes[shares.layer.senders], classes[shares.layer.receivers]
    known = ~shares.loops & (of_sender != NO_CLASS) & (of_receiver != NO_CLASS)
    alike = shares.total(weights * (known & (of_sender == of_receiver))[:, None])
    heard = shares.total(weights * known[:, None])
    return mean_of((alike / np.maximum(heard, 1e-30))[shares.total(known) > 0])


def _static(shares: Shares) -> np.ndarray:
    senders, receivers, weights = shares.layer.senders, shares.layer.receivers, shares.heads
    steps = range(1, RANKING_REACH + 1)
    firsts = [np.flatnonzero(receivers[step:] == receivers[:-step]) for step in steps]
    one = np.concatenate(firsts)
    other = np.concatenate([first + step for first, step in zip(firsts, steps, strict=True)])
    rivals = (senders[one] != senders[other]) & _in_one_softmax(shares, one, other)
    one, other = one[rivals], other[rivals]
    keys = senders[one] * (senders.max(initial=0) + 1) + senders[other]
    _, pair, counts = np.unique(keys, return_inverse=True, return_counts=True)
    found = []
    for gaps in (weights[one] - weights[other]).T:
        above, below = (np.bincount(pair, side * gaps > NOISE, len(counts)) for side in (1, -1))
        found.append(mean_of((above * below == 0)[above + below > 1]))
    return np.array(found)


def _in_one_softmax(shares: Shares, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For pairs of edges into one receiver. False where that is not known."""
    relations, single = shares.layer.relations, shares.spread(shares.softmaxes == 1)[one]
    return single if relations is None else single | (relations[one] == relations[other])


def _correlations(departures: np.ndarray) -> np.ndarray:
    """NaN for a column that does not depart at all."""
    lengths = np.linalg.norm(departures, axis=0)
    flat = np.abs(departures).max(0, initial=0) < NOISE
    units = departures / np.where(flat, np.nan, lengths)
    return units.T @ units
