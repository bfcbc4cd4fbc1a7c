"""The Molecules page: attention on a molecule that the visitor types, picks or uploads."""

import hashlib

import streamlit as st
from rdkit import Chem

from gatviz.analysis.overview import sharpest_node
from gatviz.attention.capture import record
from gatviz.data import atom_features
from gatviz.data.dataset import Dataset
from gatviz.data.read import READERS, read_bytes, read_text
from gatviz.errors import GatvizError
from gatviz.ui import controls, library, resources
from gatviz.ui.picture import explorable
from gatviz.ui.scores import show_scores
from gatviz.ui.text import plain

EXAMPLES = {
    "Aspirin": "CC(=O)Oc1ccccc1C(=O)O",
    "Caffeine": "Cn1cnc2c1c(=O)n(C)c(=O)n2C",
    "Paracetamol": "CC(=O)Nc1ccc(O)cc1",
    "Ibuprofen": "CC(C)Cc1ccc(C(C)C(=O)O)cc1",
    "Glucose": "OC[C@H]1OC(O)[C@H](O)[C@@H](O)[C@@H]1O",
    "Nicotine": "CN1CCC[C@H]1c1cccnc1",
    "Diazepam": "CN1C(=O)CN=C(c2ccccc2)c2cc(Cl)ccc21",
    "DDT": "Clc1ccc(C(c2ccc(Cl)cc2)C(Cl)(Cl)Cl)cc1",
    "Testosterone": "C[C@]12CC[C@H]3[C@@H](CCC4=CC(=O)CC[C@]34C)[C@@H]1CC[C@@H]2O",
}
# A longer menu is slow to open, so larger files are stepped through by number.
MAX_MENU = 500


def show() -> None:
    entries = library.entries(controls.store())
    models = [entry for entry in entries if entry.config.schema.name == atom_features.NAME]
    with controls.row():
        _inputs()
        choice = controls.pick_model("molecules", models)
    # Reserved, because the picture is rebuilt whenever something appears above it.
    with st.container():
        data = _molecules()
        graph = _pick_molecule(data)
        _report(data)
        show_scores(choice)
    smiles = Chem.MolToSmiles(data.molecules[graph], canonical=False)
    explorable(
        choice,
        data,
        graph,
        hashlib.sha256(smiles.encode()).hexdigest(),
        lambda: sharpest_node(record(resources.model(choice.model), data, graph=graph)),
    )


def _inputs() -> None:
    state = st.session_state
    state.setdefault("smiles", EXAMPLES["Aspirin"])
    typed = next((name for name, smiles in EXAMPLES.items() if smiles == state["smiles"]), None)
    state["example"] = typed
    st.selectbox(
        "Example",
        EXAMPLES,
        None,
        key="example",
        on_change=_use_example,
        width=140,
        placeholder="Choose",
    )
    st.text_input(
        "SMILES",
        key="smiles",
        on_change=lambda: state.pop("upload", None),
        persist_state="session",
        placeholder="Type a molecule, such as CCO",
        help="A molecule written as text. Hydrogens are removed; every other atom is a node.",
    )
    with st.popover("Upload"):
        st.file_uploader("A file of molecules", list(READERS), key="file", on_change=_use_file)


def _use_example() -> None:
    if name := st.session_state["example"]:
        st.session_state["smiles"] = EXAMPLES[name]
        st.session_state.pop("upload", None)


def _use_file() -> None:
    """The result lives in this visitor's own state, and never in a shared cache."""
    state, file = st.session_state, st.session_state["file"]
    for key in ("upload", "molecule", "molecule.number"):
        state.pop(key, None)
    state["smiles"] = "" if file else EXAMPLES["Aspirin"]
    if file:
        try:
            state["upload"] = read_bytes(file.getvalue(), file.name)
        except GatvizError as error:
            state["upload"] = error


def _molecules() -> Dataset:
    upload: Dataset | GatvizError | None = st.session_state.get("upload")
    if isinstance(upload, GatvizError):
        raise upload
    if upload is None and not st.session_state["smiles"].strip():
        st.info("Type a SMILES, choose an example, or upload a file.")
        st.stop()
    return upload or read_text(st.session_state["smiles"])


def _pick_molecule(data: Dataset) -> int:
    if "upload" not in st.session_state:
        return 0
    label = f"Molecule from {plain(data.name)} ({len(data):,} read)"
    if len(data) > MAX_MENU:
        return int(st.number_input(label, 0, len(data) - 1, key="molecule.number", width=420))
    names = (
        name or Chem.MolToSmiles(mol)
        for name, mol in zip(data.graph_names, data.molecules, strict=True)
    )
    titles = {index: f"{index}: {name[:80]}" for index, name in enumerate(names)}
    return int(controls.select(label, titles, "molecule", width=420))


def _report(data: Dataset) -> None:
    if data.skipped:
        with st.expander(
            f"{len(data.skipped):,} record(s) could not be read", len(data.skipped) <= 3
        ):
            st.text("\n".join(f"{place.capitalize()}: {cause}." for place, cause in data.skipped))
    if data.notes:
        st.text("\n".join(data.notes))
