"""What `gatviz app` and `gatviz draw` take besides data: scripts and saved records."""

import sys

import pandas as pd
import pytest

import gatviz
from gatviz.cli import serve
from gatviz.cli.main import main
from gatviz.ui.server import exhibits

SCRIPT = """
import gatviz
from torch_geometric.datasets import KarateClub
from torch_geometric.nn import GAT, GCN

data, model, gcn = KarateClub()[0], GAT(34, 8, 2, 4), GCN(34, 8, 2, 4)
def pair(): return model, data
def surveys(): return gatviz.survey(model, data, 9, class_names=list("abcd")), gatviz.record(gcn, data)
def nothing(): pass
def swapped(): return data, model
def no_twin(): return model, data, model
def needy(path): pass
def broken(): return 1 / 0
def leaves(): raise SystemExit(2)
"""  # noqa: E501


@pytest.fixture
def launched(tmp_path, monkeypatch):
    """What was on offer each time that the server would have started."""
    starts = []
    (tmp_path / "mine.py").write_text(SCRIPT)
    (tmp_path / "typo.py").write_text("def load(:")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "argv", sys.argv.copy())
    monkeypatch.setattr(exhibits, "HOSTED", [])
    monkeypatch.setattr(serve, "launch", lambda *_: starts.append(exhibits.HOSTED[0]))
    yield starts
    for name in ("mine", "typo"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("absent.py:load", "There is no file absent.py"),
        ("absent.gatviz", "There is no file absent.gatviz"),
        ("mine.py", "as in mine.py:load"),
        ("mine.py:pear", "no function 'pear'"),
        ("mine.py:model", "not a function"),
        ("mine.py:nothing", "returned nothing. Return (model, data)"),
        ("mine.py:swapped", "returned (Data, GAT)"),
        ("mine.py:no_twin", "must be a GCN"),
        ("mine.py:needy", "must need no arguments"),
        ("mine.py:broken", "in broken"),
        ("mine.py:leaves", "exited (2)"),
        ("typo.py:load", "typo.py raised SyntaxError"),
    ],
)
def test_a_fault_is_told_before_the_server_starts(launched, capsys, source, message):
    assert main(["app", source]) == 1
    said = capsys.readouterr().err
    assert message in said
    assert 'script.py", line' not in said
    assert launched == []


def test_returned_records_keep_their_names_and_their_sample(launched):
    assert main(["app", "mine.py:surveys"]) == 0
    data, (model, twin) = launched[0].load(), launched[0].models()
    assert model.control([model, twin]) == twin
    assert model.adapter(data).config.task.outputs == tuple("abcd")
    assert len(model.survey(data).examples) == 9
    assert twin.survey(data).examples.tolist() == model.survey(data).examples.tolist()


def test_draw_takes_a_record(tmp_path, capsys):
    molecules = gatviz.read(["CCO", "c1ccccc1S"])
    attention = gatviz.record(gatviz.load_model("esol-gatv2"), molecules, graph=1)
    draw = ["draw", str(attention.save(tmp_path / "run.gatviz")), "--out"]
    assert main([*draw, str(tmp_path / "f.svg"), "--node", "6"]) == 0
    assert "Atom S6" in (tmp_path / "f.svg").read_text("utf-8")
    assert main([*draw, str(tmp_path / "f.csv")]) == 0
    weights = pd.read_csv(tmp_path / "f.csv").weight
    assert weights.tolist() == pytest.approx(attention.to_frame().weight.tolist(), abs=1e-6)
    assert main([*draw, str(tmp_path / "f.svg"), "--changes", "edge.5.6"]) == 1
    assert "only its numbers" in capsys.readouterr().err
