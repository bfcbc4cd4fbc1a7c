"""A user's model as it was when it was recorded, however it trains on."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from gatviz.core.errors import GatvizError

# The user's own module objects run, since code may be bound to them; so one run at a time.
_turn = threading.RLock()


class FrozenModel:
    def __init__(self, model: nn.Module) -> None:
        if any(map(nn.parameter.is_lazy, model.parameters())):
            raise GatvizError("The model's lazy layers have no weights yet. Run or train it first.")
        self.model, self.modules = model, dict(model.named_modules())
        copies: dict[int, Tensor] = {
            id(each): nn.Parameter(each.detach().clone(), False) for each in model.parameters()
        }
        self.parameters = list(copies.values())
        copies |= {id(each): each.detach().clone() for each in model.buffers()}
        self._states = [_state(module, copies) for module in self.modules.values()]

    @property
    def device(self) -> torch.device:
        return self.parameters[0].device if self.parameters else torch.device("cpu")

    @property
    def dtype(self) -> torch.dtype:
        return next((p.dtype for p in self.parameters if p.is_floating_point()), torch.float32)

    @contextmanager
    def thawed(self, running: list[str]) -> Iterator[nn.Module]:
        """The model in eval mode. `running` names the modules that it is in. Nothing is kept."""
        modules = list(self.modules.values())
        cuda = [self.device] if self.device.type == "cuda" else []
        with _turn, torch.compiler.set_stance("force_eager"), torch.random.fork_rng(cuda):
            torch.manual_seed(0)
            present = [vars(module) for module in modules]
            try:
                for (name, module), state in zip(self.modules.items(), self._states, strict=True):
                    object.__setattr__(module, "__dict__", _copied(state, {}))
                    _announce(module, name, running)
                yield self.model.eval()
            finally:
                for module, state in zip(modules, present, strict=True):
                    object.__setattr__(module, "__dict__", state)


def _state(module: nn.Module, copies: dict[int, Tensor]) -> dict[str, Any]:
    state = _copied(vars(module), copies)
    if state.get("cached") is True:
        # A layer that remembers its graph would ignore a what-if.
        state |= {name: None for name in state if name.lstrip("_").startswith("cached_")}
    if isinstance(module, nn.DataParallel):
        state["device_ids"] = []  # Its threads would run unwatched.
    return state


def _copied(state: dict[str, Any], copies: dict[int, Tensor]) -> dict[str, Any]:
    """Each attribute, and each list or dict among them, with tensors swapped for their copies."""

    def swapped(value: Any) -> Any:
        if isinstance(value, dict):
            copy = value.copy()
            copy.update({key: copies[id(v)] for key, v in value.items() if id(v) in copies})
            return copy
        if type(value) is list:
            return [copies.get(id(item), item) for item in value]
        return copies.get(id(value), value)

    return {name: swapped(value) for name, value in state.items()}


def _announce(module: nn.Module, name: str, running: list[str]) -> None:
    # PyG adds up a layer's messages in a module of their own, which is no name for the layer.
    if isinstance(module, torch.jit.ScriptModule) or name.endswith("aggr_module"):
        return

    def leave(*_: object) -> None:
        running.pop()

    module.register_forward_pre_hook(lambda *_: running.append(name))
    module.register_forward_hook(leave)
