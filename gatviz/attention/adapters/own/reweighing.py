"""What-if changes to the weights of a user's model."""

from collections.abc import Iterator
from functools import partial

import torch
from torch import Tensor

from gatviz.attention.adapters.own.runs import Reweigh
from gatviz.attention.capture.layers import Capture
from gatviz.attention.capture.placement import Placed
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.interventions import Change, Changes
from gatviz.nn.interventions import LayerEdges, reweighed, surviving


def group_of(part: Placed) -> Tensor:
    """For each of the whole sum's edges, the set that its softmax ran over."""
    found = part.sum
    return (found.receivers.index if found.groups is None else found.groups).cpu()


def uniform_weights(part: Placed, kept: Tensor | None = None) -> Tensor:
    """What each edge would get from equal scores, among those that are `kept`."""
    groups = group_of(part)
    own, sizes = part.of_edges(groups), groups.bincount()
    if kept is not None:
        sizes = sizes - own[~kept].bincount(minlength=len(sizes))
    return 1 / sizes[own].clamp(min=1)


def left_over(part: Placed, ids: Tensor, changes: Changes) -> Tensor | None:
    """Which edges to keep, if some that were removed from the inputs are still in use.

    Attention over all pairs still crosses a removed edge, but does not reach a removed node.
    """
    relevant = tuple(
        c for c in changes if c.kind == "node" or (c.kind == "edge" and not part.all_pairs)
    )
    kept = surviving(relevant, ids[part.senders], ids[part.receivers]) if relevant else None
    return None if kept is None or kept.all() else kept


def reweighings(
    capture: Capture, ids: Tensor, graph: Graph, changes: Changes, used: dict[Placed, Tensor]
) -> Iterator[tuple[Placed, Reweigh]]:
    """One for every part, unless none needs any. Each leaves its result in `used`."""
    layers = capture.layers
    if all(change.removes for change in changes) and all(
        left_over(part, ids, changes) is None for layer in layers for part in layer.parts
    ):
        return

    def noting(part: Placed, reweigh: Reweigh, weights: Tensor) -> Tensor:
        used[part] = reweigh(weights)
        return used[part]

    for index, layer in enumerate(layers):
        for part, first_head in layer.with_first_heads():
            reweigh = _reweighing(part, ids, graph, changes, index, first_head)
            yield part, partial(noting, part, reweigh)
    for part in capture.pooling:
        yield part, partial(noting, part, lambda weights: weights)


def _reweighing(
    part: Placed, ids: Tensor, graph: Graph, changes: Changes, layer: int, first_head: int
) -> Reweigh:
    kept, groups = left_over(part, ids, changes), part.of_edges(group_of(part))
    senders, receivers = ids[part.senders], ids[part.receivers]
    gcn = torch.zeros(len(senders))
    if Change("gcn", (layer,)) in changes:
        places = graph.edges.find(senders, receivers)
        if not part.all_pairs and (places < 0)[slice(None) if kept is None else kept].any():
            raise GatvizError(
                f"GCN has no weights for layer {layer}, which uses edges that the data lacks."
            )
        gcn = graph.gcn[places] * (places >= 0)
    loops = senders == receivers
    removed = torch.zeros_like(loops) if kept is None else ~kept
    edges = LayerEdges(groups, uniform_weights(part, kept), gcn, loops, removed)

    def reweigh(weights: Tensor) -> Tensor:
        if kept is not None:
            weights = _renormalised(part, weights, kept.to(weights.device))
        weights = reweighed(weights, edges.to(weights.device), changes, layer, first_head)
        return weights if kept is None else weights * kept[:, None].to(weights)

    return reweigh


def _renormalised(part: Placed, weights: Tensor, kept: Tensor) -> Tensor:
    """As if the softmax had run without the edges that are not kept."""
    every = group_of(part).to(weights.device)
    groups, masked = part.of_edges(every), weights * kept[:, None]

    def totals(rows: Tensor, index: Tensor = groups) -> Tensor:
        sums = rows.new_zeros(int(every.max()) + 1, *rows.shape[1:])
        return sums.index_add(0, index, rows)[groups]

    outside = 0 if part.places is None else (1 - totals(weights)).clamp(min=0)
    left, loses = totals(masked) + outside, totals((~kept).float()) > 0
    is_softmax = (totals(part.sum.weights, every)[loses] - 1).abs() < 0.02
    blended = len(part.sum.softmaxes) > 1
    if blended or not is_softmax.all() or (left[loses & kept] < 1e-25).any():
        raise GatvizError(
            f"That cannot be taken out of {part.sum.module or 'forward'!r}, which adds the edge by "
            "itself, and whose weights do not show what they would be without it."
        )
    return (masked / left.clamp(min=1e-30)).where(loses[:, None], weights)
