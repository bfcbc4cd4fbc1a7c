"""The view, as a Streamlit component."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from gatviz.render.network import WEB, payload
from gatviz.scene.types import Scene

_component = st.components.v2.component(
    "gatviz_picture",
    css=(WEB / "view.css").read_text("utf-8"),
    js=Path(__file__).with_suffix(".js").read_text("utf-8"),
)


def show_scene(
    scene: Scene, key: str, on_act: Callable[[], None] | None = None, **more: Any
) -> None:
    text = json.dumps(payload(scene) | more | {"live": bool(on_act)}, separators=(",", ":"))
    _component(key=key, data=text, on_act_change=on_act or (lambda: None))


def fetch_scripts() -> None:
    """Let the browser get them while the server is still busy."""
    _component(key="scripts", data="null")
