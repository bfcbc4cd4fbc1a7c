"""`script.py:function`: the one place where gatviz runs a user's file."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

from torch import nn

from gatviz.attention.adapters.adapter import LiveAttention
from gatviz.attention.record import Attention
from gatviz.attention.recording import adapter_for
from gatviz.attention.same_graph import check_same_graph
from gatviz.core.arguments import described
from gatviz.core.errors import GatvizError
from gatviz.core.wording import listed
from gatviz.data.dataset import Dataset
from gatviz.nn.model import Model

FORMS = (
    "Return (model, data), or the result of gatviz.record or gatviz.survey. To add your GCN as a "
    "twin, return (model, data, gcn), or the two records."
)


def records_from(path: Path, name: str) -> list[Attention]:
    """The model's record, and then any twin's."""
    if not path.is_file():
        raise GatvizError(f"There is no file {path}.")
    if not name.isidentifier():
        raise GatvizError(f"Name the function that gives the model, as in {path.name}:load.")
    with _reported(path.name):
        module = _imported(path.resolve())
    function = _function(module, name, path.name)
    with _reported(f"{path.name}:{name}"):
        returned = function()
    records = _as_records(returned, f"{path.name}:{name}")
    for twin in records[1:]:
        _check_twin(records[0], twin)
    return records


def _imported(path: Path) -> ModuleType:
    """It finds its imports as `python script.py` would, but its `__main__` block does not run."""
    sys.path.insert(0, str(path.parent))
    sys.argv = [str(path)]
    # Under its own name, a module that imports it back does not run it again.
    taken = path.stem in sys.modules or path.stem in (*sys.stdlib_module_names, "app")
    name = f"{path.stem}_script" if taken else path.stem
    loader = SourceFileLoader(name, str(path))
    spec = spec_from_loader(name, loader)
    assert spec
    module = sys.modules[name] = module_from_spec(spec)
    loader.exec_module(module)
    return module


def _function(module: ModuleType, name: str, file: str) -> Callable[[], Any]:
    if not hasattr(module, name):
        members = inspect.getmembers(module, inspect.isfunction)
        own = [known for known, each in members if each.__module__ == module.__name__]
        raise GatvizError(f"{file} has no function {name!r}. It has: {listed(own) or 'none'}.")
    function: Callable[[], Any] = getattr(module, name)
    if not callable(function) or isinstance(function, nn.Module):
        raise GatvizError(f"{name} in {file} is {described(function)}, not a function. {FORMS}")
    try:
        inspect.signature(function).bind()
    except TypeError as error:
        raise GatvizError(f"{file}:{name} must need no arguments, but is {error}.") from None
    return function


@contextmanager
def _reported(what: str) -> Iterator[None]:
    """The user's own traceback is shown, without our frames above it."""
    try:
        yield
    except SystemExit as error:
        raise GatvizError(
            f"{what} exited ({error.code}) before it gave a model. It is run with no arguments, so "
            "put any parsing of them under if __name__ == '__main__'."
        ) from None
    except Exception as error:
        report = traceback.TracebackException.from_exception(error)
        ours = (__file__, "<frozen importlib")
        report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
        print("".join(report.format()), end="", file=sys.stderr)
        raise GatvizError(f"{what} raised {type(error).__name__}: {error}") from None


def _as_records(returned: Any, what: str) -> list[Attention]:
    match returned:
        case Attention():
            return [_unchanged(returned)]
        case [Attention() as main, Attention() as twin]:
            return [_unchanged(main), _unchanged(twin)]
        case [nn.Module() as model, data] if not isinstance(data, nn.Module):
            return [_recorded(model, data, what)]
        case [nn.Module() as model, data, nn.Module() as gcn]:
            return [_recorded(model, data, what), _recorded(gcn, data, f"the twin of {what}")]
        case tuple() if len(returned) <= 4:
            found = f"({', '.join(type(each).__name__ for each in returned)})"
        case _:
            found = "nothing" if returned is None else described(returned)
    raise GatvizError(f"{what} returned {found}. {FORMS}")


def _recorded(model: nn.Module, data: Any, what: str) -> Attention:
    if isinstance(model, Model) and isinstance(data, Dataset) and data.file:
        from gatviz.data.targets.choose import labelled_for

        data = labelled_for(data, model.config.task)
    try:
        return adapter_for(model, data).run()
    except GatvizError as error:
        raise GatvizError(
            f"Cannot record {what}. {error} To give call= or returns=, return "
            "gatviz.record(model, data, ...) from the function."
        ) from error


def _unchanged(record: Attention) -> Attention:
    if record.changes and isinstance(record, LiveAttention):
        raise GatvizError("The record has changes=. Leave them out, and make them in the app.")
    return record


def _check_twin(main: Attention, twin: Attention) -> None:
    check_same_graph(main, twin, "The twin")
    if twin.config.softmax:
        raise GatvizError(f"The twin must be a GCN, and {twin.config.title} has attention.")
