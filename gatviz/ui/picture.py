"""A picture that answers clicks."""

import base64
import re
import secrets
import threading
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import streamlit as st

from gatviz.attention.adapters.gatviz_adapter import PICTURE_EDGES, GatvizAdapter
from gatviz.attention.recording import record
from gatviz.core.errors import GatvizError
from gatviz.data.dataset import Dataset
from gatviz.data.naming import Naming
from gatviz.explorer.draw import draw
from gatviz.render.figure import Figure
from gatviz.ui import resources
from gatviz.ui.component import show_scene
from gatviz.ui.controls import Choice
from gatviz.ui.standpoint import ViewState, standpoint
from gatviz.ui.text import plain

# Pictures are made one at a time. Side by side, their threads would trade Python's lock at every
# tensor operation, and a busy class would slow each click down just when there are most.
_turn = threading.Lock()


@dataclass(frozen=True)
class Subject:
    """What a picture is of."""

    choice: Choice
    data: Dataset
    graph: int
    place: str  # names the graph
    first_node: Callable[[], int]
    travels: bool  # whether another visitor could open it
    hops: int = 1
    magnify: int = 1


@st.fragment
def explorable(subject: Subject) -> None:
    """A picture whose clicks rerun only this function."""
    state, entry = st.session_state, subject.choice.model
    here, naming = standpoint(subject.place, entry.key), Naming(subject.data, subject.graph)

    def act() -> None:
        try:
            match action := state["picture"]["act"]:
                case {"export": str(kind), "layer": layer, "head": head, "beside": beside}:
                    state["picture.file"] = _export(
                        subject, here, kind, layer=layer, head=head, beside=beside
                    )
                case _:
                    here.act(action, naming, resources.model(entry))
        except GatvizError as error:
            state["picture.problem"] = str(error)

    try:
        here.follow_link(naming, resources.model(entry))
        here.node = subject.first_node() if here.node is None else here.node
        # A large graph's slow picture must not hold up the others.
        with _turn if len(subject.data.graph.edges) <= PICTURE_EDGES else nullcontext():
            scene = _figure(subject, here, **here.opening).scene
    except GatvizError as error:
        st.error(plain(error))
        return
    here.opening = {}
    news = {name: state.pop(f"picture.{name}", None) for name in ("problem", "file")}
    show_scene(
        scene, "picture", act, place=subject.place, jump=here.jump, travels=subject.travels, **news
    )


def _figure(subject: Subject, here: ViewState, **view: Any) -> Figure:
    assert here.node is not None
    choice, where = subject.choice, (here.node, subject.graph)
    main = GatvizAdapter(resources.model(choice.model), subject.data).run_around(
        *where, here.changes
    )
    twin = other = None
    if choice.twin and not here.changes:
        twin = record(
            resources.model(choice.twin), subject.data, graph=subject.graph, nodes=[here.node]
        )
    if choice.other and not here.changes:
        other = GatvizAdapter(resources.model(choice.other), subject.data).run_around(*where)
    view |= {"hops": subject.hops, "magnify": subject.magnify}
    return draw(
        main,
        here.node,
        twin=twin,
        other=other,
        output=here.output,
        steps=here.steps,
        **view,
    )


def _export(subject: Subject, here: ViewState, kind: str, **view: Any) -> dict[str, str]:
    figure = _figure(subject, here, **view)
    stem = re.sub(r"\W+", "-", f"{subject.data.name} {figure.scene['title']}").lower()[:80]
    content = base64.b64encode(figure.to_bytes(f".{kind}")).decode()
    return {"id": secrets.token_hex(4), "name": f"{stem}.{kind}", "content": content}
