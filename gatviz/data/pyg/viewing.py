"""The data that a user's own model runs on, as a `Dataset` to name and draw its nodes by.

Unlike data to train on, it needs no features, and may have types, `n_id` or a matrix for its edges.
"""

import copy
from collections.abc import Iterable
from dataclasses import replace
from importlib.util import find_spec
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gatviz.core.arguments import described
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.objectives import NO_CLASS
from gatviz.data.dataset import Dataset, Split, schema_of
from gatviz.data.domain import Domain
from gatviz.data.pyg.convert import GIVEN, labels_of
from gatviz.data.pyg.given_graph import GivenGraph, type_starts
from gatviz.data.pyg.masks import stated_split
from gatviz.data.pyg.typed_graphs import TypedGraphs

# Nodes are numbered by `n_id` up to this; past it, `n_id` names them.
MAX_NODE_ID = 20_000_000
MAX_SAMPLED_BATCHES = 100


class PygGraphs:
    """`dataset` describes them all, and `self[k]` is graph k as a model takes it."""

    def __init__(self, data: Any) -> None:
        self._items = None if isinstance(data, Dataset) else _items(data)
        self._given = [
            GivenGraph.of(item, _node_ids(item) if len(self._items or ()) == 1 else None)
            for item in self._items or ()
        ]
        self._alone = _is_graph(data) and not _has(data, "ptr")
        self.dataset: Dataset = data if self._items is None else _dataset(self._given)

    def __getitem__(self, index: int) -> GivenGraph:
        from torch_geometric.data import Batch

        self.dataset.node_range(index)
        given = self._given[index] if self._given else GivenGraph.of(_as_pyg(self.dataset, index))
        if not (self._alone or _has(given.data, "batch_size")):
            return given.with_data(Batch.from_data_list([given.data]))
        data = copy.copy(given.data)
        if not given.typed:
            # What a model that pools its nodes expects of a batch.
            data.batch, data.ptr = (
                torch.zeros_like(given.ids),
                given.ids.new_tensor([0, len(given)]),
            )
            data.num_graphs = 1
        return given.with_data(data)


def _is_graph(data: Any) -> bool:
    from torch_geometric.data import Data, HeteroData

    return isinstance(data, Data | HeteroData)


def _has(data: Any, key: str) -> bool:
    return any(key in store for store in data.stores)


def _items(data: Any) -> list[Any]:
    from torch_geometric.data import Batch
    from torch_geometric.loader import DataLoader

    if isinstance(data, DataLoader):
        data = data.dataset
    if isinstance(data, torch.utils.data.DataLoader):
        data = list(islice(data, MAX_SAMPLED_BATCHES))
    many = hasattr(data, "__getitem__") or isinstance(data, Iterable)
    plain = isinstance(data, str | Tensor | np.ndarray | np.generic)
    items = [data] if _is_graph(data) or plain or not many else list(data)
    if not items or not all(map(_is_graph, items)):
        raise GatvizError(
            "data must be a gatviz Dataset, a PyG Data or HeteroData, or a list or loader of them, "
            f"not {described(data)}."
        )
    graphs = (item.to_data_list() if isinstance(item, Batch) else [item] for item in items)
    return [copy.copy(graph) for each in graphs for graph in each]


def _as_pyg(data: Dataset, index: int) -> Any:
    from torch_geometric.data import Data

    graph = data.graph.select(index)
    between = graph.edges.senders != graph.edges.receivers
    features = None if graph.edge_features is None else graph.edge_features[between]
    return Data(graph.features.to_dense(), graph.edge_index[:, between], features)


def _node_ids(item: Any) -> Tensor | None:
    if type_starts(item) or "n_id" not in item:
        return None
    ids = item.n_id.cpu().long()
    usable = 0 <= ids.min() <= ids.max() < MAX_NODE_ID and len(ids.unique()) == len(ids)
    return ids if usable else None


def _dataset(graphs: list[GivenGraph]) -> Dataset:
    sizes = torch.tensor([int(each.ids.max()) + 1 for each in graphs], device="cpu")
    starts = (sizes.cumsum(0) - sizes).tolist()
    nodes = torch.cat([each.ids + start for each, start in zip(graphs, starts, strict=True)])
    edges = [each.ids[each.edge_index] + start for each, start in zip(graphs, starts, strict=True)]
    count = int(sizes.sum())
    graph = Graph.build(torch.zeros(count, 0, device="cpu"), torch.cat(edges, 1), sizes=sizes)
    items = [each.data for each in graphs]
    if (features := _features(items)) is not None and nodes.equal(
        torch.arange(count, device="cpu")
    ):
        graph = replace(graph, features=features)
    domain, notes = _domain(graphs, graph)
    data = Dataset(GIVEN, graph, schema_of(GIVEN, graph), domain=domain, notes=notes)
    return _labelled(data, graphs, nodes)


def _features(items: list[Any]) -> Tensor | None:
    rows: list[Any] = [None if type_starts(item) else item.x for item in items]
    if not all(isinstance(x, Tensor) and x.dim() == 2 and x.layout == torch.strided for x in rows):
        return None
    if len({x.shape[1] for x in rows}) > 1:
        return None
    features: Tensor = torch.cat(rows) if len(rows) > 1 else rows[0]
    return features.detach().cpu().float()


def _labelled(data: Dataset, graphs: list[GivenGraph], nodes: Tensor) -> Dataset:
    stores = [_labelled_store(each.data) for each in graphs]
    found = labels_of(
        [store for store, _ in stores],
        sum(s.num_nodes or 0 for s, _ in stores),
        len(graphs),
        split_of=stated_split,
    )
    if found is None:
        return data
    task, labels, split = found
    if not task.level.pooled:
        firsts = np.cumsum([0, *map(len, graphs)])
        rows = [
            torch.arange(s.num_nodes, device="cpu") + first + start
            for (s, start), first in zip(stores, firsts, strict=False)
        ]
        places = nodes[torch.cat(rows)]
        gap = torch.nan if labels.is_floating_point() else NO_CLASS
        whole = labels.new_full((data.graph.num_nodes, *labels.shape[1:]), gap)
        labels = whole.index_copy_(0, places, labels)
        split = split and Split(*(places[part].sort().values for part in split))
    return replace(data, task=task, labels=labels, splits={GIVEN: split} if split else {})


def _labelled_store(item: Any) -> tuple[Any, int]:
    """The nodes that have labels, as a `Data`, and the row that they start at."""
    from torch_geometric.data import Data

    starts = type_starts(item)
    kinds = [kind for kind in starts if "y" in item[kind]]
    if len(kinds) == 1:
        store = item[kinds[0]]
        return Data(**{**store.to_dict(), "num_nodes": store.num_nodes}), starts[kinds[0]]
    if not starts:
        return item, 0
    of_graph = None if kinds else getattr(item, "y", None)
    return Data(y=of_graph, num_nodes=item.num_nodes), 0


def _domain(graphs: list[GivenGraph], graph: Graph) -> tuple[Domain, tuple[str, ...]]:
    first = graphs[0]
    if first.typed:
        return _typed([each.data for each in graphs]), ()
    given = [each.relations for each in graphs if each.relations is not None]
    count = max((int(each.max()) + 1 for each in given if len(each)), default=0)
    domain = Domain(relation_names=[f"relation {k}" for k in range(count)])
    if all("smiles" in each.data for each in graphs) and find_spec("rdkit"):
        from gatviz.data.molecules.from_pyg import molecules_of

        return molecules_of([each.data.smiles for each in graphs], graph, domain)
    if all("n_id" in each.data for each in graphs) and (
        len(graphs) > 1 or _node_ids(first.data) is None
    ):
        names = [str(node) for each in graphs for node in each.data.n_id.tolist()]
        return replace(domain, node_names=names), ()
    return domain, ()


def _typed(items: list[Any]) -> TypedGraphs:
    kinds, edge_types = items[0].metadata()
    if any(item.metadata() != (kinds, edge_types) for item in items):
        raise GatvizError(
            "Every HeteroData must have the same types of node and edge, in one order."
        )
    stores = [item[kind] for item in items for kind in kinds]
    numbers = [
        store.n_id.cpu().numpy() if "n_id" in store else np.arange(store.num_nodes)
        for store in stores
    ]
    types = np.repeat(np.arange(len(stores)) % len(kinds), list(map(len, numbers)))
    joined = np.concatenate(numbers)
    names = [
        f"{kinds[kind]} {number}"
        for kind, number in zip(types.tolist(), joined.tolist(), strict=True)
    ]
    short = [kind[1] for kind in edge_types]
    relations = short if len(set(short)) == len(short) else [" ".join(kind) for kind in edge_types]
    return TypedGraphs(
        names, relation_names=relations, node_types=kinds, types=types, numbers=joined
    )
