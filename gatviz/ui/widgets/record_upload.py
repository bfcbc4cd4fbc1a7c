"""Bringing a saved record into the app, and taking it out again."""

import streamlit as st

from gatviz.attention.record_file import SUFFIX
from gatviz.core.errors import GatvizError
from gatviz.ui.server.exhibits import Exhibit, upload_key
from gatviz.ui.server.model_library import visitor_store
from gatviz.ui.widgets.navigation import go_to
from gatviz.ui.widgets.plain_text import plain

_HOW_TO_SAVE = """attention = gatviz.record(model, data)  # or gatviz.survey
attention.save("run.gatviz")"""


def show_record_upload(page: str) -> None:
    def keep() -> None:
        st.session_state.pop("record.problem", None)
        if file := st.session_state["record.file"]:
            try:
                _keep(page, file.name, file.getvalue())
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
    _keep("explore", name, content)
    go_to("explore")


def show_removal(page: str, exhibit: Exhibit, instead: str) -> None:
    """The key is the record's own, so that a double click cannot remove a second one."""

    def remove() -> None:
        assert exhibit.folder
        visitor_store().remove_record(exhibit.folder.name)
        st.session_state[f"{page}.dataset"] = instead
        st.session_state.pop("last.seen", None)

    if exhibit.folder:
        st.button("Remove", key=f"remove.{exhibit.key}", on_click=remove, help="Delete this record")


def _keep(page: str, name: str, content: bytes) -> None:
    st.session_state[f"{page}.dataset"] = upload_key(visitor_store().add_record(content, name))
