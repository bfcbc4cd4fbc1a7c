"""Every number that one layer computes for one node, as plain data."""

from typing import NamedTuple

import numpy as np

from gatviz.core.derivation import Derivation


class Aggregation(NamedTuple):
    """From one set of weights to the layer's output."""

    weights: np.ndarray  # [senders, heads]
    sums: np.ndarray  # [heads, channels]
    output: np.ndarray  # [width]


class LayerTrace(NamedTuple):
    node: int
    layer: int
    senders: np.ndarray
    degrees: np.ndarray  # [senders]
    values: np.ndarray  # [senders, heads, channels]
    scores: np.ndarray  # [senders, heads]
    scoring: Derivation  # of the scores, in the scorer's own terms
    softmax: bool  # if not, the layer has GCN's weights
    own: Aggregation
    gcn: Aggregation  # the same values under GCN's weights
    gcn_weighting: Derivation  # of GCN's weights
    bias: np.ndarray  # [width]
    skip: np.ndarray | None  # [width]
    activation: str  # its name, such as "ELU"
    norm: bool  # whether a layer norm comes before the activation
    final: bool  # whether the heads' mean is the model's output
    encoder: bool  # whether a Transformer's feed-forward block follows
