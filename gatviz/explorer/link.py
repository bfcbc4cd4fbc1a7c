"""A ViewState as the parameters of a link, one for each of its fields."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, replace
from typing import Any, NamedTuple

from gatviz.core.errors import GatvizError
from gatviz.core.interventions import Change
from gatviz.explorer.view_state import ViewState

Link = Mapping[str, str | None]
LINK_NAMES = tuple(field.name for field in fields(ViewState))
MAX_CHANGES = 20


class Stale(NamedTuple):
    """A part of a link that could not be followed."""

    name: str
    text: str


def write_link(state: ViewState) -> dict[str, str | None]:
    """A default goes without saying, and is None."""
    return {
        field.name: None if value == field.default else _CODECS[field.name].write(value)
        for field in fields(state)
        for value in [getattr(state, field.name)]
    }


def read_link(
    link: Link, checked: Callable[[ViewState], ViewState]
) -> tuple[ViewState, list[Stale]]:
    """A part that is unreadable, or that `checked` refuses, costs only itself."""
    state, stale = ViewState(), []
    for name, text in _parts(link):
        try:
            state = checked(replace(state, **{name: _CODECS[name].read(text, state)}))
        except (GatvizError, ValueError):
            stale.append(Stale("change" if name == "changes" else name, text))
    return state, stale


def _parts(link: Link) -> Iterator[tuple[str, str]]:
    """In the order of the fields, since a later one may depend on an earlier. Changes go singly."""
    for name in LINK_NAMES:
        text = link.get(name) or ""
        texts = text.replace(",", " ").split()[:MAX_CHANGES] if name == "changes" else [text]
        yield from ((name, each) for each in texts if each)


def _number_or_name(text: str, _: ViewState) -> int | str:
    """A link counts nodes, whatever they are called."""
    return int(text) if text.isdecimal() else text


def _steps(text: str, state: ViewState) -> tuple[int, int]:
    """LAYER.HEAD; or a bare `1`, for the head in view."""
    if "." not in text:
        return state.layer or 0, state.head if isinstance(state.head, int) else 0
    layer, head = map(int, text.split("."))
    return layer, head


class _Codec(NamedTuple):
    read: Callable[[str, ViewState], Any]  # with the state that has been read so far
    write: Callable[[Any], str] = str


_WHOLE = _Codec(lambda text, _: int(text))
_CODECS = {
    "graph": _WHOLE,
    "node": _Codec(_number_or_name),
    "layer": _WHOLE,
    "head": _Codec(lambda text, state: _number_or_name(text.lower(), state)),
    "right": _Codec(lambda text, _: text.lower()),
    "hops": _WHOLE,
    "magnify": _Codec(lambda text, _: float(text), lambda value: str(value).removesuffix(".0")),
    "changes": _Codec(
        lambda text, state: state.with_change(Change.parse(text)).changes,
        lambda changes: " ".join(map(str, changes)),
    ),
    "output": _WHOLE,
    "steps": _Codec(_steps, lambda steps: ".".join(map(str, steps))),
}
