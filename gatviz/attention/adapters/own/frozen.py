"""A user's model as it was when it was recorded, however it trains on."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from gatviz.attention.adapters.own.calling import unwrapped
from gatviz.core.errors import GatvizError

# The user's own module objects run, since code may be bound to them; so one run at a time.
_turn = threading.RLock()


class FrozenModel:
    def __init__(self, model: nn.Module) -> None:
        self.model, self.modules = model, dict(model.named_modules())
        held = [each for module in self.modules.values() for each in _tensors_of(module)]
        learned = {
            id(each) for each in held if isinstance(each, nn.Parameter) or each.requires_grad
        }
        copies = {id(each): _copy(each) for each in held if not nn.parameter.is_lazy(each)}
        self.parameters = [copy for key, copy in copies.items() if key in learned]
        self._names = _plain_names(model)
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
        with _turn, torch.compiler.set_stance("force_eager"), _same_random_numbers(self.device):
            present = [vars(module) for module in modules]
            try:
                for module, name, state in zip(modules, self._names, self._states, strict=True):
                    object.__setattr__(module, "__dict__", _copied(state, {}))
                    _announce(module, name, running)
                yield self.model.eval()
            finally:
                for module, state in zip(modules, present, strict=True):
                    object.__setattr__(module, "__dict__", state)


@contextmanager
def _same_random_numbers(device: torch.device) -> Iterator[None]:
    """Some models draw them even in eval mode."""
    cuda = [device] if device.type == "cuda" else []
    with torch.random.fork_rng(cuda):
        torch.default_generator.manual_seed(0)
        for each in cuda:
            torch.cuda.default_generators[each.index].manual_seed(0)
        yield


def _tensors_of(module: nn.Module) -> list[Tensor]:
    """Its parameters and buffers, and tensors that are plain attributes, or in a list or dict."""
    found: list[Any] = []
    for value in vars(module).values():
        if isinstance(value, dict):
            found += value.values()
        else:
            found += value if type(value) is list else [value]
    return [each for each in found if isinstance(each, Tensor)]


def _copy(tensor: Tensor) -> Tensor:
    copy = tensor.detach().clone()
    return nn.Parameter(copy, False) if isinstance(tensor, nn.Parameter) else copy


def _plain_names(model: nn.Module) -> list[str]:
    """Without the part that a wrapper adds. The model itself goes by its class."""
    inner = unwrapped(model)
    modules = dict(model.named_modules())
    prefix = next(name for name, module in modules.items() if module is inner)
    names = [name.removeprefix(prefix).strip(".") for name in modules]
    return [name or type(inner).__name__ for name in names]


def _refuse_lazy(*_: object) -> None:
    raise GatvizError("The model's lazy layers have no weights yet. Run or train it first.")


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
    copy = state.copy()
    for name, value in state.items():
        if isinstance(value, dict):
            copy[name] = value.copy()
            if value and copies:
                copy[name].update(
                    {key: copies[id(v)] for key, v in value.items() if id(v) in copies}
                )
        elif type(value) is list:
            copy[name] = [copies.get(id(item), item) for item in value]
        elif copies:
            copy[name] = copies.get(id(value), value)
    return copy


def _announce(module: nn.Module, name: str, running: list[str]) -> None:
    # PyG adds up a layer's messages in a module of their own, which is no name for the layer.
    if isinstance(module, torch.jit.ScriptModule) or name.endswith("aggr_module"):
        return

    def leave(*_: object) -> None:
        running.pop()

    if any(map(nn.parameter.is_lazy, module.parameters(recurse=False))):
        module.register_forward_pre_hook(_refuse_lazy, prepend=True)
    module.register_forward_pre_hook(lambda *_: running.append(name))
    module.register_forward_hook(leave)
