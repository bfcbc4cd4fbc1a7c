"""Choosing a data set, a benchmark or the visitor's own, and a model of it."""

from collections.abc import Mapping
from typing import NamedTuple

import streamlit as st

from gatviz.catalogue.datasets import DATASETS, RANDOM_EDGES, base_name, dataset_row
from gatviz.core.errors import GatvizError
from gatviz.core.levels import GRAPH, Level
from gatviz.data.benchmarks.loading import fetch_dataset
from gatviz.data.benchmarks.raw_files import is_ready
from gatviz.data.dataset import Dataset
from gatviz.jobs.own_data import OwnData
from gatviz.ui.server import model_library, resources
from gatviz.ui.server.model_library import Entry, visitor_store
from gatviz.ui.widgets import address_bar, controls
from gatviz.ui.widgets.navigation import go_to
from gatviz.ui.widgets.plain_text import plain

OWN = "own"


class Source(NamedTuple):
    name: str  # a benchmark's, or the subject of a visitor's models
    key: str | OwnData
    data: Dataset
    models: list[Entry]


def pick_dataset(page: str, levels: tuple[Level, ...], own: Mapping[str, str]) -> str:
    """`own` has further choices, which are not benchmarks."""
    rows = {name: row for name, row in DATASETS.items() if row.task.level in levels}
    titles = {
        name: row.title if is_ready(row) else f"{row.title} (needs a download)"
        for name, row in rows.items()
    }
    name: str = controls.select("Data set", {**titles, **own}, f"{page}.dataset", "data", width=215)
    address_bar.note("data", name)
    if name in own:
        address_bar.keep_private()
    if name in own or not rows[name].takes_random_edges:
        return name
    kinds = {"real": "Real", "random": "Plus random"}
    meaning = "Add one random edge for each real one, and see whether attention ignores them."
    return name + RANDOM_EDGES * (
        controls.segments("Edges", kinds, f"{page}.edges", "edges", help=meaning) == "random"
    )


def pick_source(page: str, levels: tuple[Level, ...]) -> tuple[str, Mapping[str, OwnData]]:
    own = model_library.own_sources(visitor_store(), molecules=GRAPH in levels)
    titles = {
        name: f"{each.reading.names[0]}: {', '.join(each.reading.targets)}"
        for name, each in own.items()
    }
    name = pick_dataset(page, levels, titles | {OWN: "Your own file…"})
    if name == OWN:
        del st.session_state[f"{page}.dataset"]
        go_to_train(OWN)
    return name, own


def open_source(page: str, name: str, own: Mapping[str, OwnData]) -> Source:
    """With no model of the data, this offers training and stops the page."""
    data = resources.dataset(own[name]) if name in own else dataset_with_progress(name)
    models = model_library.models_for(name, model_library.entries(visitor_store()))
    if not models:
        row = dataset_row(name)
        st.info(f"{row.summary} No model for {row.title} is shipped, so train one first.")
        if st.button("Train a model", type="primary"):
            go_to_train(base_name(name))
        st.stop()
    _follow_the_edges(page, name, models)
    return Source(name, own.get(name, name), data, models)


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


def preselect(page: str, name: str, entry: Entry) -> None:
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
