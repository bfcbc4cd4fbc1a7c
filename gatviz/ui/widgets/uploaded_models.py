"""Bringing a saved model back into the app."""

import streamlit as st

from gatviz.catalogue.datasets import dataset_title
from gatviz.core.errors import GatvizError
from gatviz.ui.server import model_library
from gatviz.ui.server.model_library import visitor_store
from gatviz.ui.widgets import controls, model_files, record_upload
from gatviz.ui.widgets.plain_text import plain
from gatviz.ui.widgets.training_runs import open_in_its_page


def show_uploaded_models() -> None:
    with st.popover("Upload a model"):
        st.file_uploader("A model file that gatviz saved", key="model.file", on_change=_keep_upload)
        if (file := st.session_state["model.file"]) and record_upload.is_record(file.name):
            try:
                record_upload.open_record(file.name, file.getvalue())
            except GatvizError as error:
                st.session_state["model.problem"] = str(error)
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


def show_models_that_fit() -> None:
    """Graph models from elsewhere that can run on the loaded files, with no training."""
    store, loaded = visitor_store(), st.session_state.get(model_files.LOADED)
    trained_here = model_library.run_files(store)
    for subject, entry in model_library.own_subjects(model_library.entries(store)).items():
        if not loaded or subject in trained_here or entry.on_molecules:
            continue
        if why := model_files.misfit(entry, loaded):
            st.caption(plain(f"{entry.title} does not fit these files yet. {why}"))
            continue
        with controls.row("center"):
            if st.button(f"Explore {plain(entry.title)}", key=f"fits.{subject}", type="primary"):
                model_files.use(entry, loaded)
                open_in_its_page(entry)
            about = f"It was trained on {entry.card.dataset}, and fits these files."
            st.caption(plain(about), width="content")


def _keep_upload() -> None:
    st.session_state.pop("model.problem", None)
    if (file := st.session_state["model.file"]) and not record_upload.is_record(file.name):
        try:
            visitor_store().add_upload(file.getvalue(), file.name)
        except GatvizError as error:
            st.session_state["model.problem"] = str(error)
