import json
import os
import subprocess
import sys

import pandas as pd
import pytest
import torch

import gatviz
from benchmarks.live_app import ROOT
from gatviz.catalogue.datasets import DATASETS
from gatviz.catalogue.scorers import SCORERS
from gatviz.catalogue.shipped import SHIPPED
from gatviz.cli.main import main
from gatviz.training.run import Run


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def python(code):
    return subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)


def test_list_names_everything_without_importing_torch():
    out = python(
        "import sys; from gatviz.cli.main import main; main(['list'])\n"
        "assert 'torch' not in sys.modules"
    )
    assert {*DATASETS, *SCORERS, *SHIPPED} <= set(out.split())


def test_train_then_draw_with_the_result(capsys, tmp_path):
    assert (
        main("train karate --scorer dot --epochs 7 --seed 1 --out m.safetensors --json".split())
        == 0
    )
    assert json.loads(capsys.readouterr().out) == gatviz.load_model("m.safetensors").metrics
    assert main("draw karate --model m.safetensors --node 33 --head mean --out v.html".split()) == 0
    assert "Node 33" in (tmp_path / "v.html").read_text("utf-8")


def test_train_names_the_split_and_keeps_the_working_folder_clean(capsys, tmp_path):
    assert main("train citeseer --recipe paper --epochs 2".split()) == 0
    out, err = capsys.readouterr()
    assert "on the public split" in out
    assert gatviz.load_model(err.rpartition("Saved ")[2].strip()).metrics["epochs"] == 2
    assert list(tmp_path.iterdir()) == []


def test_draw_csv_is_the_records_frame(dataset):
    assert main("draw pubmed --node 7 --layer 1 --head 2 --out t.csv".split()) == 0
    frame = gatviz.record(
        gatviz.load_model("pubmed-gatv2"), dataset("pubmed"), nodes=[7]
    ).to_frame()
    expected = frame.query("layer == 1 and head == 2").reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_csv("t.csv"), expected, check_dtype=False)


def test_draw_a_smiles_and_a_file(capsys, tmp_path):
    assert main(["draw", "CCO", "--out", "a.html"]) == 0
    (tmp_path / "two.smi").write_text("C1CC bad\nCCCl good\nCC fine\n")
    assert main(["draw", "two.smi", "--out", "b.csv"]) == 0
    err = capsys.readouterr().err
    assert "Skipped line 1" in err
    assert "graph 0 of 2" in err
    assert set(pd.read_csv("b.csv").sender) == {0, 1, 2}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train pubmd", "Did you mean 'pubmed'"),
        ("train karate --device cuda:99", "not available"),
        ("train CCO --target mass", "no column"),
        ("draw C1CC --out x.html", "ring 1"),
        ("draw gone.sdf --out x.html", "No such file"),
        ("draw karate --out x.docx", ".html"),
        ("draw karate --node 34 --out x.html", "0 to 33"),
        ("draw karate --layer 5 --out x.csv", "no layer 5"),
        ("draw karate --model pubmed-gat --out x.html", "other features"),
        ("draw karate --model karate-mlp --out x.html", "gatviz train"),
        ("app --models nowhere", "no folder"),
    ],
)
def test_an_error_is_one_line_on_stderr(capsys, tmp_path, command, cause):
    assert main(command.split()) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("\n"), list(tmp_path.iterdir())) == ("", 1, [])
    assert cause in err


def test_training_recording_and_the_benchmark_run_on_a_bare_server():
    out = python(
        """
import os, sys
sys.modules.update(dict.fromkeys("streamlit rdkit platformdirs pyvis plotly playwright".split()))
for name in ("GATVIZ_HOME", "GATVIZ_DATA"):
    os.environ.pop(name, None)
os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
import gatviz, pytest
from benchmarks import training
data = gatviz.load_dataset("citeseer")
assert len(gatviz.record(gatviz.train(data, epochs=2), data).to_frame())
assert pytest.main(["-m", "gpu", "-q", "--collect-only", "-p", "no:cacheprovider"]) == 0
sys.argv = "training citeseer --rounds 1".split()
training.main()
assert "shaped" in training.WORKLOADS["esol"].title
data, plan = training.WORKLOADS["esol"].build()
assert next(iter(training.Run(data, plan, data.graph.device))).loss > 0
"""
    )
    assert "test_gpu.py" in out
    assert "| CiteSeer epoch, paper recipe |" in out


@pytest.mark.parametrize("spelling", ["{}", "./new/../{}", "soft-{}", "hard-{}", "here/{}"])
@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("predict in.csv", "in.csv"),
        ("train in.csv", "in.csv"),
        ("draw edges.csv --nodes in.csv", "in.csv"),
        ("predict CCO --model model.json", "model.json"),
    ],
)
def test_out_never_replaces_an_input(capsys, tmp_path, command, name, spelling):
    (tmp_path / name).write_text("smiles\nCCO\n")
    (tmp_path / f"soft-{name}").symlink_to(name)
    (tmp_path / f"hard-{name}").hardlink_to(name)
    (tmp_path / "here").symlink_to(".")
    assert main([*command.split(), "--out", spelling.format(name)]) == 1
    assert "replace an input" in capsys.readouterr().err
    assert (tmp_path / name).read_text() == "smiles\nCCO\n"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train gone.csv --out m.pt", ".safetensors"),
        ("train gone.csv --out m.csv", ".safetensors"),
        ("train gone.csv --out models/", "folder"),
        ("train gone.csv --out file/m.safetensors", "Not a directory"),
        ("predict gone.csv --out scores.sdf", ".xlsx"),
        ("draw gone.csv --out .", "folder"),
    ],
)
def test_out_is_checked_before_anything_is_read(capsys, tmp_path, command, cause):
    (tmp_path / "file").touch()
    assert main(command.split()) == 1
    assert cause in capsys.readouterr().err


def test_scores_have_the_format_that_the_ending_names():
    readers = {
        "csv": pd.read_csv,
        "TSV": pd.read_table,
        "xlsx": pd.read_excel,
        "json": pd.read_json,
    }
    for ending, read in readers.items():
        assert main(["predict", "CCO\nCCN", "--out", f"new/scores.{ending}"]) == 0
        assert read(f"new/scores.{ending}").smiles.tolist() == ["CCO", "CCN"]


def test_ctrl_c_keeps_the_best_epoch_so_far(capsys, monkeypatch):
    data, step = gatviz.load_dataset("karate"), Run.train_epoch
    expected = gatviz.train(data, epochs=5, device="cpu")

    def until_ctrl_c(run):
        loss = step(run)
        if run.epochs == 6:
            raise KeyboardInterrupt
        return loss

    monkeypatch.setattr(Run, "train_epoch", until_ctrl_c)
    assert main("train karate --epochs 50 --device cpu --out m.safetensors".split()) == 130
    assert f"Keeping epoch {expected.card.training['kept_epoch']}" in capsys.readouterr().err
    with pytest.raises(KeyboardInterrupt) as caught:
        gatviz.train(data, epochs=50, device="cpu")
    for model in (gatviz.load_model("m.safetensors", "cpu"), caught.value.model):
        assert all(map(torch.equal, model.parameters(), expected.parameters()))


def test_redirected_output_is_utf8_whatever_the_code_page():
    def listing(encoding):
        command, env = [sys.executable, "-m", "gatviz", "list"], {"PYTHONIOENCODING": encoding}
        return subprocess.check_output(command, cwd=ROOT, env=os.environ | env)

    out = listing("cp1252")
    assert not out.isascii()
    assert out == listing("utf-8")


def test_each_of_several_targets_gets_a_score(capsys, tmp_path):
    rows = "".join(f"{'C' * k}O,{k / 3:.2f},{(k % 7) / 5 if k % 4 else ''}\n" for k in range(1, 41))
    (tmp_path / "in.csv").write_text("smiles,mass,charge\n" + rows)
    assert main("train in.csv --target mass --target charge --epochs 2".split()) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.partition(": test RMSE")[0] for line in lines[1:3]] == ["mass", "charge"]
    model = gatviz.train(gatviz.read("in.csv"), epochs=1, target=["mass", "charge"])
    assert list(model.metrics["per_target"]) == ["mass", "charge"]
