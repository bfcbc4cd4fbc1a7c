"""The views that a visitor has open, one for each graph that they have looked at."""

from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import streamlit as st

from gatviz.explorer.view_state import ViewState

MAX_VIEWS = 200
_serial = count(1)


@dataclass
class OpenView:
    model: str
    state: ViewState = field(default_factory=ViewState)
    actions: list[object] = field(default_factory=list)  # the browser's, not yet answered
    # The browser keeps its own layer, head and right panel until this changes.
    jump: int = 0

    def move_to(self, node: int, **parts: Any) -> None:
        self.state = self.state.moved_to(node, **parts)

    def jump_if_chosen(self, state: ViewState) -> None:
        if state != _left_to_browser(state):
            self.jump = next(_serial)

    def shown(self, state: ViewState) -> None:
        self.state, self.actions = _left_to_browser(state), []


def open_view(place: str, model: str) -> OpenView:
    kept: dict[str, OpenView] = st.session_state.setdefault("views", {})
    view = kept.pop(place, OpenView(model))
    if view.model != model:
        view = OpenView(model, view.state.for_another_model())
    kept[place] = view
    if len(kept) > MAX_VIEWS:
        del kept[next(iter(kept))]
    return view


def _left_to_browser(state: ViewState) -> ViewState:
    return replace(state, layer=None, head=None, right=None)
