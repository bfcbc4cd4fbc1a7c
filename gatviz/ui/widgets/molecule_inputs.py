"""Where the Molecules page gets its molecules: typed, pasted, uploaded, or a benchmark's."""

import streamlit as st

from gatviz.catalogue.datasets import DATASETS
from gatviz.core.errors import GatvizError
from gatviz.core.levels import GRAPH
from gatviz.data.dataset import Dataset
from gatviz.data.read import read_text
from gatviz.data.readers.upload import Upload
from gatviz.data.targets.choose import labelled_for
from gatviz.jobs.own_data import OwnData
from gatviz.ui.server import resources
from gatviz.ui.server.model_library import Entry
from gatviz.ui.widgets import address_bar, data_menu, file_upload
from gatviz.ui.widgets.file_preview import read_in_view
from gatviz.ui.widgets.progress import visitor_result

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
# A file, a run's file, or a benchmark's name. With none, the typed SMILES is shown.
SOURCE, OPEN = "molecules.source", "molecules.open"
MENU = "Many molecules"


def show_inputs(model: Entry) -> None:
    state = st.session_state
    state.setdefault("smiles", EXAMPLES["Aspirin"])
    if smiles := address_bar.take("smiles"):
        _follow_link(smiles)
    if name := address_bar.take_one_of(
        "data", [n for n, row in DATASETS.items() if row.task.level == GRAPH]
    ):
        use(name)
    state["example"] = next(
        (name for name, text in EXAMPLES.items() if text == state["smiles"]), None
    )
    st.selectbox(
        "Example",
        EXAMPLES,
        None,
        key="example",
        on_change=_use_example,
        width=130,
        placeholder="Choose",
    )
    st.text_input(
        "SMILES",
        key="smiles",
        on_change=lambda: state.pop(SOURCE, None),
        persist_state="session",
        placeholder="Type a molecule, such as CCO",
        help="A molecule written as text. Hydrogens are removed; every other atom is a node.",
    )
    with st.popover("Upload", key=MENU, on_change="rerun"):
        file_upload.file_field(
            "A file of molecules", "file", lambda: use(state["file"]), help=file_upload.FORMATS
        )
        with st.form("paste", border=False):
            st.text_area(
                "Or paste a list", key="pasted", placeholder="CCO ethanol\nc1ccccc1O phenol"
            )
            st.form_submit_button("Use this list", on_click=_use_pasted)
        if row := DATASETS.get(model.subject):
            st.button(f"Or browse {row.title}", on_click=use, args=[model.subject], type="tertiary")


def use(source: Upload | OwnData | str | None) -> None:
    smiles = "" if source else EXAMPLES["Aspirin"]
    st.session_state.update({SOURCE: source, OPEN: None, MENU: False, "smiles": smiles})


def molecules(model: Entry) -> Dataset:
    """With the labels that the model predicts, if the file has them."""
    source, smiles = st.session_state.get(SOURCE), st.session_state["smiles"]
    if isinstance(source, str):
        address_bar.note("data", source)
        return data_menu.dataset_with_progress(source)
    if source is None and not smiles.strip():
        st.info("Type a SMILES, choose an example, or upload a file.")
        st.stop()
    if source is None:
        address_bar.note("smiles", smiles)
        data = visitor_result("typed", smiles, lambda _: read_text(smiles))
    else:
        address_bar.keep_private()
        data = resources.dataset(source) if isinstance(source, OwnData) else _read(source)
    if not data.molecules:
        raise GatvizError(
            f"{data.name} holds a graph, and not molecules. On the Train page, choose Your own "
            "file."
        )
    how = (data, model.config.task)
    return visitor_result("molecules.labelled", how, lambda _: labelled_for(*how))


def _read(file: Upload) -> Dataset:
    data = read_in_view(file, folded=st.session_state.get(OPEN) is not None)
    if data is None:
        st.stop()
    return data


def _follow_link(smiles: str) -> None:
    try:
        read_text(smiles)
    except GatvizError:
        address_bar.stale("SMILES", smiles)
    else:
        st.session_state.update({"smiles": smiles, SOURCE: None})


def _use_example() -> None:
    if name := st.session_state["example"]:
        st.session_state.update({"smiles": EXAMPLES[name], SOURCE: None})


def _use_pasted() -> None:
    if text := st.session_state["pasted"].strip():
        use(Upload("pasted.smi", text.encode(errors="replace")))
