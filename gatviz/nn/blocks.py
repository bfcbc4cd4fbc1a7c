"""Receptive fields: for each layer, only the edges that can reach the nodes we ask about."""

from dataclasses import dataclass

import torch
from torch import Tensor

from gatviz.edges import Edges
from gatviz.graph import Graph


@dataclass(frozen=True, eq=False)
class Block:
    """One layer's share of a graph. `edges` counts senders and receivers from 0."""

    edges: Edges
    nodes: Tensor  # [senders], each sender's index in the graph
    own: Tensor | None  # [receivers], each receiver's place among the senders; None if all are
    edge_ids: Tensor  # [edges], each edge's index in the graph
    gcn: Tensor  # [edges], from the whole graph's degrees, which keeps GCN exact
    edge_features: Tensor | None

    def keep_receivers(self, rows: Tensor) -> Tensor:
        """[senders, ...] to [receivers, ...]."""
        return rows if self.own is None else rows.index_select(0, self.own)


def receptive_field(graph: Graph, targets: Tensor, layers: int) -> list[Block]:
    """The blocks, first layer first, whose last receivers are `targets` (sorted and distinct)."""
    blocks = [_block_into(graph, targets)]
    while len(blocks) < layers:
        inner = blocks[0]
        # A field that has stopped growing, such as whole molecules, serves every layer.
        blocks.insert(0, inner if inner.own is None else _block_into(graph, inner.nodes))
    return blocks


def _block_into(graph: Graph, receivers: Tensor) -> Block:
    edges, edge_ids = graph.edges.into(receivers)
    nodes, places = torch.cat([receivers, edges.senders]).unique(return_inverse=True)
    own, senders = places.split([len(receivers), len(edges)])
    return Block(
        Edges(edges.offsets, senders, len(nodes)),
        nodes,
        None if len(nodes) == len(receivers) else own,
        edge_ids,
        graph.gcn[edge_ids],
        None if graph.edge_features is None else graph.edge_features[edge_ids],
    )
