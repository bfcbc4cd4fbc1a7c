"""A model's inputs: finding the tensors among them, and putting them on its device."""

import copy
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch
from torch import Tensor

from gatviz.attention.adapters.own.calling import Inputs
from gatviz.attention.capture.provenance import same_values
from gatviz.data.pyg.given_graph import GivenGraph, type_starts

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
                kind = None if "label" in name else kinds.get(id(store))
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
