"""How to call a user's model: as they say, or by the names that its `forward` takes."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from torch import nn

from gatviz.core.errors import GatvizError

_DATA_NAMES = ("data", "batch", "graph", "g")
_HOW = "Say how to run it: gatviz.record(model, data, call=lambda model, data: model(...))."


class Inputs(NamedTuple):
    data: Any
    args: Sequence[Any] | None
    kwargs: Mapping[str, Any]


@dataclass(frozen=True)
class Calling:
    call: Callable[[Any, Any], Any] | None
    args: Sequence[Any] | None
    kwargs: Mapping[str, Any]

    def __post_init__(self) -> None:
        if self.call and (self.args is not None or self.kwargs):
            name = next(iter(self.kwargs), "args")
            raise GatvizError(f"With call=, there is no use for {name!r}. Pass it inside call.")

    def run(self, model: nn.Module, inputs: Inputs) -> Any:
        try:
            if self.call:
                return self.call(model, inputs.data)
            args, kwargs = inputs.args, dict(inputs.kwargs)
            if args is None:
                args, kwargs = _looked_up(model, inputs.data, kwargs)
            return model(*args, **kwargs)
        except GatvizError:
            raise
        except Exception as error:  # The user's code may raise anything.
            advice = "Check call=." if self.call else f"If it needs other arguments: {_HOW}"
            cause = f"{type(error).__name__}: {error}"
            raise GatvizError(f"The model failed on this data ({cause}). {advice}") from error


def unwrapped(model: nn.Module) -> nn.Module:
    """The model inside `torch.compile`, `DataParallel` and the like."""
    inner = list(model.children())
    wraps = len(inner) == 1 and all(map(_has_forward, (model, *inner))) and not _parameters(model)
    return unwrapped(inner[0]) if wraps else model


def _has_forward(model: nn.Module) -> bool:
    return type(model).forward is not nn.Module.forward or "forward" in vars(model)


def _looked_up(
    model: nn.Module, data: Any, kwargs: dict[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    inner = unwrapped(model)
    if not _has_forward(inner):
        raise GatvizError(f"The model has no forward. {_HOW}")
    wanted = _parameters(inner)
    if not wanted and hasattr(data, "node_types"):
        return [data.x_dict, data.edge_index_dict], kwargs  # as HeteroConv takes them
    needed = [name for name in wanted if wanted[name] and name not in kwargs]
    takes_edges = any(name.startswith(("edge_index", "adj")) for name in wanted)
    first = next(iter(wanted), "data")
    # `x` alone means the features, unless a layer needs edges, which only the data can bring.
    on_features = first == "x" and not any(hasattr(each, "propagate") for each in model.modules())
    if first in _DATA_NAMES or (len(needed) < 2 and not (takes_edges or on_features)):
        return [data], kwargs
    offered = _offered(data, list(wanted))
    # A layer with no edge_dim fails on edge features, so optional ones go only where they fit.
    widths = [module.edge_dim for module in model.modules() if hasattr(module, "edge_dim")]
    if widths and not any(widths) and "edge_attr" not in needed:
        offered.pop("edge_attr", None)
    for name in needed:
        if name not in offered and name.startswith(("e", "bond")) and "edge_attr" in offered:
            offered[name] = offered["edge_attr"]
        if name not in offered:
            raise GatvizError(
                f"The model's forward needs {name!r}, which the data does not have. Give it by "
                f"name, as in gatviz.record(model, data, {name}=...), or use call=."
            )
    return [], {name: offered[name] for name in wanted if name in offered} | kwargs


def _offered(data: Any, wanted: list[str]) -> dict[str, Any]:
    """The data's attributes. The first two arguments are features and edges, by any name."""
    if hasattr(data, "node_types"):
        keys = {key for store in data.stores for key in store}
        own = {f"{key}{end}": data.collect(key) for key in keys for end in ("", "_dict")}
    else:
        own = data.to_dict()
    edges = own.get("edge_index", own.get("adj_t"))
    pairs = zip(wanted, (own.get("x"), edges), strict=False)
    return {name: value for name, value in pairs if value is not None and name != "adj"} | own


def _parameters(model: nn.Module) -> dict[str, bool]:
    """The names that `forward` takes, and whether each is required."""
    if of_sequential := getattr(vars(model).get("signature"), "param_dict", None):
        return dict.fromkeys(of_sequential, True)
    try:
        named = inspect.signature(model.forward).parameters.values()
    except ValueError:
        return {}
    return {
        p.name: p.default is p.empty
        for p in named
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }
