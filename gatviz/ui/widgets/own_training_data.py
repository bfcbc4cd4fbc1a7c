"""The Train page's controls for a visitor's own file."""

from dataclasses import replace

import streamlit as st

from gatviz.data.dataset import Dataset
from gatviz.data.readers.options import ReadOptions
from gatviz.data.readers.upload import Upload
from gatviz.data.targets.choose import computed_targets, default_target, label_columns, with_target
from gatviz.jobs.own_data import Reading
from gatviz.ui.widgets import controls, file_upload, model_files, record_upload
from gatviz.ui.widgets.file_preview import choices_for, read_in_view
from gatviz.ui.widgets.progress import visitor_result

FILE, NODES = "train.file", "train.nodes"


def files() -> list[Upload]:
    return [file for key in (FILE, NODES) if (file := st.session_state.get(key))]


def pick_data() -> tuple[Dataset, Reading] | None:
    """The labelled data, and how it was read; None until there is a file and a target."""
    st.session_state.pop(model_files.LOADED, None)
    data = _pick_files()
    if data is None:
        return None
    file, nodes = st.session_state[FILE], st.session_state.get(NODES)
    key, options = f"train.own.{data.source.fingerprint}", choices_for(file).options
    with controls.row():
        targets, kind = _pick_targets(data, key)
        if data.domain.takes_node_table:
            options = _pick_features(data, targets, options, key)
    if options != choices_for(file).options:
        data = file_upload.read("train.built", file, nodes, options)
    st.session_state[model_files.LOADED] = model_files.Loaded(files(), options, data)
    file_upload.show_remarks(data)
    if not targets:
        st.info("Choose what the model should learn, under Target.")
        return None
    how = (data, targets, kind)
    labelled = visitor_result("train.labelled", how, lambda _: with_target(*how))
    st.text("\n".join(labelled.notes[len(data.notes) :]))
    names = tuple(file.name for file in files())
    return labelled, Reading(names, data.source.fingerprint, targets, kind, options)


def _pick_files() -> Dataset | None:
    state, (left, right) = st.session_state, st.columns(2)
    with left:
        label = "Molecules, or a graph's edges"
        file_upload.file_field(
            label, FILE, lambda: state.pop(NODES, None), help=file_upload.FORMATS
        )
    if (file := state.get(FILE)) and record_upload.is_record(file.name):
        del state[FILE]
        record_upload.open_record(file.name, file.content)
    if not state.get(FILE):
        st.caption(
            "Upload molecules (SMILES, CSV, Excel, SDF, MOL2, PDB, InChI) or a graph (an edge "
            "list, a matrix, GraphML, GML, GEXF, JSON, SIF, Pajek). Only you see the file, and "
            "its models."
        )
        return None
    data = None if state.get(NODES) else read_in_view(state[FILE])
    if state.get(NODES) or (data and data.domain.takes_node_table):
        with right:
            meaning = "A row for each node, with its name, and any labels and features."
            forget = choices_for(state[FILE]).forget_nodes
            file_upload.file_field("A node table (optional)", NODES, forget, help=meaning)
    # The field comes first, so that a node table that cannot be read can be taken away.
    return read_in_view(state[FILE], state[NODES]) if state.get(NODES) else data


def _pick_targets(data: Dataset, key: str) -> tuple[tuple[str, ...], str | None]:
    def survey(_: object) -> tuple[list[str], str | None]:
        return label_columns(data), default_target(data)

    columns, default = visitor_result("train.targets", data, survey)
    titles = {name: name for name in columns} | computed_targets(data)
    st.session_state.setdefault(f"{key}.targets", [default] if default else [])
    targets = st.multiselect(
        "Target",
        list(titles),
        format_func=titles.__getitem__,
        key=f"{key}.targets",
        placeholder="Choose one or more",
        help="What the model learns to predict. Several columns train together, and a gap in one "
        "leaves a row in the others.",
        width=360,
        persist_state="session",
    )
    if not targets or not set(targets) <= set(columns):
        return tuple(targets), None
    kinds = {"": "Auto", "linear": "A quantity", "log": "Its logarithm", "classes": "Classes"}
    meaning = (
        "Auto takes words, and a few different whole numbers, for classes. It learns a "
        "concentration that spans orders of magnitude by its logarithm."
    )
    kind = controls.segments("Learn it as", kinds, f"{key}.kind", help=meaning)
    return tuple(targets), kind or None


def _pick_features(
    data: Dataset, targets: tuple[str, ...], options: ReadOptions, key: str
) -> ReadOptions:
    features = st.multiselect(
        "Features",
        [name for name in data.columns if name not in (*targets, data.source.split_column)],
        key=f"{key}.features.{targets}",
        placeholder="The file's words"
        if data.source.feature_columns
        else "From the graph's structure",
        persist_state="session",
    )
    directed = st.toggle(
        "Directed", data.source.directed, key=f"{key}.directed", persist_state="session"
    )
    weights = data.source.edge_weights is not None and st.toggle(
        "Edge weights as a feature", key=f"{key}.weights", persist_state="session"
    )
    changed = None if directed == data.source.directed else directed
    return replace(options, directed=changed, features=tuple(features), weights=weights)
