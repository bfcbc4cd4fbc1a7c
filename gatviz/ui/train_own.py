"""The Train page's controls for a visitor's own file."""

from dataclasses import replace

import streamlit as st

from gatviz.data.dataset import Dataset
from gatviz.data.readers.upload import Upload
from gatviz.data.reading import ReadOptions
from gatviz.data.summary import headline
from gatviz.data.targets import computed_targets, label_columns, with_target
from gatviz.jobs.own_data import Reading
from gatviz.ui import controls, own_files
from gatviz.ui.text import plain

FILE, NODES = "train.file", "train.nodes"


def files() -> list[Upload]:
    return [file for key in (FILE, NODES) if (file := st.session_state.get(key))]


def pick_data() -> tuple[Dataset, Reading] | None:
    """The labelled data, and how it was read; None until there is a file."""
    state, (left, right) = st.session_state, st.columns(2)
    with left:
        label = "Molecules, or a graph's edges"
        own_files.file_field(label, FILE, lambda: state.pop(NODES, None), help=own_files.FORMATS)
    if not state.get(FILE):
        st.caption(
            "Upload molecules (SMILES, CSV, Excel, SDF, MOL2, PDB, InChI) or a graph (an "
            "edge list, GraphML, GML, GEXF, JSON). Only you see the file, and its models."
        )
        return None
    data = own_files.read("train.main", state[FILE])
    if not data.molecules:
        with right:
            meaning = "A row for each node, with its name, and any labels and features."
            own_files.file_field("A node table (optional)", NODES, help=meaning)
    if state.get(NODES):
        data = own_files.read("train.joined", state[FILE], state[NODES])
    with controls.row():
        reading = _reading(data)
    if not data.molecules:
        options = ReadOptions(
            directed=reading.directed, features=reading.features, weights=reading.weights
        )
        data = own_files.read("train.built", state[FILE], state.get(NODES), options)
    how = (data, reading.target, reading.kind)
    labelled = own_files.remembered("train.labelled", how, lambda _: with_target(*how))
    st.caption(f"**{plain(data.name)}**: {headline(data)}.")
    own_files.show_remarks(data)
    st.text("\n".join(labelled.notes[len(data.notes) :]))
    return labelled, replace(reading, fingerprint=data.fingerprint)


def _reading(data: Dataset) -> Reading:
    key, columns = f"train.own.{data.fingerprint}", label_columns(data)
    targets = {name: name for name in columns} | computed_targets(data)
    meaning = "What the model learns to predict. Rows without it are neither trained nor scored on."
    target = controls.select("Target", targets, f"{key}.target", width=260, help=meaning)
    reading = Reading(tuple(file.name for file in files()), "", target)
    if target in columns:
        kinds = {"": "Auto", "regression": "A quantity", "classes": "Classes"}
        meaning = "Auto takes words, and a few different whole numbers, for classes."
        kind = controls.segments("Learn it as", kinds, f"{key}.kind", help=meaning)
        reading = replace(reading, kind=kind or None)
    if data.molecules:
        return reading
    features = st.multiselect(
        "Features",
        [name for name in data.columns if name != target],
        key=f"{key}.features.{target}",
        placeholder="From the graph's structure",
        persist_state="session",
    )
    directed = st.toggle("Directed", data.directed, key=f"{key}.directed", persist_state="session")
    weights = data.edge_weights is not None and st.toggle(
        "Edge weights as a feature", key=f"{key}.weights", persist_state="session"
    )
    return replace(reading, directed=directed, features=tuple(features), weights=weights)
