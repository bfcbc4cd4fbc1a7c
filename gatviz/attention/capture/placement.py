"""Putting a weighted sum's weights on the user's nodes, where that can be done with certainty."""

from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor

from gatviz.attention.capture.provenance import VIRTUAL, same_values
from gatviz.attention.capture.relations import by_relations, relation_of
from gatviz.attention.capture.weighted_sums import End, WeightedSum
from gatviz.data.pyg.given_graph import GivenGraph


@dataclass(frozen=True, eq=False)
class Placed:
    """Some of a sum's edges, between rows of the user's data. A receiver may be VIRTUAL."""

    sum: WeightedSum
    places: Tensor | None  # among the sum's edges; None for all of them
    senders: Tensor
    receivers: Tensor
    relations: Tensor | None = None
    all_pairs: bool = False

    @cached_property
    def has_virtual(self) -> bool:
        ends = (self.senders, self.receivers)
        return any(len(end) and int(end.min()) == VIRTUAL for end in ends)

    def of_edges(self, rows: Tensor) -> Tensor:
        return rows if self.places is None else rows[self.places.to(rows.device)]

    def only(self, kept: Tensor) -> "Placed":
        if bool(kept.all()):
            return self
        return replace(
            self,
            places=kept.nonzero()[:, 0] if self.places is None else self.places[kept],
            senders=self.senders[kept],
            receivers=self.receivers[kept],
            relations=None if self.relations is None else self.relations[kept],
        )


def place(found: WeightedSum, graph: GivenGraph) -> Placed | None:
    """By where its rows came from, or else because its pairs are the graph's edges."""
    if found.on_pairs:
        return _place_matrix(found, graph)
    if graph.typed and (matched := by_relations(found, graph)):
        return Placed(found, None, *matched)
    ends = _by_rows(found) or (None if graph.typed else _by_edges(found, graph))
    if ends is None:
        return None
    return Placed(found, None, *ends, relation_of(found, graph, *ends))


def _place_matrix(found: WeightedSum, graph: GivenGraph) -> Placed | None:
    assert found.on_pairs
    ends = _by_rows(found) or (None if graph.typed else _by_edges(found, graph))
    if ends is None:
        return None
    real = (ends[0] != VIRTUAL) & (ends[1] != VIRTUAL)
    along_edges = bool(graph.has_edges(ends[0][real], ends[1][real]).all())
    against_edges = not along_edges and bool(graph.has_edges(ends[1][real], ends[0][real]).all())
    if not (along_edges or against_edges or found.pairwise):
        return None
    if along_edges and bool(real.all()) and _in_order(found, graph):
        found = _with_every_edge(found, graph)
        ends = found.senders[0].index.cpu(), found.receivers.index.cpu()
    return Placed(found, None, *ends, all_pairs=not (along_edges or against_edges))


def _in_order(found: WeightedSum, graph: GivenGraph) -> bool:
    rows = torch.arange(len(graph), device="cpu")
    return all(
        end.table_length == len(graph)
        and (end.table is None or (end.table.known and same_values(_ids(end), rows)))
        for end in (found.receivers, *found.senders)
    )


def _with_every_edge(found: WeightedSum, graph: GivenGraph) -> WeightedSum:
    """An edge whose weight rounds to 0 is still an edge."""
    assert found.on_pairs
    size, device = len(graph), found.weights.device
    own = found.receivers.index.cpu() * size + found.senders[0].index.cpu()
    keys = torch.cat([own, graph.edge_index[1] * size + graph.edge_index[0]]).unique().to(device)
    return found if len(keys) == len(own) else found.on_pairs(keys // size, keys % size)


def _ids(end: End) -> Tensor:
    assert end.table and end.table.ids is not None
    return end.table.ids


def known_rows(end: End) -> Tensor | None:
    if not (end.table and end.table.are_nodes):
        return None
    ids, index = _ids(end), end.index.cpu().long()
    if len(index) and int(index.min()) < 0:
        index = index % len(ids)
    in_order = ids.equal(torch.arange(len(ids), device="cpu"))
    return index if in_order else ids.index_select(0, index)


def _by_rows(found: WeightedSum) -> tuple[Tensor, Tensor] | None:
    receivers = known_rows(found.receivers)
    options = [rows for end in found.senders if (rows := known_rows(end)) is not None]
    if receivers is None or not options or not all(same_values(options[0], o) for o in options):
        return None
    return options[0], receivers


def _by_edges(found: WeightedSum, graph: GivenGraph) -> tuple[Tensor, Tensor] | None:
    """For rows of unknown origin, such as an embedding's."""
    receivers = found.receivers.index.cpu()
    if found.receivers.table or found.receivers.table_length > len(graph):
        known = known_rows(found.receivers)
        if known is None or not same_values(known, receivers):
            return None
    for end in found.senders:
        senders = end.index.cpu()
        if end.table_length == len(graph) and not (end.table and end.table.lost):
            pairs = (senders, receivers)
            fits = graph.has_edges(*pairs).all() or graph.has_edges(*pairs[::-1]).all()
            if fits and (bool((senders != receivers).any()) or not graph.edge_index.numel()):
                return pairs
    return None
