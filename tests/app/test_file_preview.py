"""Seeing, and changing, how a file is read."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.driving import choose, enter, menu, press, upload

pytestmark = pytest.mark.browser
INPUTS = Path(__file__).parents[1] / "inputs"


def test_roles_are_shown_and_a_choice_follows_the_file_to_training(page, app):
    path = INPUTS / "molecules/two_smiles_two_names.csv"
    page.goto(f"{app}/molecules")
    upload(page, "Upload", path.name, path.read_bytes())
    expect(page.locator(".file-preview th.used").filter(has_text="Structure")).to_have_text(
        "StructureSMILES"
    )
    choose(page, "Name", "Supplier name")
    press(page, "Train on these")
    expect(menu(page, "Name")).to_have_value("Supplier name")
    press(page, "Undo my choices")
    expect(menu(page, "Name")).not_to_have_value("Supplier name")


def test_a_question_is_answered_and_the_run_remembers(page, app):
    people = [f"<i>p{k}</i>" for k in range(30)]
    rows = [f"{people[k * 7 % 30]},{people[k]},{people[k // 3]}" for k in range(1, 30)]
    rows += [f"{people[k * 11 % 30]},{people[k]},{people[k - 1]}" for k in range(1, 30)]
    page.goto(f"{app}/train")
    choose(page, "Data set", "Your own file…")
    upload(page, "Upload", "deals.csv", "\n".join(["judge,seller,buyer", *rows]).encode())
    expect(page.get_by_text("how should it be read?")).to_be_visible()
    choose(page, "First row", "Names the columns")
    expect(page.locator(".file-preview td").first).to_have_text(people[7])
    choose(page, "Edge from", "seller")
    choose(page, "Edge to", "buyer")
    expect(page.get_by_text("30 nodes and 57 undirected edges")).to_be_visible()
    enter(page, "Epochs", "3")
    press(page, "Train")
    press(page, "Explore the result")
    enter(page, "Go to node", people[29])
    expect(page.locator(".gatviz tbody tr")).to_have_count(3)


def test_another_sheet_can_be_chosen_and_a_wrong_one_taken_back(page, app):
    path = INPUTS / "molecules/cover_sheet.xlsx"
    page.goto(f"{app}/molecules")
    upload(page, "Upload", path.name, path.read_bytes())
    expect(page.get_by_text("4 molecules")).to_be_visible()
    sheet = menu(page, "Sheet").input_value()
    menu(page, "Sheet").click()
    page.get_by_role("option").first.click()
    expect(page.get_by_text("how should it be read?")).to_be_visible()
    choose(page, "Sheet", sheet)
    expect(page.locator(".molecules tbody tr")).to_have_count(4)
