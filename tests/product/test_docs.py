"""The manual's examples run, and its links lead somewhere."""

import re
import shlex

import pytest

from benchmarks.live_app import ROOT
from gatviz.cli.main import main

PAGES = {path.name: path for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}


@pytest.mark.parametrize("name", sorted(PAGES))
def test_examples_and_links(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = PAGES[name].read_text("utf-8"), {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, names)
    for command in re.findall(r"^gatviz ((?:list|train|draw|inspect).*)", text, re.MULTILINE):
        assert main(shlex.split(command)) == 0
    for target in re.findall(r"]\((?!http)([^)#]+)", text):
        assert (PAGES[name].parent / target).exists()
