"""The Explore page: one node's neighbourhood in a benchmark, a user's graph or a record."""

from typing import Any

import streamlit as st

from gatviz.catalogue.datasets import DATASETS, base_name
from gatviz.core.levels import NODE
from gatviz.data.dataset import Dataset
from gatviz.data.splits import role_of, split_for
from gatviz.ui.server import exhibits, model_library, resources
from gatviz.ui.server.model_source import ModelSource
from gatviz.ui.widgets import address_bar, controls, data_menu, model_menu
from gatviz.ui.widgets.node_finder import show_finders
from gatviz.ui.widgets.open_views import open_view
from gatviz.ui.widgets.picture import Subject, explorable
from gatviz.ui.widgets.score_line import show_scores

_ONLY_A_RECORD = (
    "This is a saved record. What-ifs and contributions need the model: "
    "`gatviz app script.py:function`"
)


def show() -> None:
    bar = controls.row()
    with bar:
        picked = data_menu.pick_source("explore", (NODE,))
    name, source, data, models = data_menu.open_source("explore", *picked)
    # Other files for the same model are another place.
    stem = base_name(name) + data.source.fingerprint
    with bar:
        choice = model_menu.pick_models("explore", models)
        graph = _pick_graph(choice.model, data, f"explore.graph.{stem}") if len(data) > 1 else 0
        meaning = "Two hops also shows what each neighbour hears, in the same layer."
        one_hop = choice.model.all_pairs or data.domain.drawn_whole
        hops = controls.segments(
            "Hops", {1: "1", 2: "2"}, "hops", "hops", help=meaning, disabled=one_hop
        )
        magnify = _pick_magnification()
        if not choice.model.adapter(data).abilities:
            st.caption(_ONLY_A_RECORD, width=330)
    st.session_state["last.seen"] = name, choice.model

    def open_node(graph: int, node: int, **view: Any) -> None:
        st.session_state[f"explore.graph.{stem}"] = graph
        open_view(f"{stem}/{graph}", choice.model.key).move_to(node, **view)

    with controls.row("center"):
        show_scores(choice, data, source)
        show_finders(choice, data, open_node)

    def first_node() -> int:
        return resources.first_node(choice.model, choice.twin, source, graph)

    place, shareable = f"{stem}/{graph}", address_bar.shareable()
    rules = resources.head_rules(choice.model, source)
    explorable(Subject(choice, data, graph, place, first_node, shareable, hops, magnify, rules))


def warm_up() -> None:
    """Compute what the first picture needs."""
    if exhibits.HOSTED:
        resources.distance(exhibits.HOSTED[0].models()[0], exhibits.HOSTED[0])
        return
    name = next(iter(DATASETS))
    models = model_library.models_for(name, model_library.shipped_entries())
    resources.distance(models[0], name)
    resources.head_rules(models[0], name)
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


def _pick_graph(model: ModelSource, data: Dataset, key: str) -> int:
    """Unless the model came with one, it opens on a graph that was not trained on."""
    state, graphs = st.session_state, model.graphs(data)
    split = split_for(data, model.card) if data.task else None
    first = model.first_graph(data)
    if first is None and split and len(split.test) and data.task:
        first = int(data.task.level.graphs_of(data.graph, split.test[:1]))
    if (asked := address_bar.take_one_of("graph", graphs)) is not None:
        state[key] = asked
    if state.get(key) not in graphs:
        state[key] = first if first in graphs else graphs[0]
    label = data.domain.graph_noun.capitalize()
    if split and data.task:
        start = data.graph.ptr[state[key] : state[key] + 1]
        role = role_of(int(data.task.level.examples_of(data.graph, start)), split)
        label += f" ({role} set)" * bool(role)
    if len(graphs) < len(data):
        graph = controls.select(label, {each: str(each) for each in graphs}, key, width=170)
    else:
        graph = st.number_input(
            label, 0, len(data) - 1, key=key, width=170, persist_state="session"
        )
    address_bar.note("graph", graph)
    return int(graph)
