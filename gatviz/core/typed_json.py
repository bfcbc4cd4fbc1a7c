"""Dataclasses from JSON, checked against their type hints, so that a new field needs no code."""

from collections.abc import Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from gatviz.core.named import Named


class UnknownError(ValueError):
    """A field or a choice that these classes do not have, though later ones might."""


class JsonReader:
    """A subclass can read further types."""

    def read(self, hint: Any, value: Any, place: str) -> Any:
        """`value` as the type `hint`, or a ValueError that names the `place` where it is not."""
        origin, arguments = get_origin(hint) or hint, get_args(hint)
        if hint is Any:
            return value
        if origin in (Union, UnionType):
            return self._first_fit(arguments, value, place)
        if origin is Literal:
            if any(type(value) is type(choice) and value == choice for choice in arguments):
                return value
            if isinstance(value, str):
                raise UnknownError(f"{place} is {value[:40]!r}")
        elif isinstance(hint, type) and issubclass(hint, Named):
            choices = hint.choices()
            return choices[self.read(Literal[tuple(choices)], value, place)]
        elif is_dataclass(hint) or is_typeddict(hint) or hasattr(hint, "_fields"):
            if isinstance(value, dict):
                return self.record(hint, value, place)
        elif origin in (dict, Mapping):
            if isinstance(value, dict):
                return {k: self.read(arguments[1], v, f"{place}.{k}") for k, v in value.items()}
        elif origin in (tuple, list, Sequence):
            if isinstance(value, list):
                return self._items(origin, arguments, value, place)
        elif type(value) is hint or (hint is float and type(value) is int):
            return value
        raise ValueError(f"{place} cannot be {repr(value)[:40]}")

    def record(self, kind: Any, given: dict[str, Any], place: str) -> Any:
        hints = self.hints(kind)
        if unknown := given.keys() - hints.keys():
            raise UnknownError(f"{place} has the field {min(unknown)[:40]!r}")
        if missing := _required(kind) - given.keys():
            raise ValueError(f"{place} has no {min(missing)!r}")
        return kind(**{k: self.read(hints[k], value, f"{place}.{k}") for k, value in given.items()})

    def hints(self, kind: Any) -> dict[str, Any]:
        return _hints(kind)

    def _first_fit(self, hints: tuple[Any, ...], value: Any, place: str) -> Any:
        errors = []
        for hint in hints:
            try:
                return self.read(hint, value, place)
            except ValueError as error:
                errors.append(error)
        raise max(errors, key=lambda error: isinstance(error, UnknownError))

    def _items(self, origin: Any, arguments: tuple[Any, ...], items: list[Any], place: str) -> Any:
        fixed = origin is tuple and arguments[-1] is not Ellipsis
        hints = arguments if fixed else arguments[:1] * len(items)
        if len(hints) != len(items):
            raise ValueError(f"{place} must have {len(hints)} items")
        made = [self.read(hint, items[k], f"{place}[{k}]") for k, hint in enumerate(hints)]
        return made if origin is list else tuple(made)


from_json = JsonReader().read
_hints = cache(get_type_hints)


def _required(kind: Any) -> set[str]:
    """The fields that have no default."""
    if is_typeddict(kind):
        return set(kind.__required_keys__)
    if not is_dataclass(kind):
        return set(kind._fields) - kind._field_defaults.keys()
    return {f.name for f in fields(kind) if f.default is MISSING and f.default_factory is MISSING}
