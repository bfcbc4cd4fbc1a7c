import pytest
from playwright.sync_api import expect
from rdkit import Chem

import gatviz
from benchmarks.live_app import node_position
from tests.driving import choose, enter, press, upload

pytestmark = pytest.mark.browser
MARKUP = "<b>x</b> **y** :smile: www.example.com"


@pytest.fixture
def molecules(page, app):
    page.goto(f"{app}/molecules")
    expect(page.locator(".gatviz[data-focus]")).to_be_visible()
    return page


def solubility(smiles):
    value = gatviz.record(gatviz.load_model("esol-gatv2"), gatviz.read(smiles)).prediction[0, 0]
    return f"{value:#.3g} log mol/L".replace("-", "−")


def test_type_a_molecule_and_click_an_atom(molecules):
    enter(molecules, "SMILES", "NCCc1ccccc1Br")
    expect(molecules.locator(".what").first).to_have_text(solubility("NCCc1ccccc1Br"))
    for atom, names in ((9, {"C8", "Br9self"}), (1, {"N0", "C1self", "C2"})):
        molecules.mouse.click(*node_position(molecules, atom))
        expect(molecules.locator(".gatviz")).to_have_attribute("data-focus", str(atom))
        assert set(molecules.locator("tbody td:first-child").all_text_contents()) == names
        molecules.wait_for_timeout(400)
    enter(molecules, "SMILES", "C1CC")
    expect(molecules.get_by_role("alert")).to_contain_text("ring 1 is opened")
    choose(molecules, "Example", "Caffeine")
    expect(molecules.locator(".what").first).to_have_text(solubility("Cn1cnc2c1c(=O)n(C)c(=O)n2C"))


def test_upload_a_file_with_a_bad_record(molecules):
    blocks = [Chem.MolToMolBlock(Chem.MolFromSmiles(text)) for text in ("CCO", "CCC", "c1ccccc1O")]
    text = "$$$$\n".join([blocks[0], blocks[1][:120] + "\n", MARKUP + blocks[2]])
    upload(molecules, "Upload", "**mine**.sdf", text.encode())
    expect(molecules.get_by_text("record 2: the record is cut off")).to_be_visible()
    expect(molecules.get_by_text("**mine**.sdf: 2 molecules")).to_be_visible()
    molecules.get_by_role("cell", name=MARKUP).click()
    expect(molecules.locator(".what").first).to_have_text(solubility("c1ccccc1O"))


def test_a_files_name_stays_text_in_an_error(molecules):
    upload(molecules, "Upload", "`a` www.example.com $x$ *b*.smi", b"")
    alert = molecules.get_by_role("alert")
    expect(alert).to_contain_text("$x$ *b*.smi is empty")
    assert alert.locator("a, em, code").count() == 0


def test_the_transformer_shows_a_matrix(molecules):
    press(molecules, "Transformer", "radio")
    expect(molecules.locator(".heading strong")).to_have_text(["Transformer", "Matrix"])
    expect(molecules.locator(".key")).to_contain_text("no bond")
    grid = molecules.locator(".gatviz").evaluate(
        "({ view }) => ['left', 'top', 'step'].map((name) => view.panels[1].matrix[name])"
    )
    cell = {"x": grid[0] + 2.5 * grid[2], "y": grid[1] + 6.5 * grid[2]}
    molecules.locator(".matrix").last.click(position=cell)
    expect(molecules.locator(".gatviz")).to_have_attribute("data-focus", "6")
