import json
import subprocess
import sys
from dataclasses import fields, is_dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import save_file

import gatviz
from gatviz import analysis
from gatviz.attention.adapters.record_adapter import RecordAdapter
from gatviz.attention.record import Attention
from gatviz.attention.record_file import record_from_bytes
from gatviz.attention.saving import excerpt, molecule_text
from gatviz.attention.saving.fields import DOMAINS
from gatviz.attention.saving.packing import Packer
from gatviz.core.tensor_file import checksum
from gatviz.data.domain import Domain
from gatviz.explorer.explorer import Explorer
from tests.records.examples import own_model, typed_and_pooled

Chem = pytest.importorskip("rdkit.Chem")
rdDepictor = pytest.importorskip("rdkit.Chem.rdDepictor")
STORED = Path(__file__).parents[1] / "stored" / "record1.gatviz"
SMILES = ["C/C=C/C(=O)[O-].[Na+]", "C[C@H](N)c1cc[nH]c1", "CC=CCl", "[13CH3][CH]O"]


@cache
def molecules():
    smiles = [*SMILES, *("C" * k + end for k in range(1, 11) for end in "ONF")]
    names = [f"Compound {k}" for k in range(len(smiles))]
    table = pd.DataFrame({"smiles": smiles, "name": names, "y": np.linspace(0, 1, len(smiles))})
    data = gatviz.with_target(gatviz.read(table), "y")
    return gatviz.train(data, epochs=1), data


def karate(**options):
    return gatviz.record(gatviz.load_model("karate-gat"), gatviz.load_dataset("karate"), **options)


RECORDS = {
    "whole": karate,
    "changed, at some nodes": lambda: karate(nodes=[0, 5], changes=["edge.0.1", "head.0.1"]),
    "own model": own_model,
    "typed and pooled": typed_and_pooled,
    "molecule": lambda: gatviz.record(*molecules(), graph=1),
    "survey of molecules": lambda: gatviz.survey(*molecules()),
}


def reloaded(record, folder):
    return gatviz.load_record(record.save(folder / "run.gatviz"))


def assert_same(ours, theirs, place="record"):
    """Walks every field, so one that is added later is compared too."""
    if is_dataclass(ours):
        assert type(ours) is type(theirs), place
        for field in fields(ours):
            pair = (getattr(each, field.name) for each in (ours, theirs))
            assert_same(*pair, f"{place}.{field.name}")
    elif isinstance(ours, np.ndarray | torch.Tensor):
        assert ours.dtype == theirs.dtype, place
        np.testing.assert_array_equal(ours, theirs, place)
    elif isinstance(ours, Chem.Mol):
        assert Chem.MolToSmiles(ours, canonical=False) == Chem.MolToSmiles(theirs, canonical=False)
    elif isinstance(ours, dict):
        assert_same(list(ours.items()), list(theirs.items()), place)
    elif isinstance(ours, list | tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair, place)
    else:
        np.testing.assert_equal(ours, theirs, place)


@pytest.mark.parametrize("name", RECORDS)
def test_a_record_comes_back_whole(name, tmp_path):
    record = RECORDS[name]().without_model()
    loaded = reloaded(record, tmp_path)
    assert_same(record, replace(loaded, data=record.data))
    assert_same(excerpt.excerpt(record).data, loaded.data)
    assert_same(loaded, reloaded(loaded, tmp_path))
    pd.testing.assert_frame_equal(loaded.to_frame(), record.to_frame())
    for table in (analysis.heads, analysis.class_matrix, analysis.verdict):
        pd.testing.assert_frame_equal(table(loaded), table(record))
    if record.graph is not None:
        assert gatviz.draw(loaded).scene == gatviz.draw(record).scene
        assert gatviz.draw(loaded, other=record).scene == gatviz.draw(record, other=record).scene


def test_every_kind_of_domain_can_be_saved():
    molecules()
    assert {kind.__name__ for kind in (Domain, *Domain.__subclasses__())} == set(DOMAINS)


@pytest.mark.parametrize("smiles", [*SMILES, "N#CC(OC1OC(CO)C(O)C(O)C1O)c1ccccc1"])
def test_a_molecule_keeps_its_order_charges_and_stereochemistry(smiles):
    molecule = Chem.MolFromSmiles(smiles)
    again = molecule_text.from_text(molecule_text.as_text(molecule))
    assert_same(molecule, again)
    for each in (molecule, again):
        rdDepictor.Compute2DCoords(each)
    assert_same(*(each.GetConformer().GetPositions() for each in (molecule, again)))


def test_one_molecule_keeps_its_role_and_none_of_the_others(tmp_path):
    loaded = reloaded(RECORDS["molecule"](), tmp_path)
    assert [name for name in loaded.data.graph_names if name] == ["Compound 1"]
    assert loaded.data.labelled().tolist() == [1]
    assert sum(molecule is not None for molecule in loaded.data.molecules) == 1
    assert not any(loaded.data.columns.values())
    assert len(loaded.data.graph.edges) == len(loaded.whole_graph.edges)
    assert sum(part.tolist() == [1] for part in loaded.data.splits[loaded.card.split]) == 1


def test_a_saved_survey_is_compared_and_explored_where_it_reaches(tmp_path):
    survey = RECORDS["survey of molecules"]()
    loaded = reloaded(survey, tmp_path)
    pd.testing.assert_frame_equal(
        analysis.find(loaded, twin=survey), analysis.find(survey, twin=survey)
    )
    adapter, graph = RecordAdapter(loaded), int(survey.graphs[-1])
    alone = gatviz.record(*molecules(), graph=graph)
    pd.testing.assert_frame_equal(adapter.run(graph).to_frame(), alone.to_frame(), atol=1e-5)
    np.testing.assert_allclose(adapter.run(graph).outputs, alone.outputs, atol=1e-5)
    assert "needs to run the model" in Explorer(adapter).reply({"change": "node.0"})["problem"]
    with pytest.raises(gatviz.GatvizError, match="not in this record"):
        adapter.run(int(np.setdiff1d(range(9), survey.graphs)[0]))


def test_large_features_stay_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(excerpt, "MAX_FEATURE_ENTRIES", 10)
    loaded = reloaded(own_model(), tmp_path)
    assert loaded.data.graph.features.shape == (34, 0)
    assert gatviz.draw(loaded, 0, other=own_model()).scene


def test_the_first_format_keeps_opening():
    loaded = gatviz.load_record(STORED)
    assert Chem.MolToSmiles(loaded.data.molecules[loaded.graph]) == "C[C@H](N)c1cc[nH]c1"
    sums = loaded.to_frame().groupby(["layer", "head", "receiver"]).weight.sum()
    np.testing.assert_allclose(sums, 1, rtol=1e-5)
    assert "Compound 1" in loaded.data.graph_names
    assert gatviz.draw(loaded).scene


def rewritten(folder, path, value):
    """The stored file with one part replaced, and a checksum that matches."""
    with safe_open(STORED, "pt") as file:
        stated = json.loads(file.metadata()["gatviz record"])
        packer = Packer(1)
        packer.tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    *parents, last = (int(key) if key.isdecimal() else key for key in path.split("."))
    part = stated
    for key in parents:
        part = part[key]
    packed = vars(packer.array(value)) if isinstance(value, np.ndarray) else value
    part[last] = json.loads(json.dumps(packed))
    stated["checksum"] = checksum(stated, packer.tensors)
    save_file(packer.tensors, folder / "edited", {"gatviz record": json.dumps(stated)})
    return (folder / "edited").read_bytes()


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("format", 2, "newer gatviz"),
        ("record.colour", 1, "newer gatviz"),
        ("record.graph", 99, "graph is not there"),
        ("record.graph", 2, "lacks a graph"),
        ("record.nodes", np.arange(8)[::-1], "out of order"),
        ("record.nodes", np.arange(8.0), "type float64"),
        ("record.nodes.shape", [10**10], "limit of 300 MB"),
        ("record.nodes.shape", [10**10, 0], "limit of 300 MB"),
        ("record.nodes.shape", [3], "size that it states"),
        ("record.nodes.dtype", "object", "dtype"),
        ("record.layers.0.senders", np.full(24, 8), "senders go outside"),
        ("record.layers.0.receivers", np.arange(24) % 8, "out of order"),
        ("record.layers.0.weights", np.ones((24, 9)), "weights cannot have the shape"),
        ("record.changes", [{"kind": "node", "numbers": [50]}], "no node 50"),
        ("record.data.labels", np.zeros((2, 1)), "labels cannot have the shape"),
        ("record.data.domain.kind", "Path", "kind"),
        ("record.data.graph.ptr", np.array([0, 5]), "do not run from 0"),
    ],
)
def test_a_file_whose_parts_do_not_fit_is_refused(path, value, cause, tmp_path):
    with pytest.raises(gatviz.GatvizError, match=f"^mine.gatviz .*{cause}"):
        record_from_bytes(rewritten(tmp_path, path, value), "mine.gatviz")


def test_other_files_are_told_apart(tmp_path):
    content = STORED.read_bytes()
    torch.save({}, tmp_path / "pickle")
    gatviz.load_model("karate-gat").save(tmp_path / "model.safetensors")
    for given, cause in (
        (content[:-1] + bytes([content[-1] ^ 1]), "checksum"),
        (content[:-20], "cut off"),
        ((tmp_path / "pickle").read_bytes(), "never pickles"),
        ((tmp_path / "model.safetensors").read_bytes(), "is a model, not a record"),
    ):
        with pytest.raises(gatviz.GatvizError, match=cause):
            record_from_bytes(given, "mine")
    with pytest.raises(gatviz.GatvizError, match="is a record, not a model"):
        gatviz.load_model(STORED)


def test_saving_needs_none_of_the_apps_libraries(tmp_path):
    script = (
        "import sys\n"
        "sys.modules.update(dict.fromkeys(['rdkit', 'networkx', 'streamlit', 'plotly']))\n"
        "import gatviz; gatviz.from_weights([[0, 1], [0, 1]], [1.0, 1.0]).save(sys.argv[1])"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "run"], check=True)
    assert type(gatviz.load_record(tmp_path / "run")) is Attention
