"""Whom heads favour: by class, element, bond or degree. A ratio of 1 is what uniform gives."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from gatviz.analysis.statistics.shares import Shares, layers_of
from gatviz.attention.record import Attention
from gatviz.core.errors import GatvizError


def class_matrix(attention: Attention) -> pd.DataFrame:
    """`layer, head, receiver, sender, ratio, edges`, by class or element, without self-loops."""

    def classes(senders: np.ndarray, receivers: np.ndarray) -> dict[str, np.ndarray]:
        heard, hearing = map(attention.naming.kinds, (senders, receivers))
        if heard is None or hearing is None:
            raise GatvizError("A class matrix needs nodes that have one class each.")
        heard[senders == receivers] = None
        return {"receiver": hearing, "sender": heard}

    return _ratios(attention, classes)


def bond_types(attention: Attention) -> pd.DataFrame:
    """`layer, head, bond, ratio, edges`, for molecules."""
    naming = attention.naming

    def bond(senders: np.ndarray, receivers: np.ndarray) -> dict[str, np.ndarray]:
        ends = (*naming.locate(senders), naming.locate(receivers)[1])
        kinds = map(naming.domain.bond_kind, *(each.tolist() for each in ends))
        return {"bond": np.array(list(kinds), object)}

    return _ratios(attention, bond)


def degree_profile(attention: Attention) -> pd.DataFrame:
    """`layer, head, degree, ratio, edges, gcn`, by the sender's number of neighbours.

    Past 4, degrees are grouped from each power of two. Self-loops are left out.
    """
    edges = attention.whole_graph.edges
    degrees = np.bincount(
        edges.receivers[edges.senders != edges.receivers].numpy(), minlength=edges.num_receivers
    )
    bins = np.where(degrees <= 4, degrees, 2 ** np.log2(np.maximum(degrees, 1)).astype(int))
    return _ratios(attention, lambda s, r: {"degree": np.where(s == r, np.nan, bins[s])}, gcn=True)


def _ratios(
    attention: Attention,
    group: Callable[[np.ndarray, np.ndarray], dict[str, np.ndarray]],
    gcn: bool = False,
) -> pd.DataFrame:
    """Each group's weight, over what uniform gives it. A group of None is left out."""
    frames = []
    for index, layer in enumerate(layers_of(attention)):
        shares, keys = Shares(layer), group(layer.senders, layer.receivers)
        table = pd.DataFrame(shares.heads).assign(
            uniform=shares.uniform[:, 0], gcn=shares.gcn[:, 0], edges=1
        )
        sums = table.assign(**keys).groupby(list(keys)).sum()
        for head in range(layer.heads):
            ratios = pd.DataFrame({"ratio": sums[head] / sums["uniform"], "edges": sums["edges"]})
            ratios = ratios.assign(gcn=sums["gcn"] / sums["uniform"]) if gcn else ratios
            frames.append(pd.concat({(index, head): ratios}, names=["layer", "head"]).reset_index())
    return pd.concat(frames, ignore_index=True)
