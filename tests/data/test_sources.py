"""What `read` takes besides a plain file, and the choices that it takes with it."""

import io
import re
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

import gatviz
from gatviz.cli.main import main
from gatviz.data.read import read_upload
from gatviz.data.readers.upload import Upload
from gatviz.data.splits import get_split

INPUTS = Path(__file__).parents[1] / "inputs"
SMILES = ["CCO", "Oc1ccccc1", "CCN"]


def smiles_of(data):
    return [Chem.MolToSmiles(molecule) for molecule in data.molecules]


def edges_of(data):
    names = data.node_names
    return {
        frozenset((names[a], names[b])) for a, b in data.graph.edge_index.t().tolist() if a != b
    }


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return Upload("data.zip", out.getvalue())


@pytest.mark.parametrize("container", [list, tuple, iter, np.array, pd.Series])
def test_a_list_of_smiles(container):
    assert smiles_of(gatviz.read(container(SMILES))) == SMILES


def test_rdkit_molecules_keep_their_places_names_and_fields_and_are_not_changed():
    molecules = [Chem.AddHs(Chem.MolFromSmiles("CCO")), None, Chem.MolFromSmiles("CCN")]
    molecules[0].SetProp("_Name", "ethanol")
    molecules[2].SetDoubleProp("logS", 1.5)
    data = gatviz.read(molecules)
    assert (smiles_of(data), data.graph_names[0]) == (["CCO", "CCN"], "ethanol")
    assert [(each.place, each.position) for each in data.skipped] == [("item 1", 1)]
    assert (list(data.columns["logS"]), molecules[0].GetNumAtoms()) == (["", "1.5"], 9)
    assert smiles_of(gatviz.read(molecules[2])) == ["CCN"]


@pytest.mark.parametrize("cell", [str, Chem.MolFromSmiles])
def test_a_frame_of_molecules(cell):
    frame = pd.DataFrame(
        {"Structure": map(cell, SMILES), "logS": np.float32([0.1, np.nan, 2.5])},
        index=pd.Index(["a1", "b2", "c3"], name="name"),
    )
    data = gatviz.read(frame)
    assert (smiles_of(data), list(data.graph_names)) == (SMILES, ["a1", "b2", "c3"])
    assert list(data.columns["logS"]) == ["0.1", "", "2.5"]
    assert data.roles == {"smiles": "Structure", "name": "name"}


@pytest.mark.parametrize("form", [nx.Graph, nx.to_pandas_edgelist, nx.to_pandas_adjacency])
def test_a_graph_from_networkx_or_pandas(form):
    graph = nx.karate_club_graph()
    assert edges_of(gatviz.read(form(graph))) == {frozenset(map(str, e)) for e in graph.edges}


def test_a_frame_of_nodes_is_joined_on_its_id():
    edges = pd.DataFrame({"source": [0, 1, 2], "target": [1, 2, 3]})
    nodes = pd.DataFrame({"rank": [0, 1, 2, 3], "id": [3.0, 2.0, 1.0, 0.0], "team": list("aabb")})
    data = gatviz.read(edges, nodes=nodes)
    teams = dict(zip(data.node_names, data.columns["team"], strict=True))
    assert teams == {"0": "b", "1": "b", "2": "a", "3": "a"}


@pytest.mark.parametrize("source", [None, 3, {"a": 1}, [(0, 1)], b"CCO", io.StringIO("CCO")])
def test_anything_else_is_refused(source):
    with pytest.raises(gatviz.GatvizError, match="source"):
        gatviz.read(source)


def test_a_zip_with_one_file_of_data_and_its_paperwork():
    files = {"d/README.txt": "Hello", "__MACOSX/d/._a.smi": "x", "d/a.smi": "CCO", "d/a.pdf": ""}
    data = read_upload(zipped(files))
    assert smiles_of(data) == ["CCO"]
    assert "'a.smi' was read, and not 'd/README.txt', 'd/a.pdf'" in data.notes[0]


@pytest.mark.parametrize(
    ("upload", "cause"),
    [
        (zipped({"a.smi": "C", "b.csv": "smiles\nN"}), "several files of data: 'b.csv', 'a.smi'"),
        (zipped({"a.docx": ""}), "no file that gatviz reads"),
        (Upload("data.zip", zipped({"a.smi": "C"}).content[:40]), "cut off"),
    ],
)
def test_a_zip_that_cannot_be_read(upload, cause):
    with pytest.raises(gatviz.GatvizError, match=cause):
        read_upload(upload)


def test_citations_find_their_content_beside_them_or_in_a_zip():
    paths = [INPUTS / "graphs" / name for name in ("papers.content", "papers.cites")]
    beside = gatviz.read(paths[1])
    together = read_upload(zipped({f"papers/{path.name}": path.read_bytes() for path in paths}))
    classes = [line.split()[-1] for line in paths[0].read_text().splitlines()]
    assert beside.columns == together.columns
    assert sorted(list(beside.columns.values())[-1]) == sorted(classes)


def assay(sets):
    rows = [("C" * (k + 1) + "O", k / 3, name) for k, name in enumerate(sets)]
    return pd.DataFrame(rows, columns=["smiles", "y", "set"])


def test_a_column_gives_the_split():
    data = gatviz.read(assay(["Train"] * 8 + ["valid", "test set", "TEST", ""]))
    model = gatviz.train(data, epochs=1)
    split = get_split(gatviz.with_target(data), model.card.split)
    assert [part.tolist() for part in split] == [list(range(8)), [8], [9, 10]]
    assert (data.roles["split"], model.card.split) == ("set", "file")


def test_a_missing_validation_set_never_comes_from_the_test_set():
    data = gatviz.with_target(gatviz.read(assay(["train"] * 20 + ["test"] * 3)))
    train, val, test = (part.tolist() for part in get_split(data, "file"))
    assert (test, sorted(train + val)) == ([20, 21, 22], list(range(20)))
    assert val


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": {"split": "y"}}, "cannot give the split"),
        ({"columns": {"smile": "y"}}, "Did you mean 'smiles'"),
        ({"columns": {"weight": "y"}}, "no use for the role 'weight'"),
        ({"sheet": "Data"}, "sheet"),
    ],
)
def test_a_choice_that_cannot_apply_is_refused(options, cause):
    with pytest.raises(gatviz.GatvizError, match=cause):
        gatviz.read(assay(["train", "test"]), **options)


def test_inspect_prints_the_roles_and_takes_others(capsys):
    path = str(INPUTS / "molecules/two_smiles_two_names.csv")
    main(["inspect", path])
    assert "smiles='SMILES'" in capsys.readouterr().out
    main(["inspect", path, "--column", "smiles=scaffold smiles"])
    assert "smiles='Scaffold SMILES'" in capsys.readouterr().out


def test_a_question_names_the_argument_in_python_and_the_flag_in_a_shell(tmp_path, capsys):
    path = tmp_path / "trios.csv"
    path.write_text("judge,seller,buyer\nAda,Bo,Cy\nBo,Cy,Ada\nCy,Ada,Bo\nAda,Cy,Bo\n")
    with pytest.raises(gatviz.GatvizError, match=re.escape('columns={"source": ..., "target"')):
        gatviz.read(path, header=True)
    assert main(["inspect", str(path)]) == 1
    assert "--header (It names the columns) or --no-header" in capsys.readouterr().err
    assert main(["inspect", str(path), "--header"]) == 1
    assert "--column source=NAME --column target=NAME" in capsys.readouterr().err
    chosen = gatviz.read(path, columns={"source": "seller", "target": "buyer"}, directed=True)
    assert chosen.graph.edge_index.shape[1] == 4 + 3
