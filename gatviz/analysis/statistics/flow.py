"""Attention flow: how much reaches a node through all the layers (GAtt, Shin et al.)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gatviz.analysis.statistics.shares import Shares, find_sorted
from gatviz.attention.record import Attention
from gatviz.core.errors import GatvizError
from gatviz.data.naming import NodeKey

if TYPE_CHECKING:
    import pandas as pd

SKIPS_LEFT_OUT = "Skip connections are left out."


def flow(attention: Attention, node: NodeKey | None = None) -> pd.DataFrame:
    """`sender, receiver, flow`, for every edge that leads to `node`.

    With `A_l` the mean of layer l's heads, edge j→i carries Σ_l (A_L ⋯ A_l+1)[node, i] · A_l[i, j].
    The flows sum to the number of layers. A graph task with no `node` starts from all its nodes.
    """
    import pandas as pd

    senders, receivers, flows = edge_flows(attention, attention.index_of(node))
    columns = attention.naming.columns
    frame = pd.DataFrame(
        columns("sender", senders) | columns("receiver", receivers) | {"flow": flows}
    )
    frame.attrs["note"] = SKIPS_LEFT_OUT if attention.config.residual else ""
    return frame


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
    size, nodes = attention.num_nodes, attention.nodes if node is None else np.array([node])
    reach = np.full(len(nodes), 1 / len(nodes))
    keys, parts = [], []
    for whole in reversed(attention.layers):
        layer = whole.only(np.isin(whole.receivers, nodes[reach > 0]))
        shares = Shares(layer)
        heard = reach[find_sorted(nodes, layer.receivers)]
        carried = heard * (shares.uniform if uniform else shares.mean)[:, 0]
        nodes, places = np.unique(layer.senders, return_inverse=True)
        reach = np.bincount(places, carried, len(nodes))
        keys.append(layer.receivers * size + layer.senders)
        parts.append(carried)
    edges, places = np.unique(np.concatenate(keys), return_inverse=True)
    return edges % size, edges // size, np.bincount(places, np.concatenate(parts))
