"""Links that restore a view. A link only ever picks among the choices that a menu offers."""

from collections.abc import Container
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st

from gatviz.explorer.link import LINK_NAMES
from gatviz.ui.widgets.plain_text import plain

# The other parts of a view have menus, which read the link for themselves.
PICTURE_NAMES = tuple(name for name in LINK_NAMES if name not in ("graph", "hops", "magnify"))
_component = st.components.v2.component(
    "gatviz_link", js=Path(__file__).with_suffix(".js").read_text("utf-8")
)


def arrive(page: str) -> None:
    """Read the address when a page is opened. After that the address follows the page."""
    state = st.session_state
    state.update({"link.now": {}, "link.shareable": True})
    if state.get("link.page") != page:
        asked = st.query_params.to_dict()
        # The picture keeps its own names up to date.
        names = {name for name in asked if name not in PICTURE_NAMES}
        state.update({"link.page": page, "link.asked": asked, "link.names": names})


def take(name: str) -> str | None:
    """What the link asked for, once."""
    asked: dict[str, str] = st.session_state["link.asked"]
    return asked.pop(name, None)


def take_view() -> dict[str, str]:
    return {name: text for name in PICTURE_NAMES if (text := take(name))}


def take_one_of(name: str, options: Container[Any]) -> Any:
    """The option that the link names; or None, with a notice if it names no option."""
    if (text := take(name)) is None:
        return None
    spellings = [text, text.lower(), *([int(text)] if text.isdecimal() and len(text) < 12 else [])]
    found = next((each for each in spellings if each in options), None)
    if found is None:
        stale(name, text)
    return found


def stale(name: str, text: object) -> None:
    asked = f"{name} {str(text)[:40]!r}"
    st.toast(f"The link's {plain(asked)} is not here, so a default is shown.", duration="long")


def note(name: str, value: object) -> None:
    """Put one of the page's choices into the address. None takes it out."""
    st.session_state["link.now"][name] = value


def keep_private() -> None:
    """The view rests on something that only this visitor has."""
    st.session_state["link.shareable"] = False


def shareable() -> bool:
    return bool(st.session_state["link.shareable"])


def stop() -> NoReturn:
    """End the page early."""
    publish()
    st.stop()


def publish() -> None:
    """Of a private view only the data set's key stays, so that a reload comes back to it."""
    state = st.session_state
    now = {
        name: value for name, value in state["link.now"].items() if shareable() or name == "data"
    }
    # What an earlier run, or a stale link, put there must go.
    state["link.names"] |= {*now}
    state["link.asked"].clear()
    _component(key="link", data=dict.fromkeys(sorted(state["link.names"] - {*now})) | now)
