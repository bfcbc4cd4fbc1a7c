"""A visitor's uploads. What is read from them lives in their own state, never in a shared cache."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from gatviz.core.wording import counted
from gatviz.data.dataset import Dataset
from gatviz.data.read import read_upload
from gatviz.data.readers.formats import READERS
from gatviz.data.readers.options import ReadOptions
from gatviz.data.readers.upload import Upload
from gatviz.ui.widgets.progress import visitor_result

FORMATS = f"{', '.join(READERS)}; also gzipped, or in a zip."


def file_field(label: str, key: str, then: Callable[[], object] | None = None, **more: Any) -> None:
    """The file goes to `st.session_state[key]`, where it outlasts a change of page."""

    def keep() -> None:
        file = st.session_state[f"{key}.field"]
        st.session_state[key] = Upload(file.name, file.getvalue()) if file else None
        if then:
            then()

    st.file_uploader(label, key=f"{key}.field", on_change=keep, **more)


def read(
    slot: str, file: Upload, nodes: Upload | None = None, options: ReadOptions | None = None
) -> Dataset:
    inputs = (file, nodes, options)
    return visitor_result(
        slot, inputs, lambda progress: read_upload(file, nodes, options, progress)
    )


def show_remarks(data: Dataset) -> None:
    if not data.remarks:
        return
    title = (
        f"{counted(len(data.skipped), 'record')} could not be read"
        if data.skipped
        else "Notes on this file"
    )
    if len(data.remarks) <= 3:
        st.text("\n".join(data.remarks))
    else:
        with st.expander(title), st.container(height=240, border=False):
            st.text("\n".join(data.remarks))
