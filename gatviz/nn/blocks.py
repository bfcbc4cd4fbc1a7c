"""Receptive fields: for each layer, only the edges that can reach the nodes we ask about."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from gatviz.core.edges import Edges, spans
from gatviz.core.graph import Graph


@dataclass(frozen=True, eq=False)
class Block:
    """One layer's share of a graph. `edges` counts senders and receivers from 0."""

    edges: Edges
    nodes: Tensor  # [senders], each sender's index in the graph
    own: Tensor | None  # [receivers], each receiver's place among the senders; None if all are
    edge_ids: Tensor  # [edges], each edge's index in the graph
    gcn: Tensor  # [edges], from the whole graph's degrees, which keeps GCN exact
    edge_features: Tensor | None
    sample_weight: Tensor | None = (
        None  # [edges], how many of the graph's edges, if they are a sample
    )

    def keep_receivers(self, rows: Tensor) -> Tensor:
        """[senders, ...] to [receivers, ...]."""
        return rows if self.own is None else rows.index_select(0, self.own)


class Sampling(NamedTuple):
    """Each receiver keeps at most `fan_in` of its senders."""

    fan_in: int
    generator: torch.Generator


def receptive_field(
    graph: Graph, targets: Tensor, layers: int, sampling: Sampling | None = None
) -> list[Block]:
    """The blocks, first layer first, whose last receivers are `targets` (sorted and distinct)."""
    blocks = [_block_into(graph, targets, sampling)]
    while len(blocks) < layers:
        inner = blocks[0]
        # A field that has stopped growing, such as whole molecules, serves every layer.
        blocks.insert(0, inner if inner.own is None else _block_into(graph, inner.nodes, sampling))
    return blocks


def _block_into(graph: Graph, receivers: Tensor, sampling: Sampling | None) -> Block:
    sample_weight = None
    if sampling:
        edges, edge_ids, sample_weight = _sample_into(graph.edges, receivers, sampling)
    else:
        edges, edge_ids = graph.edges.into(receivers)
    nodes, places = _renumbered(torch.cat([receivers, edges.senders]), graph.num_nodes)
    own, senders = places.split([len(receivers), len(edges)])
    return Block(
        Edges(edges.offsets, senders, len(nodes)),
        nodes,
        None if len(nodes) == len(receivers) else own,
        edge_ids,
        graph.gcn.index_select(0, edge_ids),
        None if graph.edge_features is None else graph.edge_features.index_select(0, edge_ids),
        sample_weight,
    )


def _renumbered(nodes: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The distinct nodes in rising order, and each entry's place among them."""
    if len(nodes) * 16 < count:
        return nodes.unique(return_inverse=True)
    # For much of a graph, ticking nodes off is quicker than sorting them.
    present = nodes.new_zeros(count, dtype=torch.bool).index_fill_(0, nodes, True)
    return present.nonzero().flatten(), (present.cumsum(0) - 1).index_select(0, nodes)


def _sample_into(
    edges: Edges, receivers: Tensor, sampling: Sampling
) -> tuple[Edges, Tensor, Tensor]:
    """Cut each receiver's senders into `fan_in` runs, and draw one from each to stand for it.

    A self-loop is always drawn, and stands only for itself.
    """
    degrees = edges.degrees[receivers]
    counts = degrees.clamp(max=sampling.fan_in)
    offsets, run = spans(torch.zeros_like(counts), counts)
    row = torch.repeat_interleave(counts, output_size=len(run))
    first, last = (
        edges.offsets[receivers][row] + k * degrees[row] // counts[row] for k in (run, run + 1)
    )
    draws = torch.randint(2**31, run.shape, generator=sampling.generator, device=run.device)
    loop = edges.loops[receivers][row]
    holds_loop = (first <= loop) & (loop < last)
    ids = loop.where(holds_loop, first + draws % (last - first))
    sample = Edges(offsets, edges.senders[ids], edges.num_senders)
    return sample, ids, (last - first).where(~holds_loop, 1).float()
