"""The Explore page: one node's neighbourhood in a benchmark."""

import streamlit as st

from gatviz.catalogue.datasets import DATASETS, RANDOM_EDGES, base_name, dataset_row
from gatviz.data.dataset import Dataset
from gatviz.data.splits import get_split, role_of, split_names
from gatviz.ui import controls, library, resources
from gatviz.ui.library import Entry
from gatviz.ui.picture import explorable
from gatviz.ui.scores import show_scores
from gatviz.ui.shell import page_for


def show() -> None:
    bar = controls.row()
    with bar:
        name = controls.pick_dataset("explore", levels=("node",))
    data = resources.dataset_with_progress(name)
    models = _models_for(name, library.entries(controls.store()))
    if not models:
        return _offer_training(name)
    _follow_the_edges(name, models)
    with bar:
        choice = controls.pick_model("explore", models)
        graph = _pick_graph(data) if len(data) > 1 else 0
        meaning = "Two hops also shows what each neighbour hears, in the same layer."
        one_hop = choice.model.config.design.all_pairs
        hops = controls.segments("Hops", {1: "1", 2: "2"}, "hops", help=meaning, disabled=one_hop)
        magnify = controls.pick_magnification()
    show_scores(choice, resources.distances(choice.model, name))
    return explorable(
        choice,
        data,
        graph,
        f"{base_name(name)}/{graph}",
        lambda: resources.first_node(choice.model, choice.twin, name, graph),
        hops,
        magnify,
    )


def warm_up() -> None:
    """Compute what the first picture needs."""
    name = next(iter(DATASETS))
    models = _models_for(name, library.shipped_entries())
    resources.distances(models[0], name)
    resources.first_node(models[0], library.twin_of(models[0], models), name, 0)


def _models_for(name: str, entries: list[Entry]) -> list[Entry]:
    """Models of this data set, those that were trained with the same edges first."""
    models = [entry for entry in entries if base_name(entry.card.dataset) == base_name(name)]
    noisy = name.endswith(RANDOM_EDGES)
    return sorted(models, key=lambda entry: entry.card.dataset.endswith(RANDOM_EDGES) != noisy)


def _follow_the_edges(name: str, models: list[Entry]) -> None:
    """When random edges are switched on or off, move to a model that was trained that way."""
    before = st.session_state.get("explore.shown", name)
    st.session_state["explore.shown"] = name
    if before != name and base_name(before) == base_name(name) and models[0].card.dataset == name:
        st.session_state.update(
            {"explore.recipe": models[0].recipe, "explore.model": models[0].key}
        )


def _pick_graph(data: Dataset) -> int:
    """Graphs that no model was trained on come first."""
    split = get_split(data, split_names(data)[0])
    key = f"explore.graph.{base_name(data.name)}"
    st.session_state.setdefault(key, int((data.graph.parts <= split.test[0]).sum()) - 1)
    role = role_of(data.node_range(st.session_state[key])[0], split)
    label = f"Graph ({role} set)"
    return int(
        st.number_input(label, 0, len(data) - 1, key=key, width=150, persist_state="session")
    )


def _offer_training(name: str) -> None:
    row = dataset_row(name)
    st.info(f"{row.summary} No model for {row.title} is shipped, so train one to explore it.")
    if st.button("Train a model", type="primary"):
        st.session_state["train.dataset"] = base_name(name)
        st.switch_page(page_for("train"))
