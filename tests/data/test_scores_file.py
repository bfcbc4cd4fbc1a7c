"""The scores that a user takes away."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import gatviz
from gatviz.cli.main import main

TEXT = (
    "name,smiles,@note,lot,mass\n"
    "first bad,C1,kept,001,1\n"
    "=1+1,CCO,-3,007,46.07\n"
    "<b>é</b>,C[Se]C,+cmd,1E5,\n"
    "no structure,,,3,2\n"
    f"long,{'C' * 200},,4,2807\n"
    "last bad,N(C)(C)(C)(C)C,,5,3\n"
)
NAMES = ["first bad", "=1+1", "<b>é</b>", "no structure", "long", "last bad"]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "in.csv").write_text(TEXT, "utf-8")
    return tmp_path / "in.csv"


def test_each_input_row_has_its_score_or_its_cause(path):
    model, data = gatviz.load_model("esol-gatv2"), gatviz.read(path)
    table = gatviz.predict(model, data)
    alone = [gatviz.record(model, data, graph=k).prediction[0, 0] for k in range(3)]
    assert table.name.tolist() == NAMES
    gap = np.nan
    np.testing.assert_allclose(table.iloc[:, 2], [gap, *alone[:2], gap, alone[2], gap], atol=1e-4)
    causes = ("line 2): ring 1", "", "Se", "no SMILES", "200 atoms", "valence")
    assert all(cause in warning for cause, warning in zip(causes, table.warning, strict=True))
    assert (table.warning[1], table.smiles[0], table["@note"][0]) == ("", "C1", "kept")


def test_a_csv_keeps_text_inert_and_tells_excel_its_encoding(path, capsys):
    assert main(["predict", str(path), "--out", str(path.with_name("out.csv"))]) == 0
    assert "Skipped line 2 (first bad)" in capsys.readouterr().err
    content = path.with_name("out.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbfname,")
    table = pd.read_csv(io.BytesIO(content), dtype=str)
    assert table.name[1:3].tolist() == ["'=1+1", "<b>é</b>"]
    assert table["'@note"][1:3].tolist() == ["-3", "'+cmd"]


def test_a_workbook_has_numbers_as_numbers_and_text_as_text(path):
    assert main(["predict", str(path), "--out", str(path.with_name("out.xlsx"))]) == 0
    sheet = openpyxl.load_workbook(path.with_name("out.xlsx")).active
    columns = {head.value: cells for head, *cells in sheet.iter_cols()}
    assert [(cell.value, cell.data_type) for cell in columns["name"]] == [(n, "s") for n in NAMES]
    assert [cell.value for cell in columns["lot"]][:3] == ["001", "007", "1E5"]
    assert [cell.value for cell in columns["mass"]] == [1, 46.07, None, 2, 2807, 3]
