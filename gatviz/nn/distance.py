"""How far attention is from the plain mean."""

from torch import Tensor

from gatviz.edges import Edges
from gatviz.nn.sparse import receiver_totals

# Attention is called flat when less than this share of the weight has moved.
FLAT = 0.05


def head_distances(weights: Tensor, edges: Edges) -> Tensor:
    """Each head's total variation from uniform: the share of a receiver's weight that has moved.

    It is averaged over the receivers that have a choice to make. Weights are taken as shares
    of their sum, since GCN's do not sum to 1.
    """
    totals = receiver_totals(weights, edges).clamp(min=1e-30).index_select(0, edges.receivers)
    uniform = 1 / edges.degrees.index_select(0, edges.receivers)[:, None]
    return (weights / totals - uniform).abs().sum(0) / (2 * (edges.degrees > 1).sum().clamp(min=1))
