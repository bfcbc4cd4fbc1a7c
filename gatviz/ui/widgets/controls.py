"""Rows, charts, tables, and menus that keep their choice in the address."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, Literal

import streamlit as st

from gatviz.ui.widgets import address_bar


def row(alignment: Literal["bottom", "center"] = "bottom") -> Any:
    return st.container(horizontal=True, vertical_alignment=alignment, gap="small")


def columns(key: str, spec: int | list[int]) -> list[Any]:
    """They wrap before any is too narrow for a chart: see the shell's style."""
    return list(st.container(key=f"wrapping-{key}").columns(spec))


def chart(figure: Any, key: str, **more: Any) -> None:
    st.plotly_chart(figure, key=key, config={"displayModeBar": False}, **more)


def fetch_chart_script() -> None:
    """A blank chart, so that the browser loads Plotly's 5 MB while the real ones are computed."""
    hidden = {"visible": False}
    chart({"data": [{}], "layout": {"xaxis": hidden, "yaxis": hidden}}, "blank")


def table(frame: Any, **more: Any) -> None:
    """For our own text only, since cells are read as Markdown."""
    cells = frame.map(
        lambda v: (
            ("–" if v != v else f"{v:.2f}".replace("-", "−")) if isinstance(v, float) else str(v)
        )
    )
    st.table(cells, hide_index=True, border="horizontal", **more)


def select(label: str, options: Mapping[Any, str], key: str, link: str = "", **more: Any) -> Any:
    return _one_of(st.selectbox, label, options, key, link, **more)


def segments(label: str, options: Mapping[Any, str], key: str, link: str = "", **more: Any) -> Any:
    return _one_of(
        st.segmented_control, label, options, key, link, required=True, size="large", **more
    )


def _one_of(
    widget: Callable[..., Any],
    label: str,
    options: Mapping[Any, str],
    key: str,
    link: str,
    **more: Any,
) -> Any:
    """A choice that outlasts a change of page, and falls back to the first option.

    `link` is its name in the address, where the first option goes without saying.
    """
    asked = address_bar.take_one_of(link, options) if link else None
    kept, first = st.session_state.get(key) if asked is None else asked, next(iter(options))
    st.session_state[key] = kept if kept in options else first
    titles = _told_apart(options)
    value = widget(
        label, list(titles), format_func=titles.get, key=key, persist_state="session", **more
    )
    if link and value != first:
        address_bar.note(link, value)
    return value


def _told_apart(options: Mapping[Any, str]) -> dict[Any, str]:
    """The browser knows an option only by its title, and users' files may share a name."""
    seen, titles = Counter[str](), {}
    for option, title in options.items():
        seen[title] += 1
        titles[option] = title if seen[title] == 1 else f"{title} ({seen[title]})"
    return titles
