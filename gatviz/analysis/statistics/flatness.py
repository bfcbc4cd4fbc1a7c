"""How far a record's attention is from uniform."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gatviz.analysis.statistics.shares import Shares
from gatviz.attention.record import Attention
from gatviz.nn.distance import FLAT

if TYPE_CHECKING:
    import pandas as pd


def flatness(attention: Attention) -> pd.DataFrame:
    """`layer, head, distance, flat`.

    The distance is the total variation from uniform: the share of a node's weight that has
    moved. It is averaged over the recorded nodes that hear more than one sender.
    """
    import pandas as pd

    rows = []
    for index, shares in enumerate(map(Shares, attention.layers)):
        means = np.nan_to_num(
            shares.typical(shares.distance(shares.heads, shares.uniform))
        ).tolist()
        rows += [(index, head, mean, mean < FLAT) for head, mean in enumerate(means)]
    return pd.DataFrame(rows, columns=["layer", "head", "distance", "flat"])
