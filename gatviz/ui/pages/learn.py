"""The Learn page: a question, something to change, and a self-check."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from gatviz.lessons import LESSONS, lesson
from gatviz.lessons.lesson import Check, Options, Outcome, Slider
from gatviz.ui.widgets import address_bar, controls
from gatviz.ui.widgets.progress import background_result
from gatviz.ui.widgets.scene_view import show_scene

KEY = "learn.lesson"


def show() -> None:
    with controls.row("center"):
        name = _pick_lesson()
    chosen = lesson(name)
    left, right = st.columns([5, 9], gap="large")
    with left:
        st.subheader(chosen.question, anchor=False)
        st.markdown(chosen.idea)
        with controls.row():
            settings = {key: _dial(dial, name, key) for key, dial in chosen.dials.items()}
        finding = st.container(border=True)
        _check(chosen.check, name)
        st.caption(f"{'. '.join(chosen.papers)}.".replace("?*.", "?*"))
    with finding:
        outcome = background_result(
            (name, *settings.values()), "Computing", lambda _: chosen.run(**settings)
        )
        st.markdown(outcome.finding)
    with right:
        _show_outcome(outcome, name)
        if chosen.code:
            _show_code(chosen.code)


def _pick_lesson() -> str:
    names = list(LESSONS)
    titles = {name: f"{number}. {LESSONS[name]}" for number, name in enumerate(names, 1)}
    name: str = controls.select(
        "Lesson", titles, KEY, "lesson", width=280, label_visibility="collapsed"
    )
    for label, step in (("Previous", -1), ("Next", 1)):
        to = names.index(name) + step
        move = {KEY: names[to % len(names)]}
        st.button(
            label, on_click=st.session_state.update, args=[move], disabled=not 0 <= to < len(names)
        )
    return name


def _dial(dial: Options | Slider, name: str, link: str) -> Any:
    key = f"learn.{name}.{link}"
    if isinstance(dial, Options):
        return controls.segments(dial.label, dial.titles, key, link)
    by_text = {f"{value:g}": value for value in dial.values}
    st.session_state.setdefault(key, f"{dial.default:g}")
    if asked := address_bar.take_one_of(link, by_text):
        st.session_state[key] = asked
    width = 128 if len(dial.label) < 20 and "$" in dial.label else 260
    text = st.select_slider(
        dial.label, list(by_text), key=key, width=width, persist_state="session"
    )
    address_bar.note(link, text if by_text[text] != dial.default else None)
    return by_text[text]


def _check(check: Check, name: str) -> None:
    with st.expander("Check yourself"):
        answer = st.radio(
            check.question, check.answers, None, key=f"learn.{name}.check", persist_state="session"
        )
        if answer == check.answers[check.right]:
            st.success(f"**Right.** {check.why}")
        elif answer:
            st.warning(f"**Not quite.** {check.why}")


def _show_code(code: Mapping[str, str]) -> None:
    st.markdown("**The layer in PyTorch**")
    for tab, source in zip(st.tabs(list(code)), code.values(), strict=True):
        tab.code(source, "python")


def _show_outcome(outcome: Outcome, name: str) -> None:
    with st.container():
        if outcome.chart:
            controls.chart(outcome.chart, f"chart.{name}")
        if outcome.table is not None:
            controls.table(outcome.table)
    if outcome.scene:
        show_scene(outcome.scene, f"lesson.{name}", brief=True, jump=id(outcome))
