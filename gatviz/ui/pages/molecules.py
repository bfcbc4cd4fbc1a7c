"""The Molecules page: attention on one molecule, or predictions for many."""

from functools import partial
from pathlib import PurePath
from typing import Any

import streamlit as st

from gatviz.analysis.predictions import predict
from gatviz.analysis.statistics.sharpest import sharpest_node
from gatviz.catalogue.datasets import DATASETS, dataset_title
from gatviz.data.dataset import Dataset
from gatviz.data.readers.upload import Upload
from gatviz.render.spreadsheet import table_bytes
from gatviz.ui.server import model_library
from gatviz.ui.server.model_library import Entry, visitor_store
from gatviz.ui.widgets import (
    address_bar,
    controls,
    data_menu,
    file_upload,
    model_menu,
    own_training_data,
)
from gatviz.ui.widgets.data_menu import OWN
from gatviz.ui.widgets.model_menu import Choice
from gatviz.ui.widgets.molecule_inputs import OPEN, SOURCE, molecules, show_inputs
from gatviz.ui.widgets.molecule_table import show_table
from gatviz.ui.widgets.node_finder import show_finders
from gatviz.ui.widgets.open_views import open_view
from gatviz.ui.widgets.picture import Subject, explorable
from gatviz.ui.widgets.plain_text import plain
from gatviz.ui.widgets.progress import visitor_result
from gatviz.ui.widgets.score_line import show_scores


def show() -> None:
    state = st.session_state
    models = [entry for entry in model_library.entries(visitor_store()) if entry.on_molecules]
    with controls.row():
        titles = {entry.subject: _property(entry) for entry in models}
        subject = controls.select("Property", titles, "molecules.dataset", "property", width=210)
        choice = model_menu.pick_models(
            "molecules", model_library.models_for(subject, models), width=135
        )
        model = next(entry for entry in models if entry == choice.model)
        show_inputs(model)
    state["last.seen"] = subject, choice.model
    # Reserved, because the picture is rebuilt whenever something appears above it.
    with st.container():
        data = molecules(model)
        file_upload.show_remarks(data)
        if (asked := address_bar.take_one_of("graph", range(len(data)))) is not None:
            state[OPEN] = asked
        graph = state.get(OPEN) if len(data) > 1 else 0
        address_bar.note("graph", graph if len(data) > 1 else None)
        with controls.row("center"):
            if len(data) > 1 and graph is not None:
                st.button("← All molecules", on_click=state.pop, args=[OPEN], size="small")
                st.markdown(
                    f"**{graph}: {plain(data.graph_names[graph][:40])}**".replace(": **", "**"),
                    width="content",
                )
            show_scores(choice, data)
            show_finders(choice, data, partial(_open_atom, choice, data))
    if graph is None:
        _show_many(model, data)
        return

    def first_atom() -> int:
        return sharpest_node(model.adapter(data).run(graph))

    explorable(
        Subject(choice, data, graph, _place(data, graph), first_atom, address_bar.shareable())
    )


def _property(entry: Entry) -> str:
    task, row = entry.config.task, DATASETS.get(entry.subject)
    return f"{task.outputs[-1]} ({row.title})" if row else f"{task.target} ({entry.card.dataset})"


def _place(data: Dataset, graph: int) -> str:
    return f"{data.source.fingerprint or data.name}/{graph}"


def _open_atom(choice: Choice, data: Dataset, graph: int, atom: int, **view: Any) -> None:
    st.session_state[OPEN] = graph
    open_view(_place(data, graph), choice.model.key).move_to(atom, **view)


def _show_many(model: Entry, data: Dataset) -> None:
    state = st.session_state
    frame = visitor_result("predictions", (model, data), partial(predict, model.load(), data))
    with controls.row("center"):
        if not isinstance(state.get(SOURCE), Upload):
            st.markdown(f"**{plain(dataset_title(data.name))}**: {len(data):,} molecules")
        elif st.button("Train on these", size="small"):
            state.update({own_training_data.FILE: state[SOURCE], own_training_data.NODES: None})
            data_menu.go_to_train(OWN)
        for label, ending in (("Download the predictions", ".csv"), ("For Excel", ".xlsx")):
            st.download_button(
                label,
                partial(table_bytes, frame, ending),
                f"{PurePath(data.name).stem}-predictions{ending}",
                on_click="ignore",
                size="small",
            )
    skipped = [record.position for record in data.skipped if record.position is not None]
    scored = frame.drop(index=skipped).reset_index(drop=True) if skipped else frame
    show_table(data, scored, lambda graph: state.update({OPEN: graph}))
