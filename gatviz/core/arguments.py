"""Checking a public function's arguments against its annotations.

NumPy's and torch's numbers become Python's on the way, so the code inside meets only plain values.
"""

import inspect
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, wraps
from importlib import import_module
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

from gatviz.core.errors import GatvizError

Given = ParamSpec("Given")
Result = TypeVar("Result")

# By the name of the argument, in whichever function.
_LOWEST = {"examples": 1, "seed": 0, "top": 1}
_WORDS = {
    "bool": "True or False",
    "int": "a whole number",
    "float": "a finite number",
    "str": "a string",
    "PathLike": "a path",
    "Callable": "a function",
    "ndarray": "an array",
    "Attention": "a record (from gatviz.record)",
    "Dataset": "a Dataset (from gatviz.read or gatviz.load_dataset)",
    "Model": "a gatviz model (from gatviz.load_model or gatviz.train)",
}


def checked(function: Callable[Given, Result]) -> Callable[Given, Result]:
    """An argument annotated `Any`, or with a name that is not imported, is the function's job."""
    signature = inspect.signature(function)

    @wraps(function)
    def call(*args: Given.args, **kwargs: Given.kwargs) -> Result:
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            names = ", ".join(name for name in signature.parameters if name != "self")
            raise GatvizError(f"{function.__name__}({names}): {error}.") from None
        for name, value in bound.arguments.items():
            hint = _hint(function, name)
            if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
                bound.arguments[name] = {k: conform(k, v, hint) for k, v in value.items()}
            else:
                bound.arguments[name] = conform(name, value, hint)
        return function(*bound.args, **bound.kwargs)

    return call


@cache
def exported(package: str, module: str, name: str) -> Any:
    """A module's function as a package offers it. Calls from inside gatviz are not checked."""
    found = getattr(import_module(module), name)
    if inspect.isfunction(found):
        found = checked(found)
        found.__module__ = package  # where pickle will look for it
    return found


def conform(name: str, value: Any, hint: Any) -> Any:
    """`value` as the type `hint`, or an error that names the argument."""
    try:
        fitted = _fit(value, hint)
    except TypeError:
        raise GatvizError(f"{name} must be {_wanted(hint)}, not {described(value)}.") from None
    if name in _LOWEST and hint is not Any and isinstance(fitted, int) and fitted < _LOWEST[name]:
        raise GatvizError(f"{name} must be at least {_LOWEST[name]}, not {fitted}.")
    return fitted


def described(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 and "\n" not in text else f"this {type(value).__name__}"


@cache
def _hint(function: Callable[..., Any], name: str) -> Any:
    one = SimpleNamespace(__annotations__={name: function.__annotations__.get(name, Any)})
    try:
        return get_type_hints(one, inspect.unwrap(function).__globals__)[name]
    except NameError:
        return Any


def _fit(value: Any, hint: Any) -> Any:
    """Raises TypeError if it does not."""
    kind, inner = get_origin(hint) or hint, get_args(hint)
    if kind in (Any, object):
        return value
    if kind in (Union, UnionType):
        for option in inner:
            with suppress(TypeError):
                return _fit(value, option)
    elif kind in (bool, int, float, str, Literal):
        return _fit_scalar(value, kind, inner)
    elif kind in (Iterable, Sequence, list, tuple):
        return _fit_items(value, kind, inner)
    elif kind is Mapping and isinstance(value, Mapping):
        return {_fit(key, inner[0]): _fit(item, inner[1]) for key, item in value.items()}
    elif kind is Callable and hasattr(value, "forward"):
        raise TypeError  # a model can be called, but is no callback
    elif isinstance(value, kind):
        return value
    raise TypeError


def _fit_scalar(value: Any, kind: Any, choices: tuple[Any, ...]) -> Any:
    if getattr(value, "shape", None) in ((), (1,)) and hasattr(value, "item"):
        value = value.item()
    number = isinstance(value, int | float) and not isinstance(value, bool)
    if kind is bool and isinstance(value, int) and value in (0, 1):
        return bool(value)
    if (
        (kind is int and number and isinstance(value, int))
        or (kind is float and number and abs(value) <= sys.float_info.max)
        or (kind is str and isinstance(value, str))
        or (kind is Literal and isinstance(value, str | int) and value in choices)
    ):
        return value
    raise TypeError


def _fit_items(value: Any, kind: Any, inner: tuple[Any, ...]) -> Any:
    """One item may stand for a list of one."""
    if kind is not tuple and not isinstance(value, list | tuple):
        with suppress(TypeError):
            return (_fit(value, inner[0]),)
    if isinstance(value, str | bytes | os.PathLike | Mapping):
        raise TypeError
    items = list(value)
    hints = inner if kind is tuple and inner[-1] is not ... else inner[:1] * len(items)
    if len(hints) != len(items):
        raise TypeError
    return (list if kind is list else tuple)(map(_fit, items, hints))


def _wanted(hint: Any) -> str:
    kind, inner = get_origin(hint) or hint, get_args(hint)
    if kind in (Union, UnionType):
        return " or ".join(dict.fromkeys(_wanted(each) for each in inner if each is not NoneType))
    if kind is Literal:
        return " or ".join(map(repr, inner))
    if kind is Mapping:
        return f"a dict from {_wanted(inner[0])} to {_wanted(inner[1])}"
    if kind in (Iterable, Sequence, list, tuple):
        count = f"{len(inner)} " if kind is tuple and inner[-1] is not ... else ""
        return f"a list of {count}items, each {_wanted(inner[0])}"
    return _WORDS.get(kind.__name__, f"a {kind.__name__}")
