"""Running a user's own PyG model, and listening to its attention layers."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from gatviz.core.errors import GatvizError
from gatviz.core.interventions import Changes, numbers_of
from gatviz.nn.interventions import surviving

SCORER_OF = {"GATConv": "gat", "GATv2Conv": "gatv2", "TransformerConv": "dot"}
_DATA_NAMES = ("data", "batch", "graph", "g")


class CapturedLayer(NamedTuple):
    """One call of an attention layer, on the edges that it really used."""

    scorer: str
    senders: Tensor
    receivers: Tensor
    weights: Tensor
    values: Tensor


@dataclass(frozen=True, eq=False)
class ModelCall:
    """A user's model, with one graph as a PyG `Batch`, and any arguments that they gave."""

    module: nn.Module
    data: Any
    args: Sequence[Any] | None
    kwargs: Mapping[str, Any]

    @torch.no_grad()
    def run(self, changes: Changes = ()) -> tuple[Any, list[CapturedLayer]]:
        model, captured = self._stand_in(), list[CapturedLayer]()
        for layer in attention_layers(model):
            layer.propagate = partial(_capture, layer, layer.propagate, captured, changes)
        prepare = partial(self._prepared, surviving(changes, *self.data.edge_index.cpu()))
        args, kwargs = self._arguments()
        try:
            output = model(*map(prepare, args), **{k: prepare(v) for k, v in kwargs.items()})
        except (TypeError, RuntimeError, AssertionError, AttributeError, IndexError) as error:
            raise GatvizError(
                f"The model failed on this data ({type(error).__name__}: {error}). If its forward "
                "needs other arguments, give them by name, or give them all as args=(...)."
            ) from error
        return output, self._on_this_graph(captured)

    def _stand_in(self) -> nn.Module:
        """New modules around the same weights, so that the user's own are never touched."""
        if not attention_layers(self.module):
            raise GatvizError(
                f"{type(self.module).__name__} has no attention layer to record. gatviz knows "
                f"{', '.join(SCORER_OF)}."
            )
        if any(map(nn.parameter.is_lazy, self.module.parameters())):
            raise GatvizError("The model's lazy layers have no weights yet. Run or train it first.")
        return _shell(self.module, {}).eval()

    def _arguments(self) -> tuple[Sequence[Any], dict[str, Any]]:
        if self.args is not None:
            return self.args, dict(self.kwargs)
        wanted, data = _parameters(self.module), self.data
        open_ones = [name for name in wanted if name not in self.kwargs]
        needed = [name for name in open_ones if wanted[name]]
        first = next(iter(wanted), "data")
        if first in _DATA_NAMES or (len(needed) < 2 and "edge_index" not in wanted):
            return [data], dict(self.kwargs)
        known = dict(zip(wanted, (data.x, data.edge_index), strict=False)) | data.to_dict()
        # A layer with no edge_dim fails on edge features, so optional ones go only where they fit.
        uses_edges = any(layer.edge_dim for layer in attention_layers(self.module))
        found = {}
        for name in open_ones:
            if name in known and (name != "edge_attr" or uses_edges or wanted[name]):
                found[name] = known[name]
            elif wanted[name] and name.startswith(("e", "bond")) and "edge_attr" in known:
                found[name] = data.edge_attr
            elif wanted[name]:
                raise GatvizError(
                    f"The model's forward needs {name!r}, which the data does not have. Give it "
                    f"by name: gatviz.record(model, data, {name}=...)."
                )
        return [], found | dict(self.kwargs)

    def _prepared(self, kept: Tensor, value: Any) -> Any:
        """An argument on the model's device and in its precision, without any removed edges."""
        from torch_geometric.data import Data

        if isinstance(value, Data):
            return value.clone().apply(partial(self._prepared, kept))
        if not isinstance(value, Tensor):
            return value
        if not kept.all() and value.shape == (2, len(kept)) and not value.is_floating_point():
            value = value[:, kept]
        elif not kept.all() and value.shape[:1] == kept.shape and not self._of_nodes(value):
            value = value[kept]
        weight = next(self.module.parameters())
        if value.is_floating_point() and weight.dtype != torch.float32:
            return value.to(weight.device, weight.dtype)
        return value.to(weight.device)

    def _of_nodes(self, value: Tensor) -> bool:
        of_edges = (self.data[key] for key in self.data.edge_attrs())
        return len(value) == self.data.num_nodes and not any(map(value.equal, of_edges))

    def _on_this_graph(self, captured: list[CapturedLayer]) -> list[CapturedLayer]:
        kept = [call for call in captured if len(call.values) == self.data.num_nodes]
        if not kept:
            raise GatvizError("None of the model's attention layers ran on this graph's nodes.")
        if len(kept) < len(captured):
            left_out = len(captured) - len(kept)
            warnings.warn(f"{left_out} layer(s) ran on other nodes, as after pooling, and were "
                          "not recorded.", stacklevel=2)  # fmt: skip
        return kept


def attention_layers(model: nn.Module) -> list[Any]:
    return [module for module in model.modules() if _scorer(module)]


def _scorer(module: nn.Module) -> str | None:
    import torch_geometric.nn as pyg

    return next(
        (s for name, s in SCORER_OF.items() if isinstance(module, getattr(pyg, name))), None
    )


def _shell(module: nn.Module, made: dict[int, nn.Module]) -> nn.Module:
    if id(module) not in made:
        shell = made[id(module)] = object.__new__(type(module))
        state = {k: v.copy() if type(v) in (dict, list) else v for k, v in vars(module).items()}
        inner = {k: None if v is None else _shell(v, made) for k, v in module._modules.items()}
        vars(shell).update(state, _modules=inner)
    return made[id(module)]


def _parameters(model: nn.Module) -> dict[str, bool]:
    """The names that `forward` takes, and whether each is required."""
    if of_sequential := getattr(getattr(model, "signature", None), "param_dict", None):
        return dict.fromkeys(of_sequential, True)
    named = inspect.signature(model.forward).parameters.values()
    return {
        p.name: p.default is p.empty
        for p in named
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }


def _capture(
    layer: Any,
    propagate: Callable[..., Tensor],
    captured: list[CapturedLayer],
    changes: Changes,
    edge_index: Any,
    **inputs: Any,
) -> Tensor:
    """Stands in for `propagate`, where the edges and the weights are in the same order."""
    if not isinstance(edge_index, Tensor) or edge_index.layout != torch.strided:
        raise GatvizError("The model runs on a sparse adjacency matrix. Give it an edge_index.")
    senders, receivers = edge_index if layer.flow == "source_to_target" else edge_index.flip(0)
    additive = "alpha" in inputs
    if (len(captured),) in numbers_of(changes, "uniform"):
        if additive:
            inputs["alpha"] = (
                torch.ones_like(inputs["alpha"]) / receivers.bincount()[receivers, None]
            )
        else:
            inputs["query"] = torch.zeros_like(inputs["query"])
    out = propagate(edge_index, **inputs)
    weights, values = (
        (inputs["alpha"], inputs["x"][0]) if additive else (layer._alpha, inputs["value"])
    )
    captured.append(CapturedLayer(_scorer(layer) or "", senders, receivers, weights, values))
    return out
