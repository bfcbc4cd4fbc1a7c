"""Choosing a data set, a benchmark or the visitor's own, and a model of it."""

from collections.abc import Mapping
from typing import NamedTuple

import streamlit as st

from gatviz.catalogue.datasets import RANDOM_EDGES, base_name, dataset_row
from gatviz.data.dataset import Dataset
from gatviz.jobs.own_data import OwnData
from gatviz.ui import controls, library, resources
from gatviz.ui.controls import OWN
from gatviz.ui.library import Entry
from gatviz.ui.shell import page_for


class Source(NamedTuple):
    name: str  # a benchmark's, or the subject of a visitor's models
    key: str | OwnData
    data: Dataset
    models: list[Entry]


def pick_source(page: str, levels: tuple[str, ...]) -> tuple[str, Mapping[str, OwnData]]:
    own = library.own_sources(controls.store(), molecules="graph" in levels)
    titles = {
        name: f"{each.reading.names[0]}: {', '.join(each.reading.targets)}"
        for name, each in own.items()
    }
    name = controls.pick_dataset(page, levels, titles | {OWN: "Your own file…"})
    if name == OWN:
        del st.session_state[f"{page}.dataset"]
        go_to_train(OWN)
    return name, own


def open_source(page: str, name: str, own: Mapping[str, OwnData]) -> Source:
    """With no model of the data, this offers training and stops the page."""
    data = resources.dataset(own[name]) if name in own else resources.dataset_with_progress(name)
    models = models_for(name, library.entries(controls.store()))
    if not models:
        row = dataset_row(name)
        st.info(f"{row.summary} No model for {row.title} is shipped, so train one first.")
        if st.button("Train a model", type="primary"):
            go_to_train(base_name(name))
        st.stop()
    _follow_the_edges(page, name, models)
    return Source(name, own.get(name, name), data, models)


def models_for(name: str, entries: list[Entry]) -> list[Entry]:
    """Models of this data set, those that were trained with the same edges first."""
    models = [entry for entry in entries if entry.subject == base_name(name)]
    noisy = name.endswith(RANDOM_EDGES)
    return sorted(models, key=lambda entry: entry.card.dataset.endswith(RANDOM_EDGES) != noisy)


def preselect(page: str, name: str, entry: Entry) -> None:
    """Set another page's menus."""
    edges = "random" if name.endswith(RANDOM_EDGES) else "real"
    chosen = {"dataset": entry.subject, "edges": edges, "recipe": entry.recipe, "model": entry.key}
    st.session_state.update({f"{page}.{key}": value for key, value in chosen.items()})
    st.session_state.pop(f"{page}.shown", None)


def go_to_train(dataset: str) -> None:
    st.session_state["train.dataset"] = dataset
    st.switch_page(page_for("train"))


def _follow_the_edges(page: str, name: str, models: list[Entry]) -> None:
    """When random edges are switched on or off, move to a model that was trained that way."""
    before = st.session_state.get(f"{page}.shown", name)
    st.session_state[f"{page}.shown"] = name
    if before != name and base_name(before) == base_name(name) and models[0].card.dataset == name:
        st.session_state.update(
            {f"{page}.recipe": models[0].recipe, f"{page}.model": models[0].key}
        )
