"""Whom heads favour: by class, element, bond or degree. A ratio of 1 is what uniform gives."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import torch

from gatviz.analysis.statistics.shares import Shares
from gatviz.attention.record import Attention
from gatviz.core.errors import GatvizError


def class_matrix(attention: Attention) -> pd.DataFrame:
    """`layer, head, receiver, sender, ratio, edges`, by class or element, without self-loops."""
    kinds = attention.naming.kinds(np.arange(attention.num_nodes))
    if kinds is None:
        raise GatvizError("A class matrix needs nodes that have one class each.")
    return _ratios(
        attention, lambda s, r: {"receiver": kinds[r], "sender": np.where(s == r, None, kinds[s])}
    )


def bond_types(attention: Attention) -> pd.DataFrame:
    """`layer, head, bond, ratio, edges`, for molecules."""
    from gatviz.data.molecules.atom_features import BOND_NAMES

    graph = attention.whole_graph
    if not attention.data.molecules or graph.edge_features is None:
        raise GatvizError("Bond types need molecules, and this attention is on a graph.")
    kinds = graph.edge_features[:, : len(BOND_NAMES)].argmax(1).numpy()
    names = np.array([*BOND_NAMES, "no bond"], dtype=object)

    def bond(senders: np.ndarray, receivers: np.ndarray) -> dict[str, np.ndarray]:
        places = graph.edges.find(torch.tensor(senders), torch.tensor(receivers)).numpy()
        return {
            "bond": np.where(
                senders == receivers, "self", names[np.where(places < 0, -1, kinds[places])]
            )
        }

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
    for index, layer in enumerate(attention.layers):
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
