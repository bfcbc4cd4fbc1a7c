import pytest
from playwright.sync_api import expect

import gatviz
from benchmarks.live_app import laptop_page
from tests.driving import choose, enter, menu, pixels, press, upload

pytestmark = pytest.mark.browser


@pytest.fixture
def train(page, app):
    page.goto(f"{app}/train")
    expect(page.get_by_text("Press Train")).to_be_visible()
    return page


def test_train_replay_download_explore_and_upload(train, app, browser):
    choose(train, "Data set", "Karate club")
    choose(train, "Scorer", "Bilinear")
    enter(train, "Heads", "3")
    press(train, "Train")
    expect(train.get_by_test_id("stMetricLabel")).to_have_text(["Bilinear", "GCN", "Uniform"])
    expect(train.get_by_text("on the four-a-side split")).to_be_visible()
    expect(train.locator(".scatterlayer .trace")).to_have_count(9)

    expect(train.locator(".gatviz[data-focus]")).to_be_visible()
    last, table = pixels(train, 0), train.locator("tbody").inner_text()
    train.get_by_role("slider").press("Home")
    expect(train.locator("tbody")).not_to_have_text(table, use_inner_text=True)
    assert pixels(train, 0) != last

    with train.expect_download() as download:
        press(train, "Download the model")
    assert gatviz.load_model(download.value.path()).config.architecture.heads == 3
    press(train, "Explore the result")
    expect(menu(train, "Model")).to_have_value("Bilinear, your run 1")
    expect(train.locator(".who b")).to_have_text(["True", "Bilinear", "GCN"])

    stranger = laptop_page(browser)
    stranger.goto(f"{app}/train")
    expect(stranger.get_by_text("Press Train")).to_be_visible()
    content = download.value.path().read_bytes()
    upload(stranger, "Upload a model", "half.safetensors", content[:2000])
    expect(stranger.get_by_text("half.safetensors is cut off")).to_be_visible()
    upload(stranger, "Upload a model", "whole.safetensors", content)
    press(stranger, "Explore")
    expect(stranger.locator(".heading strong").first).to_have_text("Bilinear")
    stranger.context.close()


def test_a_run_outlasts_a_page_change_and_a_reload_and_can_be_cancelled(train):
    choose(train, "Data set", "CiteSeer")
    enter(train, "Epochs", "100000")
    press(train, "Train")
    progress = train.get_by_text("of 100,000")
    expect(progress).to_be_visible()
    train.get_by_role("link", name="Explore").click()
    expect(train.locator(".gatviz[data-focus]")).to_be_visible()
    train.get_by_role("link", name="Train").click()
    expect(progress).to_be_visible()
    train.reload()
    expect(progress).not_to_have_text(progress.inner_text())
    (cookie,) = [cookie for cookie in train.context.cookies() if cookie["name"] == "gatviz_visitor"]
    assert cookie["httpOnly"]
    assert cookie["value"] not in train.url
    train.get_by_role("button", name="Cancel").click()
    expect(train.get_by_text("Cancelled.")).to_be_visible()
    press(train, "Delete")
    expect(train.get_by_text("Press Train")).to_be_visible()


def test_divergence_ends_in_a_message(train):
    choose(train, "Data set", "CiteSeer")
    enter(train, "Rate", "1000")
    press(train, "Train")
    expect(train.get_by_role("alert")).to_contain_text("Training diverged")


def test_download_then_train_on_molecules(train):
    choose(train, "Data set", "ESOL (needs a download)")
    enter(train, "Epochs", "2")
    press(train, "Train")
    press(train, "Explore the result")
    expect(menu(train, "Model")).to_have_value("GAT, your run 1")
    expect(train.locator(".what").first).to_contain_text("log mol/L")
