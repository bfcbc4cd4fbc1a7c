"""Dataclasses from JSON, checked against their type hints, so that a new field needs no code."""

from collections.abc import Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from gatviz.core.named import Named


class UnknownError(ValueError):
    """A field or a choice that these classes do not have, though later ones might."""


def from_json(hint: Any, value: Any, place: str) -> Any:
    """`value` as the type `hint`, or a ValueError that names the `place` where it is not."""
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if hint is Any:
        return value
    if origin in (Union, UnionType):
        return _first_fit(arguments, value, place)
    if origin is Literal:
        if any(type(value) is type(choice) and value == choice for choice in arguments):
            return value
        if isinstance(value, str):
            raise UnknownError(f"{place} is {value[:40]!r}")
    elif isinstance(hint, type) and issubclass(hint, Named):
        choices = hint.choices()
        return choices[from_json(Literal[tuple(choices)], value, place)]
    elif is_dataclass(hint) or is_typeddict(hint):
        if isinstance(value, dict):
            return _record(hint, value, place)
    elif origin in (dict, Mapping):
        if isinstance(value, dict):
            return {k: from_json(arguments[1], v, f"{place}.{k}") for k, v in value.items()}
    elif origin in (tuple, list, Sequence):
        if isinstance(value, list):
            return _items(origin, arguments, value, place)
    elif type(value) is hint or (hint is float and type(value) is int):
        return value
    raise ValueError(f"{place} cannot be {repr(value)[:40]}")


def _first_fit(hints: tuple[Any, ...], value: Any, place: str) -> Any:
    errors = []
    for hint in hints:
        try:
            return from_json(hint, value, place)
        except ValueError as error:
            errors.append(error)
    raise max(errors, key=lambda error: isinstance(error, UnknownError))


def _items(origin: Any, arguments: tuple[Any, ...], items: list[Any], place: str) -> Any:
    fixed = origin is tuple and arguments[-1] is not Ellipsis
    hints = arguments if fixed else arguments[:1] * len(items)
    if len(hints) != len(items):
        raise ValueError(f"{place} must have {len(hints)} items")
    made = [from_json(hint, items[k], f"{place}[{k}]") for k, hint in enumerate(hints)]
    return made if origin is list else tuple(made)


def _record(kind: Any, given: dict[str, Any], place: str) -> Any:
    hints, required = _shape(kind)
    if unknown := given.keys() - hints.keys():
        raise UnknownError(f"{place} has the field {min(unknown)[:40]!r}")
    if missing := required - given.keys():
        raise ValueError(f"{place} has no {min(missing)!r}")
    return kind(**{k: from_json(hints[k], value, f"{place}.{k}") for k, value in given.items()})


@cache
def _shape(kind: Any) -> tuple[dict[str, Any], frozenset[str]]:
    """Each field's type, and the fields that have no default."""
    if is_typeddict(kind):
        return get_type_hints(kind), kind.__required_keys__
    bare = (f.name for f in fields(kind) if f.default is MISSING and f.default_factory is MISSING)
    return get_type_hints(kind), frozenset(bare)
