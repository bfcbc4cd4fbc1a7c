import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.live_app import laptop_page
from tests.driving import choose, enter, menu, press, scene_of, settle

pytestmark = pytest.mark.browser


def shared_link(page):
    settle(page)
    page.get_by_text("Share", exact=True).click()
    return page.get_by_label("Link to this view").input_value()


def test_a_link_restores_the_view_for_a_stranger(explore, browser):
    choose(explore, "Data set", "CiteSeer")
    press(explore, "Plus random", "radio")
    choose(explore, "Model", "GAT, with random edges")
    press(explore, "2", "radio")
    enter(explore, "Go to node", "12")
    explore.get_by_role("button", name="Layer 0, head 3").click()
    explore.get_by_label("What if").select_option("head.0.3")
    expect(explore.locator(".chip")).to_be_visible()
    explore.get_by_role("button", name="Layer 1, mean of heads").click()
    press(explore, "Flow")
    stranger = laptop_page(browser)
    stranger.goto(shared_link(explore))
    expect(stranger.locator(".heading").first).to_contain_text("layer 1, mean of heads")
    expect(stranger.locator(".legend").last).to_contain_text("Attention carried")
    assert scene_of(stranger)["styles"] == scene_of(explore)["styles"]
    assert stranger.get_by_test_id("stToast").count() == 0
    stranger.context.close()


def test_a_typed_molecule_and_its_steps_survive_a_reload(page, app):
    page.goto(
        f"{app}/molecules?property=bace&smiles=C%23CC%5BO-%5D.%5BNa%2B%5D&node=3&layer=2&head=1&steps=1"
    )
    for _ in range(2):
        expect(page.locator(".gatviz h2")).to_have_text("Atom O3")
        expect(page.locator(".steps strong")).to_have_text("Layer 2, head 1")
        expect(menu(page, "Property")).to_have_value("BACE-1 inhibitor (BACE)")
        settle(page)
        page.reload()


@pytest.mark.parametrize(
    "query",
    [
        "data=nope&node=-5&layer=9",
        "model=/etc/passwd&head=x&changes=edge.1",
        "data=../x&model=**b**&right=7",
    ],
)
def test_a_stale_link_falls_back_with_a_notice(page, app, query):
    page.goto(f"{app}/?{query}")
    expect(page.get_by_test_id("stToast").first).to_contain_text("is not here")
    expect(page.locator(".gatviz[data-focus]")).to_be_visible()
    expect(menu(page, "Model")).to_have_value("GATv2")


def test_exports_hold_the_view_on_screen(explore):
    explore.get_by_role("button", name="Layer 0, head 3").click()
    press(explore, "Difference")
    shared_link(explore)
    files = {}
    for kind in ("HTML", "SVG", "PNG", "CSV"):
        with explore.expect_download() as download:
            press(explore, kind)
        files[kind] = download.value.path()
    assert "Layer 0, head 3, minus GCN's share" in files["SVG"].read_text("utf-8")
    assert '"beside":"Difference"' in files["HTML"].read_text("utf-8")
    assert files["PNG"].read_bytes().startswith(b"\x89PNG")
    assert scene_of(explore)["focus"] in set(pd.read_csv(files["CSV"]).receiver)
