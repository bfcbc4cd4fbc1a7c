"""Applying what-if changes: to a graph's edges before a run, and to weights during one."""

from collections.abc import Callable

import torch
from torch import Tensor

from gatviz.core.interventions import Changes, numbers_of
from gatviz.nn.blocks import Block

# Given a layer's number, its weights [edges, heads] and its block, returns the weights to use.
Intervention = Callable[[int, Tensor, Block], Tensor]


def surviving(changes: Changes, senders: Tensor, receivers: Tensor) -> Tensor:
    """Which edges are left. A removed node keeps only its self-loop."""
    gone = torch.zeros_like(senders, dtype=torch.bool)
    for a, b in numbers_of(changes, "edge"):
        gone |= ((senders == a) & (receivers == b)) | ((senders == b) & (receivers == a))
    for (node,) in numbers_of(changes, "node"):
        gone |= (senders == node) != (receivers == node)
    return ~gone


def intervention_for(changes: Changes) -> Intervention:
    """The last change to force a layer wins, and a head that is off stays off."""

    def intervene(layer: int, weights: Tensor, block: Block) -> Tensor:
        for change in changes:
            if change.kind in ("uniform", "gcn") and change.numbers == (layer,):
                even = 1 / block.edges.degrees[block.edges.receivers].to(weights.dtype)
                fixed = even if change.kind == "uniform" else block.gcn.to(weights.dtype)
                weights = fixed[:, None].expand_as(weights)
        if off := [head for at, head in numbers_of(changes, "head") if at == layer]:
            weights = weights.index_fill(1, torch.tensor(off, device=weights.device), 0)
        return weights

    return intervene
