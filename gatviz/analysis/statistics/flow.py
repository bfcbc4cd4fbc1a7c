"""Attention flow: how much reaches a node through all the layers (GAtt, Shin et al.)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gatviz.analysis.statistics.shares import Shares, find_sorted
from gatviz.attention.record import Attention, LayerAttention
from gatviz.core.errors import GatvizError
from gatviz.core.interventions import numbers_of
from gatviz.data.naming import NodeKey

if TYPE_CHECKING:
    import pandas as pd


def flow(attention: Attention, node: NodeKey | None = None) -> pd.DataFrame:
    """`sender, receiver, flow`, for every edge that leads to `node`.

    With `A_l` the mean of layer l's heads, edge j→i carries Σ_l (A_L ⋯ A_l+1)[node, i] · A_l[i, j].
    Round a layer with a skip connection, A_l is (A_l + I) / 2, as in attention rollout, so what the
    skip carries is in a node's row to itself. The flows sum to the number of layers, unless a node
    on the way hears nothing. A graph task with no `node` starts from all its nodes.
    """
    import pandas as pd

    senders, receivers, flows = edge_flows(attention, attention.index_of(node))
    columns = attention.naming.columns
    frame = pd.DataFrame(
        columns("sender", senders) | columns("receiver", receivers) | {"flow": flows}
    )
    frame.attrs["note"] = skips_note(attention)
    return frame


def skips_note(attention: Attention) -> str:
    skips = any(layer.skipped for layer in attention.layers)
    return "A skip connection carries half of its layer's flow, counted as a self-loop." * skips


def why_no_flow(attention: Attention) -> str:
    """A sentence; empty if flow is right for this model."""
    cause = attention.config.why_no_flow if attention.layers else "its attention is only in pooling"
    return f"Flow is unavailable for this model, since {cause}." if cause else ""


def edge_flows(
    attention: Attention, node: int | None, uniform: bool = False
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One backward sweep of a vector. `uniform` gives the control, with equal weights."""
    if refusal := why_no_flow(attention):
        raise GatvizError(refusal)
    attention.row_of(node)
    size, removed = attention.num_nodes, numbers_of(attention.changes, "node")
    nodes = np.setdiff1d(attention.nodes, removed) if node is None else np.array([node])
    reach: np.ndarray = np.ones(len(nodes)) / len(nodes)
    keys, parts = [], []
    for layer in reversed(attention.layers):
        senders, receivers, weights = _paths(layer, nodes[reach > 0], uniform)
        carried = reach[find_sorted(nodes, receivers)] * weights
        nodes, places = np.unique(senders, return_inverse=True)
        reach = np.bincount(places, carried, len(nodes))
        keys.append(receivers * size + senders)
        parts.append(carried)
    edges, places = np.unique(np.concatenate(keys), return_inverse=True)
    return edges % size, edges // size, np.bincount(places, np.concatenate(parts))


def _paths(
    whole: LayerAttention, nodes: np.ndarray, uniform: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Senders, receivers and weights into `nodes`. A skip adds the identity, and renormalises."""
    layer = whole.only(np.isin(whole.receivers, nodes))
    shares = Shares(layer)
    weights = (shares.uniform if uniform else shares.mean)[:, 0]
    if not layer.skipped:
        return layer.senders, layer.receivers, weights
    receivers, weights = np.r_[layer.receivers, nodes], np.r_[weights, np.ones(len(nodes))]
    rows = find_sorted(nodes, receivers)
    return np.r_[layer.senders, nodes], receivers, weights / np.bincount(rows, weights)[rows]
