"""Choosing what to look at: a benchmark, a user's own files, a record or a live model."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import streamlit as st

from gatviz.catalogue.datasets import DATASETS, RANDOM_EDGES, base_name, dataset_row
from gatviz.core.errors import GatvizError
from gatviz.core.levels import GRAPH, Level
from gatviz.data.benchmarks.loading import fetch_dataset
from gatviz.data.benchmarks.raw_files import is_ready
from gatviz.data.dataset import Dataset
from gatviz.jobs.own_data import OwnData
from gatviz.ui.server import exhibits, model_library, resources
from gatviz.ui.server.exhibits import Exhibit
from gatviz.ui.server.model_library import Entry, visitor_store
from gatviz.ui.server.model_source import ModelSource
from gatviz.ui.server.resources import DataKey
from gatviz.ui.widgets import address_bar, controls, model_files, record_upload
from gatviz.ui.widgets.navigation import go_to
from gatviz.ui.widgets.plain_text import plain

OWN, RECORD = "own", "record"


class Source(NamedTuple):
    name: str  # its key in the menu
    key: DataKey
    data: Dataset
    models: Sequence[ModelSource]


def pick_dataset(
    page: str,
    levels: tuple[Level, ...],
    own: Mapping[str, str],
    first: Mapping[str, str] | None = None,
) -> str:
    """`first` and `own` have further choices, for before and after the benchmarks."""
    rows = {name: row for name, row in DATASETS.items() if row.task.level in levels}
    titles = {
        name: row.title if is_ready(row) else f"{row.title} (needs a download)"
        for name, row in rows.items()
    }
    options = {**(first or {}), **titles, **own}
    if (kept := st.session_state.get(f"{page}.dataset")) and kept not in options:
        st.toast("What you had open has been removed, so a default is shown.", duration="long")
    name: str = controls.select("Data set", options, f"{page}.dataset", "data", width=215)
    address_bar.note("data", name)
    if name in own:
        address_bar.keep_private()
    if name not in rows or not rows[name].takes_random_edges:
        return name
    kinds = {"real": "Real", "random": "Plus random"}
    meaning = "Add one random edge for each real one, and see whether attention ignores them."
    return name + RANDOM_EDGES * (
        controls.segments("Edges", kinds, f"{page}.edges", "edges", help=meaning) == "random"
    )


def pick_source(page: str, levels: tuple[Level, ...]) -> tuple[str, Exhibit | Entry | None]:
    """Its name; and unless it is a benchmark, the exhibit or a model of the files."""
    store = visitor_store()
    entries = [e for e in model_library.entries(store) if GRAPH in levels or not e.on_molecules]
    subjects = model_library.own_subjects(entries)
    uploads = {each.key: each for each in exhibits.uploaded(store)}
    hosted = {each.key: each for each in exhibits.HOSTED}
    titles = {name: _files_title(entry) for name, entry in subjects.items()}
    titles |= {key: each.title for key, each in uploads.items()}
    titles |= {OWN: "Your own file…", RECORD: "Your own model's record…"}
    name = pick_dataset(page, levels, titles, {key: each.title for key, each in hosted.items()})
    if name == OWN:
        del st.session_state[f"{page}.dataset"]
        go_to_train(OWN)
    if name in uploads:
        record_upload.show_removal(uploads[name], RECORD)
    return name, hosted.get(name) or uploads.get(name) or subjects.get(name)


def open_source(page: str, name: str, origin: Exhibit | Entry | None) -> Source:
    """If the data or a model of it is missing, this says how to get it and stops the page."""
    # Reserved, because the picture is rebuilt whenever something appears above it.
    with st.container():
        if name == RECORD:
            record_upload.show_record_upload()
            address_bar.stop()
        if isinstance(origin, Exhibit):
            return Source(name, origin, resources.dataset(origin), origin.models())
        models = model_library.models_for(name, model_library.entries(visitor_store()))
        if origin:
            files = _files_of(origin)
            return Source(name, files, resources.dataset(files), models)
        return _benchmark(page, name, models)


def _files_title(model: Entry) -> str:
    task = model.config.task
    return f"{model.card.dataset}: {', '.join(task.columns)}"


def _files_of(model: Entry) -> OwnData:
    if run := model_library.run_files(visitor_store()).get(model.subject):
        return run
    if (files := model_files.files_for(model)) is None:
        st.info(plain(model_files.what_is_needed(model)))
        if st.button("Load the files", type="primary"):
            go_to_train(OWN)
        address_bar.stop()
    model_files.show_files_in_use(model, files)
    return files


def _benchmark(page: str, name: str, models: list[Entry]) -> Source:
    data = dataset_with_progress(name)
    if not models:
        row = dataset_row(name)
        st.info(f"{row.summary} No model for {row.title} is shipped, so train one first.")
        if st.button("Train a model", type="primary"):
            go_to_train(base_name(name))
        st.stop()
    _follow_the_edges(page, name, models)
    return Source(name, name, data, models)


def dataset_with_progress(name: str) -> Dataset:
    """Load a data set, downloading it in view if need be. A failure stops the page."""
    if not is_ready(dataset_row(name)):
        bar = st.empty()
        try:
            fetch_dataset(name, lambda activity, share: bar.progress(share, activity))
        except GatvizError as error:
            bar.error(plain(error))
            st.button("Try again")
            st.stop()
        st.rerun()
    with st.spinner("Loading the data"):
        return resources.dataset(name)


def preselect(page: str, name: str, entry: ModelSource) -> None:
    """Set another page's menus."""
    edges = "random" if name.endswith(RANDOM_EDGES) else "real"
    chosen = {"dataset": entry.subject, "edges": edges, "recipe": entry.recipe, "model": entry.key}
    st.session_state.update({f"{page}.{key}": value for key, value in chosen.items()})
    st.session_state.pop(f"{page}.shown", None)


def go_to_train(dataset: str) -> None:
    st.session_state["train.dataset"] = dataset
    go_to("train")


def _follow_the_edges(page: str, name: str, models: list[Entry]) -> None:
    """When random edges are switched on or off, move to a model that was trained that way."""
    before = st.session_state.get(f"{page}.shown", name)
    st.session_state[f"{page}.shown"] = name
    if before != name and base_name(before) == base_name(name) and models[0].card.dataset == name:
        st.session_state.update(
            {f"{page}.recipe": models[0].recipe, f"{page}.model": models[0].key}
        )
