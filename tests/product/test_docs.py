"""The manual's samples run, as do the released manual's, and its links lead somewhere."""

import re
import shlex

import nbformat
import pytest
from nbclient import NotebookClient

from benchmarks.live_app import ROOT
from gatviz.cli.main import main

PAGES = {path.name: path for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
RELEASED_MANUAL = (ROOT / "tests" / "stored" / "manual-0.1.0.md").read_text("utf-8")
RELEASED_PAGES = dict(page.split("\n", 1) for page in RELEASED_MANUAL.split("\n## ")[1:])
NUMBER = r"\d+(?:\.\d+)?"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def text_of(name):
    return PAGES[name].read_text("utf-8")


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def run_samples(text):
    names = {}
    for code in blocks(text, "python"):
        exec(code, names)
    for command in re.findall(
        r"^gatviz ((?:list|train|draw|inspect|predict).*)", text, re.MULTILINE
    ):
        assert main(shlex.split(command)) == 0


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("name", sorted(PAGES.keys() - {"tutorial.md"}))
def test_the_samples_run(name):
    run_samples(text_of(name))


@pytest.mark.parametrize("name", RELEASED_PAGES)
def test_the_released_samples_run_unchanged(name):
    run_samples(RELEASED_PAGES[name])


def test_the_tutorial_prints_and_draws_what_it_shows(tmp_path, capsys):
    text = text_of("tutorial.md")
    run_samples(text)
    printed, shown = capsys.readouterr().out, "".join(blocks(text, "text"))
    assert re.sub(NUMBER, "#", printed).split() == re.sub(NUMBER, "#", shown).split()
    for got, wanted in zip(re.findall(NUMBER, printed), re.findall(NUMBER, shown), strict=True):
        # Another processor may round the last decimal the other way.
        decimals = len(wanted.partition(".")[2])
        assert float(got) == pytest.approx(float(wanted), abs=1.5 / 10**decimals if decimals else 0)
    drawn = {path.name for path in tmp_path.iterdir()}
    assert drawn == set(re.findall(r"]\(tutorial/(.*?)\)", text))


@pytest.mark.parametrize("name", sorted(PAGES))
def test_links_lead_to_a_file_and_a_heading(name):
    for path, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", text_of(name)):
        target = PAGES[name].parent / (path or name)
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*]\(docs/(.*?)\)", text_of("README.md"), re.MULTILINE)
    assert {"README.md", *listed} == PAGES.keys()


@pytest.mark.parametrize("name", sorted(PAGES))
def test_the_source_files_and_folders_named_exist(name):
    for path in re.findall(r"`(\w[\w/]*/(?:\w+\.(?:py|js))?)`", text_of(name)):
        assert (ROOT / path).exists() or (ROOT / "gatviz" / path).exists(), path


def test_the_notebook_runs_and_shows_the_picture_and_the_verdict():
    notebook = nbformat.read(ROOT / "examples" / "own_model.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120).execute()
    shown = str([cell.get("outputs") for cell in notebook.cells])
    assert "<iframe" in shown
    assert "with equal weights it would get" in shown
