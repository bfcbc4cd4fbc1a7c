"""How far a record's attention is from uniform."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import torch

from gatviz.attention.record import Attention
from gatviz.edges import Edges, offsets_of
from gatviz.nn.distance import FLAT, head_distances

if TYPE_CHECKING:
    import pandas as pd


def flatness(attention: Attention) -> pd.DataFrame:
    """`layer, head, distance, flat`.

    The distance is the total variation from uniform: the share of a node's weight that has
    moved. It is averaged over the recorded nodes that hear more than one sender.
    """
    import pandas as pd

    rows = []
    for index, layer in enumerate(attention.layers):
        degrees = torch.from_numpy(np.bincount(layer.receivers))
        edges = Edges(
            offsets_of(degrees), torch.from_numpy(layer.senders.copy()), attention.num_nodes
        )
        means = head_distances(torch.from_numpy(layer.weights.copy()), edges).tolist()
        rows += [(index, head, mean, mean < FLAT) for head, mean in enumerate(means)]
    return pd.DataFrame(rows, columns=["layer", "head", "distance", "flat"])
