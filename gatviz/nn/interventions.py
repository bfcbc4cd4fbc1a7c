"""Applying what-if changes: to a graph's edges before a run, and to weights during one."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from gatviz.core.interventions import KINDS, Changes, numbers_of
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


class LayerEdges(NamedTuple):
    """What it takes to replace a layer's weights. Each has an entry for every edge."""

    groups: Tensor  # the set that its softmax runs over
    uniform: Tensor
    gcn: Tensor
    loops: Tensor
    removed: Tensor  # by a change, from a model that still computes them

    def to(self, device: torch.device) -> "LayerEdges":
        return LayerEdges(*(each.to(device) for each in self))


def intervention_for(changes: Changes) -> Intervention:
    def intervene(layer: int, weights: Tensor, block: Block) -> Tensor:
        if not any(KINDS[c.kind][0] == "layer" and c.numbers[0] == layer for c in changes):
            return weights
        receivers = block.edges.receivers
        loops = block.nodes[block.edges.senders] == block.keep_receivers(block.nodes)[receivers]
        uniform = 1 / block.edges.degrees[receivers].to(weights.dtype)
        edges = LayerEdges(receivers, uniform, block.gcn, loops, torch.zeros_like(loops))
        return reweighed(weights, edges, changes, layer)

    return intervene


def reweighed(
    weights: Tensor, edges: LayerEdges, changes: Changes, layer: int, first_head: int = 0
) -> Tensor:
    """Changes to a layer apply in turn, and a head that is off stays off."""
    for change in changes:
        if change.kind in ("uniform", "gcn") and change.numbers == (layer,):
            fixed = edges.uniform if change.kind == "uniform" else edges.gcn
            weights = fixed.to(weights.dtype)[:, None].expand_as(weights)
        elif change.kind == "neighbours" and change.numbers == (layer,):
            weights = _equal_neighbours(weights, edges)
    heads = (head - first_head for at, head in numbers_of(changes, "head") if at == layer)
    if off := [head for head in heads if 0 <= head < weights.shape[1]]:
        weights = weights.index_fill(1, torch.tensor(off, device=weights.device), 0)
    return weights


def _equal_neighbours(weights: Tensor, edges: LayerEdges) -> Tensor:
    """Within each softmax, every edge but a self-loop gets the mean weight of those edges."""
    shared = ~(edges.loops | edges.removed)[:, None]
    names, groups = edges.groups.unique(return_inverse=True)

    def totals(rows: Tensor) -> Tensor:
        # Half precision cannot count the senders of a busy node.
        rows = rows.to(torch.promote_types(weights.dtype, torch.float32))
        return rows.new_zeros(len(names), rows.shape[1]).index_add(0, groups, rows)[groups]

    means = totals(weights * shared) / totals(shared).clamp(min=1)
    return means.to(weights.dtype).where(shared, weights)
