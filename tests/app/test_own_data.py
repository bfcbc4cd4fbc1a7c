"""From a visitor's file to a picture, with no code."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.live_app import laptop_page
from tests.driving import choose, enter, menu, press, upload

pytestmark = pytest.mark.browser
MARKUP = "<b>x</b> **y**"


def test_a_chemist_sorts_downloads_trains_and_opens(page, app, browser):
    rows = [
        f"m{k}{end};{'C' * k}{end};{-k / 2}".replace(".", ",") for k in range(1, 16) for end in "ON"
    ]
    text = "\r\n".join(
        ["Assay 7;;", "Name;Smiles;logS", f"{MARKUP};CCCl;", "=1+1;CCBr;1", "bad;C1;2", *rows]
    )
    page.goto(f"{app}/molecules")
    upload(page, "Upload", "mine.csv", text.encode("utf-8-sig"))
    expect(page.get_by_text("Skipped line 5 (bad): ring 1")).to_be_visible()
    table = page.locator(".molecules")
    expect(table.locator("tbody tr").first).to_contain_text(MARKUP)
    press(page, "LogS")
    expect(table.locator("tbody tr").first).to_contain_text("m15O")
    press(page, "Next")
    expect(table.locator(".range")).to_have_text("21 to 32 of 32")
    with page.expect_download() as download:
        press(page, "Download the predictions")
    assert pd.read_csv(download.value.path()).name[:3].tolist() == [MARKUP, "'=1+1", "bad"]

    press(page, "Train on these")
    expect(page.get_by_text("'logS' is learned as a quantity")).to_be_visible()
    enter(page, "Epochs", "5")
    press(page, "Train")
    press(page, "Explore the result")
    expect(menu(page, "Property")).to_have_value("logS (mine.csv)")
    table.locator("tbody tr").nth(2).click()
    expect(page.locator(".what").first).to_have_text("−0.500")
    page.get_by_text("Share", exact=True).click()
    expect(page.get_by_text("its link will not travel")).to_be_visible()
    expect(page).to_have_url(f"{app}/molecules")
    page.get_by_role("link", name="Diagnose").click()
    expect(page.get_by_text("3 held-out molecules, where it takes 20")).to_be_visible()

    stranger = laptop_page(browser)
    stranger.goto(f"{app}/molecules?model=run1-gat")
    expect(stranger.locator(".gatviz[data-focus]")).to_be_visible()
    menu(stranger, "Property").click()
    expect(stranger.get_by_role("option").first).to_be_visible()
    assert "mine.csv" not in stranger.locator("body").inner_text()
    stranger.context.close()


def test_a_pasted_list_and_an_unlike_molecule(page, app):
    page.goto(f"{app}/molecules")
    press(page, "Upload")
    page.get_by_label("Or paste a list").fill("CCO ethanol\nC[Se]C odd one")
    press(page, "Use this list")
    page.get_by_role("cell", name="no training molecule has Se").click()
    expect(page.locator(".problem")).to_contain_text("Unlike the training set")
    press(page, "← All molecules")
    expect(page.locator(".molecules tbody tr")).to_have_count(2)


def test_a_graph_keeps_its_names_through_training_and_a_reload(page, app):
    names = [[f"{MARKUP}{side}{k}" for k in range(9)] for side in "ab"]
    edges = [
        f"{one},{other},2" for side in names for k, one in enumerate(side) for other in side[:k]
    ]
    page.goto(app)
    choose(page, "Data set", "Your own file…")
    upload(page, "Upload", "friends.csv", "\n".join(["from,to,weight", *edges]).encode())
    expect(page.get_by_text("detected by the Louvain method")).to_be_visible()
    enter(page, "Epochs", "5")
    press(page, "Train")
    press(page, "Explore the result")
    expect(page.locator(".gatviz h2")).to_contain_text(MARKUP)
    page.wait_for_url("**/?data=own-*")
    page.reload()
    expect(menu(page, "Data set")).to_have_value("friends.csv: communities")
    expect(page.locator(".gatviz h2")).to_contain_text(MARKUP)
    enter(page, "Go to node", names[1][3])
    expect(page.locator(".gatviz h2")).to_have_text(f"Node {names[1][3]}")
    expect(page.get_by_role("button", name="Edge", exact=True)).to_be_visible()
