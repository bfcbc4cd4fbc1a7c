"""The app's host for an Explorer: a picture that answers clicks."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace

import streamlit as st

from gatviz.analysis.statistics.rules import HeadRules
from gatviz.attention.adapters.gatviz_adapter import PICTURE_EDGES
from gatviz.core.errors import GatvizError
from gatviz.data.dataset import Dataset
from gatviz.explorer.explorer import Explorer
from gatviz.explorer.view_state import ViewState
from gatviz.ui.widgets import address_bar
from gatviz.ui.widgets.model_menu import Choice
from gatviz.ui.widgets.open_views import open_view
from gatviz.ui.widgets.plain_text import plain
from gatviz.ui.widgets.scene_view import show_scene

# Pictures are made one at a time. Side by side, their threads would trade Python's lock at every
# tensor operation, and a busy class would slow each click down just when there are most.
_turn = threading.Lock()


@dataclass(frozen=True)
class Subject:
    """What a picture is of, as the page's menus have it."""

    choice: Choice
    data: Dataset
    graph: int
    place: str  # names the graph
    first_node: Callable[[], int]
    shareable: bool  # whether another visitor could open it
    hops: int = 1
    magnify: int = 1
    rules: HeadRules | None = None


@st.fragment
def explorable(subject: Subject) -> None:
    """A picture whose clicks rerun only this function."""
    view = open_view(subject.place, subject.choice.model.key)
    try:
        explorer = _explorer(subject, view.state)
        view.jump_if_chosen(explorer.state)
        # A large graph's slow picture must not hold up the others.
        with _turn if len(subject.data.graph.edges) <= PICTURE_EDGES else nullcontext():
            reply = [explorer.reply(action) for action in view.actions or [None]][-1]
    except GatvizError as error:
        st.error(plain(error))
        return
    view.shown(explorer.state)
    show_scene(
        key="picture",
        on_act=lambda: view.actions.append(st.session_state["picture"]["act"]),
        place=subject.place,
        jump=view.jump,
        travels=subject.shareable,
        **reply,
    )


def _explorer(subject: Subject, state: ViewState) -> Explorer:
    choice, data = subject.choice, subject.data
    graph = subject.graph if len(data) > 1 else None
    explorer = Explorer(
        choice.model.adapter(data),
        choice.twin.adapter(data) if choice.twin else None,
        choice.other.adapter(data) if choice.other else None,
        replace(state, graph=graph, hops=subject.hops, magnify=subject.magnify),
        subject.rules,
    )
    if asked := address_bar.take_view():
        for name, text in explorer.follow_link(explorer.link | asked):
            address_bar.stale(name, text)
    if explorer.state.node is None:
        explorer.state = replace(explorer.state, node=subject.first_node())
    return explorer
