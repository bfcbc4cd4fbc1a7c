"""One graph as a user's own model takes it, and where its rows stand among our nodes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from gatviz.core.errors import GatvizError
from gatviz.data.pyg.convert import checked_edge_index


@dataclass(frozen=True, eq=False)
class GivenGraph:
    """Rows count the nodes of a `Data`, or those of each type of a `HeteroData` in turn."""

    data: Any
    ids: Tensor  # [rows], each one's node number
    edge_index: Tensor  # [2, edges], in rows, as the user gave them
    relations: Tensor | None = None  # [edges]

    @staticmethod
    def of(data: Any, ids: Tensor | None = None) -> GivenGraph:
        starts = type_starts(data)
        relations: Tensor | None
        if starts:
            lists = [
                _edges_of(data[kind], max(data[kind[0]].num_nodes, data[kind[2]].num_nodes))
                + torch.tensor([[starts[kind[0]]], [starts[kind[2]]]], device="cpu")
                for kind in data.edge_types
            ]
            edge_index = torch.cat([_no_edges(), *lists], 1)
            counts = torch.tensor([each.shape[1] for each in lists], dtype=torch.long, device="cpu")
            relations = torch.repeat_interleave(counts)
        else:
            edge_index = _edges_of(data, data.num_nodes or 0)
            relations = data.edge_type.cpu().long() if "edge_type" in data else None
        if not data.num_nodes:
            raise GatvizError("The Data has no nodes. Set its x, or its num_nodes.")
        return GivenGraph(
            data,
            torch.arange(data.num_nodes, device="cpu") if ids is None else ids,
            edge_index,
            relations,
        )

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def typed(self) -> bool:
        return hasattr(self.data, "node_types")

    def node_tensors(self, data: Any = None) -> Iterator[tuple[Tensor, int]]:
        """Each tensor that has a row for each node, and the row that it starts at."""
        data = self.data if data is None else data
        for store, start in zip(data.node_stores, type_starts(data).values() or [0], strict=True):
            for key, value in store.items():
                if isinstance(value, Tensor) and key != "ptr" and store.is_node_attr(key):
                    yield value, start

    def has_edges(self, senders: Tensor, receivers: Tensor) -> Tensor:
        """Whether each pair of rows is an edge, or a self-loop."""
        wanted = receivers * len(self) + senders
        return (self._keys[torch.searchsorted(self._keys[:-1], wanted)] == wanted) | (
            senders == receivers
        )

    def with_data(self, data: Any) -> GivenGraph:
        return replace(self, data=data)

    @cached_property
    def _keys(self) -> Tensor:
        keys = (self.edge_index[1] * len(self) + self.edge_index[0]).sort().values
        return torch.cat([keys, keys.new_full((1,), -1)])


def type_starts(data: Any) -> dict[str, int]:
    """The first row of each type of node; empty if nodes have no types."""
    starts, start = {}, 0
    for kind in getattr(data, "node_types", ()):
        starts[kind], start = start, start + (data[kind].num_nodes or 0)
    return starts


def matrix_pairs(matrix: Any) -> Tensor:
    """The rows and columns of a matrix's entries, whether it is dense or sparse."""
    if not isinstance(matrix, Tensor):
        return torch.stack(matrix.coo()[:2]).cpu()  # torch_sparse
    if matrix.layout != torch.strided:
        return matrix.to_sparse_coo().coalesce().indices().cpu()
    return matrix.reshape(matrix.shape[-2:]).nonzero().t().cpu()


def _no_edges() -> Tensor:
    return torch.empty(2, 0, dtype=torch.long, device="cpu")


def _edges_of(store: Any, nodes: int) -> Tensor:
    """In a matrix, a row is a receiver."""
    if "edge_index" in store:
        return checked_edge_index(store.edge_index, nodes)
    matrix = next((store[name] for name in ("adj_t", "adj") if name in store), None)
    return _no_edges() if matrix is None else matrix_pairs(matrix).flip(0)
