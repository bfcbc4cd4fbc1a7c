"""Distance from uniform while a model trains, without leaving the device."""

import torch
from torch import Tensor

from gatviz.core.edges import Edges
from gatviz.core.flatness import total_variation
from gatviz.nn.kernels.sparse import receiver_totals


def head_distances(weights: Tensor, edges: Edges, sample_weight: Tensor | None = None) -> Tensor:
    """Each head's total variation from uniform: the share of a receiver's weight that has moved.

    It is averaged over the receivers that have a choice to make. Weights are taken as shares
    of their sum, since GCN's do not sum to 1. Where they are all 0, none has moved.
    In a sample, an edge's equal share is that of all the edges that it stands for.
    """
    counts = torch.ones_like(weights[:, :1]) if sample_weight is None else sample_weight[:, None]
    weighted = receiver_totals(weights, edges).index_select(0, edges.receivers) > 0
    uniform = _shares(counts, edges) * weighted
    moved = total_variation(_shares(weights, edges), uniform, lambda rows: rows.sum(0))
    return moved / (edges.degrees > 1).sum().clamp(min=1)


def _shares(weights: Tensor, edges: Edges) -> Tensor:
    return weights / receiver_totals(weights, edges).clamp(min=1e-30).index_select(
        0, edges.receivers
    )
