"""The interactive picture, as a Streamlit component."""

import json
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from gatviz.attention.capture import record_around
from gatviz.data.dataset import Dataset
from gatviz.errors import GatvizError
from gatviz.scene.build import build_scene
from gatviz.scene.naming import Naming
from gatviz.scene.types import Scene
from gatviz.ui import resources
from gatviz.ui.controls import Choice
from gatviz.ui.text import plain
from gatviz.views.network import WEB, payload

_component = st.components.v2.component(
    "gatviz_picture",
    css=(WEB / "view.css").read_text("utf-8"),
    js=Path(__file__).with_suffix(".js").read_text("utf-8"),
)


def show_scene(
    scene: Scene,
    key: str,
    place: str = "",
    problem: str | None = None,
    on_pick: Callable[[], None] | None = None,
) -> None:
    data = payload(scene) | {"place": place, "problem": problem, "live": on_pick is not None}
    text = json.dumps(data, separators=(",", ":"))
    _component(key=key, data=text, on_pick_change=on_pick or (lambda: None))


@st.fragment
def explorable(
    choice: Choice,
    data: Dataset,
    graph: int,
    place: str,
    first_node: Callable[[], int],
    hops: int = 1,
    magnify: int = 1,
) -> None:
    """A picture whose clicks rerun only this function. `place` names the graph."""
    state = st.session_state
    chosen: dict[str, int] = state.setdefault("nodes", {})

    def go() -> None:
        try:
            if (wanted := state["picture"]["pick"]) is not None:
                chosen[place] = Naming(data, graph).find(wanted)
        except GatvizError as error:
            state["problem"] = str(error)

    try:
        node = chosen[place] if place in chosen else chosen.setdefault(place, first_node())
        main, twin, other = (
            record_around(resources.model(entry), data, node, graph) if entry else None
            for entry in (choice.model, choice.twin, choice.other)
        )
        assert main
        scene = build_scene(main, node, hops=hops, magnify=magnify, twin=twin, other=other)
    except GatvizError as error:
        st.error(plain(error))
    else:
        show_scene(scene, "picture", place, state.pop("problem", None), go)
