"""How far a record's attention is from uniform."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gatviz.analysis.statistics.shares import Shares, layers_of
from gatviz.attention.record import Attention
from gatviz.core.flatness import is_flat

if TYPE_CHECKING:
    import pandas as pd


def flatness(attention: Attention) -> pd.DataFrame:
    """`layer, head, distance, flat`.

    The distance is the total variation from uniform: the share of a node's weight that has
    moved. It is averaged over the recorded nodes that have senders to choose between.
    """
    import pandas as pd

    rows = []
    for index, shares in enumerate(map(Shares, layers_of(attention))):
        means = np.nan_to_num(shares.typical(shares.from_uniform)).tolist()
        rows += [(index, head, mean, is_flat(mean)) for head, mean in enumerate(means)]
    return pd.DataFrame(rows, columns=["layer", "head", "distance", "flat"])


def furthest_layer(attention: Attention) -> tuple[int, np.ndarray]:
    """The layer that departs most from uniform, which says whether a model as a whole is flat.

    Also gives that layer's distance, in the mean over heads, for each receiver that has a choice.
    """
    layers = [s.from_uniform.mean(1)[s.choices] for s in map(Shares, layers_of(attention))]
    layer = int(np.argmax([each.mean() if len(each) else -1 for each in layers]))
    return layer, layers[layer]
