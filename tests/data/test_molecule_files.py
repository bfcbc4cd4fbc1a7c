from pathlib import Path

import numpy as np
import pytest
from rdkit import Chem

import gatviz
from gatviz.data.read import read_text, read_upload
from gatviz.data.readers.upload import Upload

INPUTS = Path(__file__).parents[1] / "inputs"


def read_bytes(content, name):
    return read_upload(Upload(name, content))


def smiles_of(data):
    return [Chem.MolToSmiles(molecule) for molecule in data.molecules]


@pytest.mark.parametrize(
    "content",
    [
        "CCO éthanol\nCC#N acetonitrile".encode(),
        "SMILES Name\r\nCCO\téthanol\r\n\r\nCC#N\tacetonitrile\r\n".encode("utf-8-sig"),
        "smiles;name\rCCO;éthanol\r;\rCC#N;acetonitrile\r".encode("cp1252"),
        '# mine\n"CCO","éthanol"\n  CC#N\u200b , acetonitrile \n'.encode("utf-16"),
    ],
)
def test_the_same_list_saved_in_other_ways(content):
    data = read_bytes(content, "LIST.SMI")
    assert smiles_of(data) == ["CCO", "CC#N"]
    assert (data.graph_names, data.skipped) == (("éthanol", "acetonitrile"), ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("C1CC", "ring 1 is opened"),
        ("CC(C", "brackets"),
        ("CC(=O) OC", "space at position 7"),
        ("c1ccnc1", r"\[nH\]"),
        ("CN(C)(C)(C)C", r"atom 1 \(N\) has more bonds"),
        ("aspirin", "not SMILES"),
        ("[H][H]", "only hydrogen"),
        ("C–C", "the character '–'"),
        ("C" * 1001, "limit is 1,000"),
        ("C" * 10**6, "the limit"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_smiles_names_the_cause(text, cause):
    with pytest.raises(gatviz.GatvizError, match=cause):
        gatviz.read(text)


def test_each_skipped_record_has_its_place_and_cause():
    skipped = gatviz.read(INPUTS / "molecules/bad_middle_record.sdf").skipped
    assert [place for place, _ in skipped] == ["record 2", "record 4"]
    assert "valence" in skipped[0].cause
    assert "no atoms" in skipped[1].cause


def test_a_lost_fragment_is_reported():
    assert "fragment" in gatviz.read("[H+].[Cl-]").notes[0]


def test_typed_text_never_opens_a_file():
    with pytest.raises(gatviz.GatvizError, match="SMILES"):
        read_text(str(INPUTS / "molecules/cxsmiles.smi"))


@pytest.mark.parametrize(
    ("name", "cause"), [("gone.sdf", "No such file"), ("a/b.xyz", "No such file")]
)
def test_a_missing_file_is_not_taken_for_smiles(name, cause):
    with pytest.raises(gatviz.GatvizError, match=cause):
        gatviz.read(name)


def test_too_many_records_are_refused_before_any_is_parsed(monkeypatch):
    monkeypatch.setattr("gatviz.data.molecules.from_records.tidy", None)
    with pytest.raises(gatviz.GatvizError, match="100,000 records"):
        read_bytes(b"C\n" * 100_001, "many.smi")


@pytest.mark.parametrize(
    "smiles", ["[Mn+7]", "[NH3]->[Pt@SP1](<-[NH3])([Cl])[Cl]", "[Na+].[Cl-]", "C"]
)
def test_odd_chemistry_gets_a_prediction(smiles):
    attention = gatviz.record(gatviz.load_model("esol-gatv2"), gatviz.read(smiles))
    assert np.isfinite(attention.prediction).all()
    assert len(gatviz.draw(attention).scene["nodes"]) == attention.num_nodes


def test_a_prediction_does_not_depend_on_how_a_molecule_is_written():
    model = gatviz.load_model("esol-gatv2")
    data = gatviz.read("Oc1ccccc1C\nC1=CC=C(C)C(O[H])=C1")
    first, second = (gatviz.record(model, data, graph=k).prediction for k in range(2))
    np.testing.assert_allclose(first, second, atol=1e-5)
