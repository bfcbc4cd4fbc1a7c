"""A model's inputs without the edges, or the nodes, that a what-if removes."""

import copy
from typing import Any

import torch
from torch import Tensor

from gatviz.attention.adapters.own.calling import Inputs
from gatviz.attention.adapters.own.inputs import found_in, mapped, over_nodes
from gatviz.attention.capture.provenance import plain, same_values
from gatviz.core.errors import GatvizError
from gatviz.core.interventions import Changes
from gatviz.data.pyg.given_graph import GivenGraph, matrix_pairs, type_starts
from gatviz.nn.interventions import surviving


def without_edges(inputs: Inputs, graph: GivenGraph, changes: Changes) -> tuple[Inputs, bool]:
    """Also says whether the model was given any of them.

    An input holds edges if its pairs are the graph's. What has a row for each of them follows.
    """
    nodes = {id(tensor) for tensor, _ in over_nodes(inputs, graph)}
    lists = {
        id(tensor): kept
        for tensor, key in found_in(inputs)
        if (kept := _kept_edges(tensor, key, graph, changes)) is not None
    }
    changed = set()

    def edited(tensor: Tensor, key: Any) -> Tensor:
        if id(tensor) in lists:
            kept = lists[id(tensor)]
            result = tensor if kept.all() else tensor[:, kept.to(tensor.device)]
        elif _is_adjacency(tensor, graph):
            result = _without_entries(tensor, graph, changes)
        elif id(tensor) in nodes or "label" in str(key) or key in ("y", "ptr"):
            return tensor
        else:
            return _without_rows(tensor, lists.get(id(_edges_of(graph, key))), lists)
        changed.update([id(tensor)] * (result is not tensor))
        return result

    given = inputs if inputs.args is None else inputs[1:]
    return mapped(inputs, edited), any(id(tensor) in changed for tensor, _ in found_in(given))


def without_nodes(inputs: Inputs, graph: GivenGraph, nodes: list[int]) -> tuple[Inputs, GivenGraph]:
    """The rest is numbered afresh. An argument follows the attribute of the data that it equals."""
    kept = ~torch.isin(graph.ids, torch.tensor(nodes))
    if not kept.any():
        raise GatvizError("That removes every node, so there is nothing to predict from.")
    smaller = _subgraph(graph, kept)
    stores = zip(graph.data.stores, smaller.stores, strict=True)
    pairs = [(old[key], new[key]) for old, new in stores for key in old if key in new]

    def edited(tensor: Tensor, key: Any) -> Tensor:
        if _is_adjacency(tensor, graph):
            return _submatrix(tensor, kept)
        for old, new in pairs:
            if isinstance(old, Tensor) and same_values(tensor, old) and isinstance(new, Tensor):
                return new.to(tensor)
        if {len(graph), graph.edge_index.shape[1]} & set(tensor.shape) - {1}:
            raise GatvizError(
                "The node cannot be removed, since one of the model's arguments is not an "
                "attribute of the data. Make it from the data, in call=."
            )
        return tensor

    return Inputs(smaller, *mapped(inputs[1:], edited)), GivenGraph.of(smaller, graph.ids[kept])


def _subgraph(graph: GivenGraph, kept: Tensor) -> Any:
    data = copy.copy(graph.data)
    if graph.typed:
        return data.subgraph(
            {
                kind: kept[start : start + data[kind].num_nodes]
                for kind, start in type_starts(data).items()
            }
        )
    matrices = {
        key: _submatrix(value, kept)
        for key, value in data.items()
        if isinstance(value, Tensor) and _is_adjacency(value, graph)
    }
    for key in (*matrices, "ptr"):
        del data[key]
    data.edge_index = graph.edge_index
    smaller = data.subgraph(kept)
    if "edge_index" not in graph.data:
        del smaller.edge_index
    return smaller.update(matrices | {"ptr": torch.tensor([0, int(kept.sum())])})


def _edges_of(graph: GivenGraph, key: Any) -> Tensor | None:
    """The edges of the relation that a tensor was found under."""
    typed = graph.typed and key in graph.data.edge_types
    return graph.data[key].get("edge_index") if typed else None


def _without_rows(tensor: Tensor, kept: Tensor | None, lists: dict[int, Tensor]) -> Tensor:
    """If it has a row for each edge of some list."""
    masks = list(lists.values()) if kept is None else [kept]
    masks = [each for each in masks if each.shape == tensor.shape[:1]]
    if not all(masks[0].equal(each) for each in masks):
        raise GatvizError(
            "The edge cannot be removed, since an input could belong to either of two lists of "
            "edges. Make the model's inputs from the data, in call=."
        )
    return tensor[masks[0].to(tensor.device)] if masks else tensor


def _kept_edges(tensor: Tensor, key: Any, graph: GivenGraph, changes: Changes) -> Tensor | None:
    is_list = tensor.layout == torch.strided and tensor.dim() == 2 and len(tensor) == 2
    if not is_list or tensor.is_floating_point() or "label" in str(key) or key in ("x", "y"):
        return None
    pairs, starts = plain(tensor).cpu().long(), type_starts(graph.data)
    if graph.typed:
        if key not in graph.data.edge_types:
            return None
        pairs = pairs + torch.tensor([[starts[key[0]]], [starts[key[2]]]])
    if pairs.numel() and not 0 <= pairs.min() <= pairs.max() < len(graph):
        return None
    return surviving(changes, *graph.ids[pairs]) if _are_edges(pairs, graph) else None


def _are_edges(pairs: Tensor, graph: GivenGraph) -> bool:
    return bool(graph.has_edges(*pairs).all() or graph.has_edges(*pairs.flip(0)).all())


def _is_adjacency(tensor: Tensor, graph: GivenGraph) -> bool:
    """Features may be square too, and an identity matrix has no edges."""
    if tensor.shape[-2:] != (len(graph), len(graph)) or tensor.shape[:-2].numel() > 1:
        return False
    features = (store.get("x") for store in graph.data.node_stores)
    if any(isinstance(x, Tensor) and x.shape == tensor.shape and _is(x, tensor) for x in features):
        return False
    pairs = matrix_pairs(tensor)
    return bool((pairs[0] != pairs[1]).any()) and _are_edges(pairs, graph)


def _is(one: Tensor, other: Tensor) -> bool:
    return one is other or (one.layout == torch.strided and same_values(one, other))


def _without_entries(matrix: Tensor, graph: GivenGraph, changes: Changes) -> Tensor:
    pairs = matrix_pairs(matrix)
    kept = surviving(changes, *graph.ids[pairs])
    if kept.all():
        return matrix
    if matrix.layout == torch.strided:
        result = matrix.clone()
        result[..., pairs[0][~kept], pairs[1][~kept]] = 0
        return result
    entries, kept = matrix.to_sparse_coo().coalesce(), kept.to(matrix.device)
    fewer = torch.sparse_coo_tensor(
        entries.indices()[:, kept], entries.values()[kept], matrix.shape, check_invariants=False
    )
    return fewer.coalesce().to_sparse(layout=matrix.layout)


def _submatrix(matrix: Tensor, kept: Tensor) -> Tensor:
    rows = kept.nonzero()[:, 0].to(matrix.device)
    if matrix.layout == torch.strided:
        return matrix.index_select(-1, rows).index_select(-2, rows)
    smaller = matrix.to_sparse_coo().index_select(0, rows).index_select(1, rows)
    return smaller.coalesce().to_sparse(layout=matrix.layout)
