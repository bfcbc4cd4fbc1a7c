"""Files as people really save them."""

import gzip
import io
import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from rdkit import Chem
from rdkit.Chem import Crippen

import gatviz
from gatviz.cli.main import main
from gatviz.data.read import read_upload
from gatviz.data.readers.options import ReadOptions
from gatviz.data.readers.upload import Upload

INPUTS = Path(__file__).parents[1] / "inputs"
CASES = json.loads((INPUTS / "expected.json").read_text("utf-8"))
CAUSES = {
    "amber_atom_types.mol2": "not SYBYL",
    "no_structure_column.csv": "No SMILES or InChI column",
    "names_and_values.csv": "No SMILES or InChI column",
    "no_hydrogens_no_orders.pdb": "bond orders",
    "node_list_only.csv": "needs two columns",
    "cut_off.graphml": "incomplete or not well-formed",
}


def read(name, content, nodes=None, **options):
    content = content.encode() if isinstance(content, str) else content
    table = Upload("nodes.csv", nodes.encode()) if nodes else None
    return read_upload(Upload(name, content), table, ReadOptions(**options))


def workbook(*sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_inspect_gives_the_expected_result(case, packed, capsys, tmp_path):
    path = INPUTS / case["file"]
    if packed:
        content, path = gzip.compress(path.read_bytes()), tmp_path / f"{path.name.upper()}.gz"
        path.write_bytes(content)
    code, (out, err) = main(["inspect", str(path), "--json"]), capsys.readouterr()
    if "error" in case or (code and "or_error" in case):
        assert (code, out) == (1, "")
        assert CAUSES[Path(case["file"]).name] in err
        return
    found = json.loads(out)
    assert set(case.get("targets", ())) <= set(found["targets"])
    ignored = ("file", "why", "or_error", "targets")
    expected = {name: value for name, value in case.items() if name not in ignored}
    for ours, theirs in zip(found.get("molecules", ()), case.get("molecules", ()), strict=True):
        ours["canonical_smiles"] = Chem.CanonSmiles(ours["canonical_smiles"])
        theirs["canonical_smiles"] = Chem.CanonSmiles(theirs["canonical_smiles"])
        ours["name"] = theirs["name"] and ours["name"]
    assert {name: found[name] for name in expected} == expected


ROWS = [["Name", "SMILES", "logS"], ["éthanol", "CCO", 1.5], ["phenol", "Oc1ccccc1", -0.25]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Name,SMILES,logS\néthanol,CCO,1.5\nphenol,Oc1ccccc1,-0.25"),
        (
            "a.CSV",
            "sep=;\r\nNAME;smiles;logS\r\n;;\r\néthanol;CCO;1,5\r\nphenol;Oc1ccccc1;−0,25\r\n".encode(
                "utf-8-sig"
            ),
        ),
        (
            "a.txt",
            "Results\n\nName\tSMILES\tlogS\néthanol\t CCO \t1.5\nphenol\tOc1ccccc1\t-.25\n".encode(
                "utf-16"
            ),
        ),
        (
            "a.csv",
            ',Name,SMILES,logS,\r,"éthanol",CCO,"1,5",\r,phenol,Oc1ccccc1,"-2,5E-1",'.encode(
                "cp1252"
            ),
        ),
        ("a.xlsx", workbook([["Read me"]], [["Assay 3"], [], *ROWS])),
    ],
    ids=range(5),
)
def test_one_table_saved_in_many_ways(name, content):
    data = gatviz.with_target(read(name, content), "LOGS")
    assert [Chem.MolToSmiles(molecule) for molecule in data.molecules] == ["CCO", "Oc1ccccc1"]
    assert (data.graph_names, data.skipped) == (("éthanol", "phenol"), ())
    assert data.labels.flatten().tolist() == [1.5, -0.25]


@pytest.mark.parametrize(
    ("values", "cause"),
    [(["1.5", "2,5"], "mixes decimal"), (["1,234", "7"], "decimals or thousands")],
)
def test_ambiguous_numbers_are_refused(values, cause):
    data = read("a.tsv", "smiles\ty\n" + "".join(f"CCO\t{value}\n" for value in values))
    with pytest.raises(gatviz.GatvizError, match=cause):
        gatviz.with_target(data, "y")


def test_sd_fields_train_as_classes_with_missing_labels():
    records = [
        Chem.MolToMolBlock(Chem.MolFromSmiles("C" * k + end))
        + f"> <kind>\n{kind if k % 7 else ''}\n\n$$$$\n"
        for k in range(1, 30)
        for end, kind in (("O", "Alcohol"), ("N", "amine"))
    ]
    data = gatviz.with_target(read("a.sdf", "".join(records)), "kind")
    assert (data.task.outputs, len(data.labelled())) == (("Alcohol", "amine"), 50)
    assert "8 of 58 have no 'kind'" in data.notes[-1]
    assert gatviz.train(data).metrics["test"] >= 0.8


def test_one_molecule_trains_on_a_computed_target_that_it_is_not_shown():
    data = gatviz.with_target(gatviz.read("CC(=O)Oc1ccccc1C(=O)O"), "crippen")
    assert float(data.labels.sum()) == pytest.approx(Crippen.MolLogP(data.molecules[0]), abs=1e-4)
    assert "computed by RDKit" in data.notes[-1]
    model = gatviz.train(data, epochs=3)
    before = gatviz.record(model, data)
    data.graph.features[:, -5:] = 9
    np.testing.assert_array_equal(gatviz.record(model, data).outputs, before.outputs)
    assert gatviz.draw(before).scene["prediction_cards"][0]["who"] == "Computed"


EDGES = "from,to,weight\nAda,Bo,2.5\nBo,Cy,4\nCy,Ada,\nCy,Di,1\n"
NODES = "Age;Id;Team\n31;Ada;red\n45;Bo;Red\n;Cy;blue\n27;Di;blue\n50;Ed;\n"


def test_a_graph_with_a_node_table():
    data = gatviz.with_target(read("e.csv", EDGES, NODES, features=("age",), directed=True), "team")
    assert list(data.node_names) == ["Ada", "Bo", "Cy", "Di", "Ed"]
    assert data.labels.tolist() == [1, 1, 0, 0, -1]
    assert data.graph.features.shape == (5, 1)
    pairs = {(s, r) for s, r in data.graph.edge_index.t().tolist() if s != r}
    assert pairs == {(0, 1), (1, 2), (2, 0), (2, 3)}
    assert any("no edges" in note for note in data.notes)


@pytest.mark.parametrize("weights", [False, True])
def test_edge_weights_are_shown_and_used_only_if_chosen(weights):
    data = gatviz.with_target(read("e.csv", EDGES, NODES, weights=weights), "team")
    assert any("structure" in note for note in data.notes)
    model = gatviz.train(data, epochs=2)
    attention = gatviz.record(model, data)
    scene = gatviz.draw(attention, "bo").scene
    assert [row["name"] for row in scene["rows"]] == ["Ada", "Bo", "Cy"]
    assert scene["columns"][0]["values"] == [2.5, None, 4]
    assert "Ada" in set(attention.to_frame().sender_name)
    other = gatviz.record(model, read("e.csv", EDGES.replace("2.5", "90"), NODES, weights=weights))
    assert np.allclose(other.outputs, attention.outputs) != weights


def test_communities_stand_in_for_labels():
    cliques = [f"{side}{a},{side}{b}" for side in "xy" for a in range(6) for b in range(a)]
    data = gatviz.with_target(read("e.csv", "\n".join(["source,target", *cliques, "x0,y0"])))
    found = {
        (name[0], label) for name, label in zip(data.node_names, data.labels.tolist(), strict=True)
    }
    assert len(found) == len({label for _, label in found}) == 2
    assert "not ground truth" in data.notes[-1]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.smi", lambda: b" " * (10**8 + 1), "100 MB"),
        ("a.smi.gz", lambda: gzip.compress(b" " * 10**7) * 31, "300 MB"),
        ("a.csv", lambda: b"a,b\n" * 2_100_000, "2,000,000 rows"),
        ("a.xlsx", lambda: b"not a workbook", "not an Excel"),
        ("a.pt", lambda: b"\x80\x04", "cannot read"),
    ],
    ids=range(5),
)
def test_what_is_past_a_limit_is_refused(name, content, cause):
    with pytest.raises(gatviz.GatvizError, match=cause):
        read(name, content())


def test_the_offline_benchmark_marks_its_true_atoms():
    attention = gatviz.record(gatviz.load_model("nci_benzene-gatv2"), gatviz.read("CCc1ccccc1"))
    marked = [node["id"] for node in gatviz.draw(attention).scene["nodes"] if node.get("marked")]
    assert marked == [2, 3, 4, 5, 6, 7]
    assert set(
        gatviz.analysis.contributions(attention)[:-1].nlargest(6, "contribution").node
    ) == set(marked)


def test_spellings_of_a_node_are_one_node_or_are_pointed_out():
    data = read("e.csv", "source,target,w\nZoe\u0308,Ann,１．５\nZoë,ANN,2\n")
    assert list(data.node_names) == ["Zoë", "Ann", "ANN"]
    assert any("'Ann' and 'ANN'" in note for note in data.notes)
    assert set(data.source.edge_weights.nan_to_num().tolist()) == {0, 1.5, 2}


def test_spellings_of_a_class_are_one_class():
    data = read("m.csv", "smiles,kind\nC,low\nCC,Low.\nCCC,ｌｏｗ\nCO,high\nCN,low\nCF,high\n")
    labelled = gatviz.with_target(data, "kind")
    assert labelled.task.outputs == ("high", "low")
    assert labelled.labels.tolist() == [1, 1, 1, 0, 1, 0]
