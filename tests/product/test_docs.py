"""The manual's examples run, and its links lead somewhere."""

import re
import shlex

import nbformat
import pytest
from nbclient import NotebookClient

from benchmarks.live_app import ROOT
from gatviz.cli.main import main

PAGES = {path.name: path for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}


@pytest.mark.parametrize("name", sorted(PAGES))
def test_examples_and_links(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = PAGES[name].read_text("utf-8"), {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, names)
    for command in re.findall(
        r"^gatviz ((?:list|train|draw|inspect|predict).*)", text, re.MULTILINE
    ):
        assert main(shlex.split(command)) == 0
    for target in re.findall(r"]\((?!http)([^)#]+)", text):
        assert (PAGES[name].parent / target).exists()


def test_the_notebook_runs_and_shows_the_picture_and_the_verdict():
    notebook = nbformat.read(ROOT / "examples" / "own_model.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120).execute()
    shown = str([cell.get("outputs") for cell in notebook.cells])
    assert "<iframe" in shown
    assert "With weights forced uniform" in shown
