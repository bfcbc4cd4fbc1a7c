"""Bringing a saved record into the app, and taking it out again."""

import streamlit as st

from gatviz.attention.record_file import SUFFIX
from gatviz.core.errors import GatvizError
from gatviz.ui.server.exhibits import Exhibit, upload_key
from gatviz.ui.server.model_library import visitor_store
from gatviz.ui.widgets.navigation import go_to
from gatviz.ui.widgets.plain_text import plain

_MENUS = ("explore.dataset", "diagnose.dataset")
_HOW_TO_SAVE = """attention = gatviz.record(model, data)  # or gatviz.survey
attention.save("run.gatviz")"""


def show_record_upload() -> None:
    def keep() -> None:
        st.session_state.pop("record.problem", None)
        if file := st.session_state["record.file"]:
            try:
                _keep(file.name, file.getvalue())
            except GatvizError as error:
                st.session_state["record.problem"] = str(error)

    with st.container(border=True, width=640):
        st.markdown("**See the attention of your own model.** Save a record wherever it runs:")
        st.code(_HOW_TO_SAVE, wrap_lines=True)
        st.file_uploader(f"A {SUFFIX} file", key="record.file", on_change=keep)
        if st.session_state["record.file"] and (problem := st.session_state.get("record.problem")):
            st.error(plain(problem))
        st.caption(
            "Only you see it. A record holds numbers and no code, so for what-ifs, serve the model "
            "itself: `gatviz app script.py:function`."
        )


def is_record(name: str) -> bool:
    return name.lower().endswith(SUFFIX)


def open_record(name: str, content: bytes) -> None:
    """For a record that was dropped where other files go."""
    _keep(name, content)
    go_to("explore")


def show_removal(exhibit: Exhibit, instead: str) -> None:
    """The key is the record's own, so that a double click cannot remove a second one."""

    def remove() -> None:
        assert exhibit.folder
        visitor_store().remove_record(exhibit.folder.name)
        state = st.session_state
        state.update({menu: instead for menu in _MENUS if state.get(menu) == exhibit.key})
        state.pop("last.seen", None)

    if exhibit.folder:
        st.button("Remove", key=f"remove.{exhibit.key}", on_click=remove, help="Delete this record")


def _keep(name: str, content: bytes) -> None:
    key = upload_key(visitor_store().add_record(content, name))
    st.session_state.update(dict.fromkeys(_MENUS, key))
    st.session_state.pop("last.seen", None)
