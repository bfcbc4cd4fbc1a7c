"""Attention flow: how much reaches a node through all the layers (GAtt, Shin et al.)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gatviz.analysis.statistics.shares import Shares
from gatviz.attention.record import Attention

if TYPE_CHECKING:
    import pandas as pd

SKIPS_LEFT_OUT = "Skip connections are left out."


def flow(attention: Attention, node: int | str | None = None) -> pd.DataFrame:
    """`sender, receiver, flow`, for every edge that leads to `node`.

    With `A_l` the mean of layer l's heads, edge j→i carries Σ_l (A_L ⋯ A_l+1)[node, i] · A_l[i, j].
    The flows sum to the number of layers. A graph task with no `node` starts from all its nodes.
    """
    import pandas as pd

    senders, receivers, flows = edge_flows(attention, attention.index_of(node))
    frame = pd.DataFrame({"sender": senders, "receiver": receivers, "flow": flows})
    frame.attrs["note"] = SKIPS_LEFT_OUT if attention.config.residual else ""
    return frame


def edge_flows(
    attention: Attention, node: int | None, uniform: bool = False
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One backward sweep of a vector. `uniform` gives the control, with equal weights."""
    size = attention.num_nodes
    attention.row_of(node)
    reach = np.full(size, 1 / size) if node is None else np.zeros(size)
    if node is not None:
        reach[node] = 1
    keys, parts = [], []
    for whole in reversed(attention.layers):
        layer = whole.only(reach[whole.receivers] > 0)
        shares = Shares(layer)
        carried = reach[layer.receivers] * (shares.uniform if uniform else shares.mean)[:, 0]
        reach = np.bincount(layer.senders, carried, size)
        keys.append(layer.receivers * size + layer.senders)
        parts.append(carried)
    edges, places = np.unique(np.concatenate(keys), return_inverse=True)
    return edges % size, edges // size, np.bincount(places, np.concatenate(parts))
