"""Bringing a saved model back into the app."""

import streamlit as st

from gatviz.catalogue.datasets import dataset_title
from gatviz.core.errors import GatvizError
from gatviz.ui.server import model_library
from gatviz.ui.server.model_library import visitor_store
from gatviz.ui.widgets.plain_text import plain
from gatviz.ui.widgets.training_runs import open_in_its_page


def show_uploaded_models() -> None:
    with st.popover("Upload a model"):
        st.file_uploader("A model file that gatviz saved", key="model.file", on_change=_keep_upload)
        if problem := st.session_state.get("model.problem"):
            st.error(plain(problem))
        for entry in model_library.upload_entries(visitor_store()):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"{entry.title}, on {dataset_title(entry.card.dataset)}")
                if st.button("Explore", key=f"explore.{entry.key}"):
                    open_in_its_page(entry)
                st.button(
                    "Delete", key=f"delete.{entry.key}", on_click=entry.path.unlink, args=[True]
                )


def _keep_upload() -> None:
    st.session_state.pop("model.problem", None)
    if file := st.session_state["model.file"]:
        try:
            visitor_store().add_upload(file.getvalue(), file.name)
        except GatvizError as error:
            st.session_state["model.problem"] = str(error)
