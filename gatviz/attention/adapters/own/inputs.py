"""A model's inputs: on its device, and without the edges that a what-if removes."""

import copy
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch
from torch import Tensor

from gatviz.attention.adapters.own.calling import Inputs
from gatviz.attention.capture.provenance import plain, same_values
from gatviz.core.interventions import Changes
from gatviz.data.pyg.given_graph import GivenGraph, matrix_pairs, type_starts
from gatviz.nn.interventions import surviving

# Gets a tensor and the key that it was found under.
Visit = Callable[[Tensor, Any], Any]


def mapped(value: Any, visit: Visit, key: Any = None) -> Any:
    """A copy of nested inputs, with each tensor replaced."""
    if isinstance(value, Tensor):
        return visit(value, key)
    if hasattr(value, "stores") and hasattr(value, "edge_stores"):
        value = copy.copy(value)
        kinds = dict(
            zip(map(id, value.edge_stores), getattr(value, "edge_types", ()), strict=False)
        )
        for store in value.stores:
            for name, item in list(store.items()):
                kind = kinds.get(id(store)) if name == "edge_index" else None
                store[name] = mapped(item, visit, kind or name)
        return value
    if isinstance(value, Mapping):
        return {name: mapped(item, visit, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        items = [mapped(item, visit, key) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
    return value


def found_in(value: Any) -> list[tuple[Tensor, Any]]:
    found: list[tuple[Tensor, Any]] = []

    def note(tensor: Tensor, key: Any) -> Tensor:
        found.append((tensor, key))
        return tensor

    mapped(value, note)
    return found


def on_device(inputs: Inputs, device: torch.device, dtype: torch.dtype) -> Inputs:
    def moved(tensor: Tensor, _: Any) -> Tensor:
        converts = tensor.is_floating_point() and dtype != torch.float32
        return tensor.to(device, dtype) if converts else tensor.to(device)

    result: Inputs = mapped(inputs, moved)
    return result


def over_nodes(inputs: Inputs, graph: GivenGraph) -> Iterator[tuple[Tensor, int]]:
    """The inputs that are the data's own node attributes, and the row that each starts at."""
    own = list(graph.node_tensors(inputs.data))
    yield from own
    for tensor, key in found_in(inputs[1:]):
        starts = {start for each, start in own if same_values(tensor, each)}
        starts = (
            {type_starts(graph.data)[key]} & starts if key in type_starts(graph.data) else starts
        )
        if len(starts) == 1:
            yield tensor, starts.pop()


def without_edges(inputs: Inputs, graph: GivenGraph, changes: Changes) -> tuple[Inputs, bool]:
    """Also says whether anything was found to remove.

    An input holds edges if its pairs are the graph's. What has a row for each of them follows.
    """
    tensors, nodes = found_in(inputs), {id(tensor) for tensor, _ in over_nodes(inputs, graph)}
    lists = {
        id(t): kept
        for t, key in tensors
        if (kept := _kept_edges(t, key, graph, changes)) is not None
    }
    by_length: dict[int, list[Tensor]] = {}
    for kept in lists.values():
        by_length.setdefault(len(kept), []).append(kept)
    changed = []

    def edited(tensor: Tensor, key: Any) -> Tensor:
        masks = by_length.get(len(tensor), []) if tensor.dim() and id(tensor) not in nodes else []
        if id(tensor) in lists:
            result = tensor[:, lists[id(tensor)].to(tensor.device)]
            changed.append(not lists[id(tensor)].all())
        elif masks and all(map(masks[0].equal, masks)) and "label" not in str(key):
            result = tensor[masks[0].to(tensor.device)]
        else:
            result = _without_entries(tensor, graph, changes)
            changed.append(result is not tensor)
        return result

    return mapped(inputs, edited), any(changed)


def _kept_edges(tensor: Tensor, key: Any, graph: GivenGraph, changes: Changes) -> Tensor | None:
    is_list = tensor.layout == torch.strided and tensor.dim() == 2 and len(tensor) == 2
    if not is_list or tensor.is_floating_point() or "label" in str(key):
        return None
    pairs, starts = plain(tensor).cpu().long(), type_starts(graph.data)
    if graph.typed:
        if key not in graph.data.edge_types:
            return None
        pairs = pairs + torch.tensor([[starts[key[0]]], [starts[key[2]]]])
    if pairs.numel() and not 0 <= pairs.min() <= pairs.max() < len(graph):
        return None
    if not (graph.has_edges(*pairs).all() or graph.has_edges(*pairs.flip(0)).all()):
        return None
    return surviving(changes, *graph.ids[pairs])


def _without_entries(tensor: Tensor, graph: GivenGraph, changes: Changes) -> Tensor:
    """An adjacency matrix, dense or sparse, with the removed edges' entries gone."""
    size = len(graph)
    if tensor.shape[-2:] != (size, size) or tensor.shape[:-2].numel() > 1:
        return tensor
    pairs = matrix_pairs(tensor)
    along = graph.has_edges(*pairs).all() or graph.has_edges(*pairs.flip(0)).all()
    between, kept = pairs[0] != pairs[1], surviving(changes, *graph.ids[pairs])
    # An identity matrix is features.
    if not along or not between.any() or kept.all():
        return tensor
    if tensor.layout == torch.strided:
        result = tensor.clone()
        result[..., pairs[0][~kept], pairs[1][~kept]] = 0
        return result
    entries, kept = tensor.to_sparse_coo().coalesce(), kept.to(tensor.device)
    fewer = torch.sparse_coo_tensor(
        entries.indices()[:, kept], entries.values()[kept], tensor.shape
    )
    return fewer.coalesce().to_sparse(layout=tensor.layout)
