"""The Explore page: one node's neighbourhood in a benchmark, or in the visitor's own graph."""

from typing import Any

import streamlit as st

from gatviz.catalogue.datasets import DATASETS, base_name
from gatviz.core.levels import NODE
from gatviz.data.dataset import Dataset
from gatviz.data.splits import get_split, role_of, split_names
from gatviz.ui.server import model_library, resources
from gatviz.ui.widgets import address_bar, controls, data_menu, model_menu
from gatviz.ui.widgets.node_finder import show_finders
from gatviz.ui.widgets.open_views import open_view
from gatviz.ui.widgets.picture import Subject, explorable
from gatviz.ui.widgets.score_line import show_scores


def show() -> None:
    bar = controls.row()
    with bar:
        picked = data_menu.pick_source("explore", (NODE,))
    name, source, data, models = data_menu.open_source("explore", *picked)
    stem = base_name(name)
    with bar:
        choice = model_menu.pick_models("explore", models)
        graph = _pick_graph(data, f"explore.graph.{stem}") if len(data) > 1 else 0
        meaning = "Two hops also shows what each neighbour hears, in the same layer."
        one_hop = choice.model.config.architecture.all_pairs
        hops = controls.segments(
            "Hops", {1: "1", 2: "2"}, "hops", "hops", help=meaning, disabled=one_hop
        )
        magnify = _pick_magnification()
    st.session_state["last.seen"] = name, choice.model

    def open_node(graph: int, node: int, **view: Any) -> None:
        st.session_state[f"explore.graph.{stem}"] = graph
        open_view(f"{stem}/{graph}", choice.model.key).move_to(node, **view)

    with controls.row("center"):
        show_scores(choice, resources.distance(choice.model, source))
        show_finders(choice, data, open_node)

    def first_node() -> int:
        return resources.first_node(choice.model, choice.twin, source, graph)

    shareable = address_bar.shareable()
    explorable(
        Subject(choice, data, graph, f"{stem}/{graph}", first_node, shareable, hops, magnify)
    )


def warm_up() -> None:
    """Compute what the first picture needs."""
    name = next(iter(DATASETS))
    models = model_library.models_for(name, model_library.shipped_entries())
    resources.distance(models[0], name)
    resources.first_node(models[0], model_library.twin_of(models[0], models), name, 0)


def _pick_magnification() -> int:
    meaning = "Stretch the colour scale to see small differences. The legend then says so."
    return int(
        controls.select(
            "Magnify",
            {k: f"{k}×" for k in (1, 4, 16, 64)},
            "magnify",
            "magnify",
            width=90,
            help=meaning,
        )
    )


def _pick_graph(data: Dataset, key: str) -> int:
    """It opens on a graph that no model was trained on."""
    split = get_split(data, split_names(data)[0])
    st.session_state.setdefault(key, int(data.graph.graph_of(split.test[0])))
    if (asked := address_bar.take_one_of("graph", range(len(data)))) is not None:
        st.session_state[key] = asked
    label = f"Graph ({role_of(data.node_range(st.session_state[key])[0], split)} set)"
    graph = st.number_input(label, 0, len(data) - 1, key=key, width=150, persist_state="session")
    address_bar.note("graph", graph)
    return int(graph)
