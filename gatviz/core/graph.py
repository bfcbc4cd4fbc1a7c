"""The frozen graph that every model and picture shares."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from gatviz.core.edges import Edges, Features, SparseRows, offsets_of, spans

# Below this share of non-zeros, a wide feature matrix is quicker kept sparse.
SPARSE_DENSITY = 0.15
SPARSE_WIDTH = 128


@dataclass(frozen=True, eq=False)
class Graph:
    """One graph, or several side by side with no edges between them.

    Duplicates are merged and self-loops added once, in `build`, so edge `k` is the same edge
    in every head and in the GCN twin.
    """

    features: Features  # [nodes, features]
    edges: Edges
    gcn: Tensor  # [edges], GCN's fixed weight 1 / sqrt(d_i d_j)
    ptr: Tensor  # [graphs + 1], the first node of each graph
    edge_features: Tensor | None = None  # [edges, features]
    planted: Tensor | None = None  # [edges], true for random edges that were added on purpose
    filler: Tensor | None = None  # [edges], in an all-pairs graph: true for a pair that is no edge
    # [nodes], in a cut of a larger graph: how many edges into each node it leaves out.
    left_out: Tensor | None = None

    @staticmethod
    def build(
        features: Features,
        edge_index: Tensor,
        edge_features: Tensor | None = None,
        *,
        sizes: Tensor | None = None,
        self_loops: bool = True,
    ) -> Graph:
        """Row 0 of `edge_index` holds the senders. `sizes` counts the nodes of each graph.

        A merged edge gets the mean of its copies' features. As in PyG, a self-loop gets the
        mean of its node's incoming edges' features.
        """
        nodes, device = features.shape[0], edge_index.device
        keys, edge_features = _merge(edge_index[1] * nodes + edge_index[0], edge_features)
        if self_loops:
            keys, edge_features = _with_self_loops(keys, edge_features, nodes)
        degrees = torch.bincount(keys // nodes, minlength=nodes)
        edges = Edges(offsets_of(degrees), keys % nodes, nodes)
        ptr = torch.tensor([0, nodes], device=device) if sizes is None else offsets_of(sizes)
        return Graph(compact(features), edges, gcn_weights(edges), ptr, edge_features)

    @property
    def num_nodes(self) -> int:
        return self.edges.num_receivers

    @property
    def num_graphs(self) -> int:
        return self.ptr.shape[0] - 1

    @property
    def device(self) -> torch.device:
        return self.gcn.device

    @property
    def edge_index(self) -> Tensor:
        return torch.stack([self.edges.senders, self.edges.receivers])

    def to(self, device: torch.device) -> Graph:
        """This graph on a device. It moves there once."""
        if device == self.device:
            return self
        if device not in self._copies:
            values = {field.name: getattr(self, field.name) for field in fields(self)}
            moved = {name: value.to(device) for name, value in values.items() if value is not None}
            self._copies[device] = replace(self, **moved)
        return self._copies[device]

    @cached_property
    def _copies(self) -> dict[torch.device, Graph]:
        return {}

    def graph_of(self, nodes: Tensor) -> Tensor:
        return torch.bucketize(nodes.contiguous(), self.ptr[1:], right=True)

    def nodes_of(self, graphs: Tensor) -> tuple[Tensor, Tensor]:
        """The nodes of these graphs: where each starts among them, and their indices."""
        starts = self.ptr[graphs]
        return spans(starts, self.ptr[graphs + 1] - starts)

    def select(self, index: int, count: int = 1) -> Graph:
        """One graph, or a run of them, alone, with the nodes counted from 0."""
        if self.num_graphs == count:
            return self
        ptr, nodes = self.nodes_of(torch.arange(index, index + count, device=self.device))
        edges, kept = self.edges.into(nodes)
        edges = Edges(edges.offsets, edges.senders - nodes[0], len(nodes))
        return replace(self._on(edges, kept), features=self.features[nodes], ptr=ptr)

    def with_only(self, kept: Tensor, rebuilt: bool = True) -> Graph:
        """The graph with just some edges. Node features stay as they are.

        If `rebuilt`, GCN's weights and self-loops' features follow, as they would in `build`.
        """
        if kept.all():
            return self
        edges = self.edges.only(kept)
        features = None if self.edge_features is None else self.edge_features[kept]
        if rebuilt and features is not None:
            loops = edges.senders == edges.receivers
            means = _group_means(features[~loops], edges.receivers[~loops], self.num_nodes)
            features[loops] = means[edges.receivers[loops]]
        gcn = gcn_weights(edges, self.left_out) if rebuilt else self.gcn[kept]
        return replace(self._on(edges, kept), gcn=gcn, edge_features=features)

    def cut_to(self, receivers: Tensor) -> Graph:
        """Just the edges into these nodes (sorted and distinct). Every node keeps its number."""
        heard, kept = self.edges.into(receivers)
        degrees = torch.zeros_like(self.edges.degrees).index_copy_(0, receivers, heard.degrees)
        edges = Edges(offsets_of(degrees), heard.senders, self.num_nodes)
        return replace(self._on(edges, kept), left_out=self.edges.degrees - degrees)

    def _on(self, edges: Edges, kept: Tensor) -> Graph:
        of_edges = {
            name: getattr(self, name) for name in ("gcn", "edge_features", "planted", "filler")
        }
        rows: dict[str, Any] = {k: v[kept] for k, v in of_edges.items() if v is not None}
        return replace(self, edges=edges, **rows)

    def neighbours(self, node: int) -> Tensor:
        """The node, and every node that it hears or that hears it."""
        ends = [
            edges.senders[edges.offsets[node] : edges.offsets[node + 1]]
            for edges in (self.edges, self.edges.flipped[0])
        ]
        return torch.cat([*ends, ends[0].new_tensor([node])]).unique()


def gcn_weights(edges: Edges, left_out: Tensor | None = None) -> Tensor:
    degrees = edges.degrees if left_out is None else edges.degrees + left_out
    scale = degrees.float().rsqrt().nan_to_num(posinf=0.0)
    return scale[edges.senders] * scale[edges.receivers]


def compact(features: Features) -> Features:
    if isinstance(features, SparseRows) or features.shape[1] < SPARSE_WIDTH:
        return features
    sparse = features.count_nonzero() < SPARSE_DENSITY * features.numel()
    return SparseRows.from_dense(features) if sparse else features


def _merge(keys: Tensor, features: Tensor | None) -> tuple[Tensor, Tensor | None]:
    if features is None:
        return keys.unique(), None
    keys, groups = keys.unique(return_inverse=True)
    return keys, _group_means(features, groups, len(keys))


def _with_self_loops(
    keys: Tensor, features: Tensor | None, nodes: int
) -> tuple[Tensor, Tensor | None]:
    between = keys // nodes != keys % nodes
    keys = keys[between]
    loops = torch.arange(nodes, device=keys.device) * (nodes + 1)
    joined, order = torch.cat([keys, loops]).sort()
    if features is None:
        return joined, None
    features = features[between]
    return joined, torch.cat([features, _group_means(features, keys // nodes, nodes)])[order]


def _group_means(rows: Tensor, groups: Tensor, count: int) -> Tensor:
    sums = rows.new_zeros(count, rows.shape[1]).index_add_(0, groups, rows)
    return sums / torch.bincount(groups, minlength=count).clamp(min=1)[:, None]
