"""A user's model as a differentiable function of masks on its weights, or on its nodes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from gatviz.attention.adapters.own.changed import Changed
from gatviz.attention.adapters.own.inputs import mapped
from gatviz.attention.capture.placement import Placed
from gatviz.attention.capture.provenance import same_values, tensors_in
from gatviz.core.errors import GatvizError
from gatviz.data.pyg.given_graph import type_starts

FEATURES = ("x", "z")  # by PyG's names: z holds atomic numbers


def with_edges(
    model: Changed, parts: Sequence[Placed], senders: Tensor, receivers: Tensor, masks: Tensor
) -> Tensor:
    """`masks` scale these pairs' weights in these parts. They rise by receiver, then sender."""
    ids = model.setting.graph.ids
    size = int(ids.max()) + 1
    masked = receivers * size + senders
    scales = [_spread(ids[p.receivers] * size + ids[p.senders], masked, masks) for p in parts]
    edits = [(part, partial(_scaled, each)) for part, each in zip(parts, scales, strict=True)]
    return _connected(model.outputs(edits), masks, "its attention weights")


def with_nodes(model: Changed, nodes: Tensor, masks: Tensor) -> Tensor:
    """`masks` scale these nodes' features; whole numbers are scaled once they are embedded."""
    running, graph = model.setting.running, model.setting.graph
    scales, embedding = _spread(graph.ids, nodes, masks), _ScaledEmbeddings()
    stores = zip(graph.data.node_stores, type_starts(graph.data).values() or [0], strict=True)
    features = [(s[key], start) for s, start in stores for key in FEATURES if key in s]

    def scaled(tensor: Tensor, key: Any) -> Tensor:
        for own, start in features:
            if key not in ("batch", "y") and same_values(tensor, own.to(tensor.device)):
                rows = scales[start : start + len(tensor)]
                if tensor.is_floating_point():
                    return _scaled(rows, tensor)
                embedding.follow(tensor, rows)
        return tensor

    running = replace(running, inputs=mapped(running.placed_inputs, scaled))
    if not embedding.followed:
        return _connected(model.outputs(running=running), masks, "the data's x")
    with embedding:
        return _connected(model.outputs(running=running), masks, "the data's x")


class _ScaledEmbeddings(TorchFunctionMode):
    """Scales the rows of the first floats that are made from the whole numbers that it follows."""

    def __init__(self) -> None:
        super().__init__()
        self.followed: dict[int, tuple[Tensor, Tensor]] = {}

    def follow(self, tensor: Tensor, scales: Tensor) -> None:
        self.followed[id(tensor)] = tensor, scales

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = function(*args, **(kwargs or {}))
        found = (self.followed.get(id(each)) for each in tensors_in([args, kwargs]))
        if (source := next(filter(None, found), None)) is None:
            return result
        scales = source[1]
        if isinstance(result, Tensor) and result.is_floating_point():
            return _scaled(scales, result) if result.shape[:1] == scales.shape else result
        for each in tensors_in(result):
            if not each.is_floating_point():
                self.follow(each, scales)
        return result


def _connected(outputs: Tensor, masks: Tensor, source: str) -> Tensor:
    if masks.requires_grad and torch.is_grad_enabled() and not outputs.requires_grad:
        raise GatvizError(
            f"This needs gradients, and none leads from {source} to the model's output. The "
            "model may run under torch.no_grad, or take its features from elsewhere."
        )
    return outputs


def _spread(keys: Tensor, masked: Tensor, masks: Tensor) -> Tensor:
    """For each key its mask, or 1 if it has none. `masked` rises."""
    places = torch.searchsorted(masked, keys).clamp(max=len(masked) - 1)
    return masks[places].where(masked[places] == keys, 1.0)


def _scaled(scales: Tensor, rows: Tensor) -> Tensor:
    return rows * scales.view(-1, *[1] * (rows.dim() - 1)).to(rows.device, rows.dtype)
