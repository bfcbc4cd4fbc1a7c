"""What-if changes to the weights of a user's model."""

from collections.abc import Iterator
from functools import partial

import torch
from torch import Tensor

from gatviz.attention.adapters.own.runs import Reweigh
from gatviz.attention.capture.layers import Capture
from gatviz.attention.capture.placement import Placed
from gatviz.core.graph import Graph
from gatviz.core.interventions import Changes, numbers_of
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
    """One for every part, each of which leaves in `used` the weights that the model then got."""

    def reweigh(part: Placed, layer: int, first_head: int, weights: Tensor) -> Tensor:
        kept, groups = left_over(part, ids, changes), part.of_edges(group_of(part))
        senders, receivers = ids[part.senders], ids[part.receivers]
        places = graph.edges.find(senders, receivers)
        gcn = graph.gcn[places] * (places >= 0)
        if kept is not None:
            weights = _renormalised(weights, groups, kept) if part.sum.softmaxes else weights
        edges = LayerEdges(groups, uniform_weights(part, kept), gcn, senders == receivers)
        weights = reweighed(weights, edges.to(weights.device), changes, layer, first_head)
        used[part] = weights if kept is None else weights * kept[:, None].to(weights)
        return used[part]

    def pool(part: Placed, weights: Tensor) -> Tensor:
        kept = ~torch.isin(
            ids[part.senders], torch.tensor(numbers_of(changes, "node"), dtype=torch.long)
        )
        used[part] = _renormalised(weights, part.of_edges(group_of(part)), kept)
        return used[part]

    for index, layer in enumerate(capture.layers):
        for part, first_head in layer.with_first_heads():
            yield part, partial(reweigh, part, index, first_head)
    for part in capture.pooling:
        yield part, partial(pool, part)


def _renormalised(weights: Tensor, groups: Tensor, kept: Tensor) -> Tensor:
    """As if the softmax had run over the kept edges alone."""
    if kept.all():
        return weights
    groups, masked = groups.to(weights.device), weights * kept[:, None].to(weights)

    def totals(rows: Tensor) -> Tensor:
        return rows.new_zeros(int(groups.max()) + 1, rows.shape[1]).index_add(0, groups, rows)[
            groups
        ]

    return masked * totals(weights) / totals(masked).clamp(min=1e-30)
