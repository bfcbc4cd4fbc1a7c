"""Which nodes of one graph can be studied in the same run of a model."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from gatviz.core.graph import Graph

# Past this, any node is taken to reach any other.
MAX_HOPS = 20
# Given some of the nodes, by their places: every node's outputs once those are disturbed.
Disturb = Callable[[list[int]], Tensor]


def independent_groups(
    graph: Graph, nodes: Sequence[int], hops: int, disturbed: Disturb
) -> list[list[int]]:
    """Places among `nodes`. Distance proposes the groups, and the model must bear them out."""
    if hops > MAX_HOPS or len(nodes) < 2:
        return [[place] for place in range(len(nodes))]
    usual, groups = disturbed([]), []
    for group in _far_apart(graph, nodes, hops):
        moved = _moved_by_others(group, usual, disturbed)
        groups += [[place for place in group if place not in moved], *([each] for each in moved)]
    return [group for group in groups if group]


def _far_apart(graph: Graph, nodes: Sequence[int], hops: int) -> list[list[int]]:
    groups: list[tuple[list[int], Tensor]] = []
    senders, receivers = graph.edge_index
    for place, node in enumerate(nodes):
        near = torch.arange(graph.num_nodes) == node
        for _ in range(hops):
            near[torch.cat([senders[near[receivers]], receivers[near[senders]]])] = True
        if (found := next((group for group in groups if not group[1][node]), None)) is None:
            groups.append(([place], near))
        else:
            found[0].append(place)
            found[1].logical_or_(near)
    return [members for members, _ in groups]


def _moved_by_others(group: list[int], usual: Tensor, disturbed: Disturb) -> list[int]:
    """Halving by each binary digit in turn puts every two members on opposite sides once."""
    moved = set()
    for digit in range((len(group) - 1).bit_length()):
        halves = [[p for k, p in enumerate(group) if k >> digit & 1 == side] for side in (0, 1)]
        for these, others in (halves, halves[::-1]):
            same = torch.isclose(disturbed(these), usual, rtol=1e-6, atol=1e-7).all(1)
            moved |= {place for place in others if not same[place]}
    return sorted(moved)
