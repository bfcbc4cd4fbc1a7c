"""Which relation each edge of a weighted sum belongs to."""

import torch
from torch import Tensor

from gatviz.attention.capture.provenance import same_values
from gatviz.attention.capture.weighted_sums import End, WeightedSum
from gatviz.data.pyg.given_graph import GivenGraph


def by_relations(found: WeightedSum, graph: GivenGraph) -> tuple[Tensor, Tensor, Tensor] | None:
    """Senders, receivers and relations, if the edges are whole relations one after another.

    A layer may count each type's nodes from wherever it likes, as HGT does.
    """
    lists = _edge_lists(graph)
    for senders in found.senders:
        chosen, start = list[int](), 0
        while start < len(senders.index):
            fits = [
                k
                for k, edges in lists.items()
                if k not in chosen and _fits(found, senders, start, edges)
            ]
            if (best := _only(fits, lists, found, graph)) is None:
                break
            chosen.append(best)
            start += lists[best].shape[1]
        if chosen and start == len(senders.index):
            counts = torch.tensor([lists[k].shape[1] for k in chosen], device="cpu")
            pairs = torch.cat([lists[k] for k in chosen], 1)
            return pairs[0], pairs[1], counts.new_tensor(chosen).repeat_interleave(counts)
    return None


def relation_of(
    found: WeightedSum, graph: GivenGraph, senders: Tensor, receivers: Tensor
) -> Tensor | None:
    """For edges that are already on the user's rows. It is -1 where there is none."""
    if graph.relations is None:
        return None
    if same_values(senders, graph.edge_index[0]) and same_values(receivers, graph.edge_index[1]):
        return graph.relations
    lists, size = _edge_lists(graph), len(graph)
    keys = receivers * size + senders
    holds = {k: torch.isin(keys, edges[1] * size + edges[0]) for k, edges in lists.items()}
    whole = [k for k, held in holds.items() if held.any() and (held | (senders == receivers)).all()]
    if (best := _only(whole, lists, found, graph)) is not None:
        return torch.full_like(keys, best)
    relations, counts = torch.full_like(keys, -1), torch.zeros_like(keys)
    for relation, held in holds.items():
        relations[held], counts[held] = relation, counts[held] + 1
    return relations.masked_fill(counts > 1, -1)


def _edge_lists(graph: GivenGraph) -> dict[int, Tensor]:
    assert graph.relations is not None
    return {k: graph.edge_index[:, graph.relations == k] for k in graph.relations.unique().tolist()}


def _fits(found: WeightedSum, senders: End, start: int, edges: Tensor) -> bool:
    span = slice(start, start + edges.shape[1])
    for end, wanted in zip((senders, found.receivers), edges, strict=True):
        index = end.index[span].cpu()
        if len(index) != len(wanted) or not bool((index - wanted == index[0] - wanted[0]).all()):
            return False
        if end.table and end.table.ids is not None and not end.table.ids[index].equal(wanted):
            return False
    return True


def _only(
    fits: list[int], lists: dict[int, Tensor], found: WeightedSum, graph: GivenGraph
) -> int | None:
    """Of relations with the same edges, the one that the module is named after."""
    if len(fits) > 1 and graph.typed:
        kinds = graph.data.edge_types
        named = [k for k in fits if all(word in found.module for word in kinds[k])]
        fits = [max(named, key=lambda k: len("".join(kinds[k])))] if named else fits
    return fits[0] if len(fits) == 1 else None
