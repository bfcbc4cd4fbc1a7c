"""Records, live models, and models whose data is a user's own files."""

import os
import re

import pytest
from playwright.sync_api import expect

import gatviz
from benchmarks.live_app import GATVIZ_APP, laptop_page, serve
from tests.driving import choose, enter, menu, press, scene_of, settle, upload

pytestmark = pytest.mark.browser
SCRIPT = """
from pathlib import Path

from torch_geometric.datasets import KarateClub
from torch_geometric.nn import GAT, GCN

from sizes import WIDTH

with Path(__file__).with_name("runs.txt").open("a") as log:
    log.write("x")


def load():
    return GAT(34, WIDTH, 2, 4, heads=2), KarateClub()[0], GCN(34, WIDTH, 2, 4)


if __name__ == "__main__":
    raise SystemExit("training")
"""


def drop(page, path, field=0):
    settle(page)
    page.locator("input[type=file]").nth(field).set_input_files(path)
    settle(page)


def test_an_uploaded_record_is_its_visitors_until_removed(explore, app, browser, tmp_path):
    page, data = explore, gatviz.load_dataset("karate")
    saved = gatviz.record(gatviz.load_model("karate-gat"), data).save(tmp_path / "**a**.gatviz")
    choose(page, "Data set", "Your own model's record…")
    expect(page.get_by_test_id("stFileUploader")).to_be_visible()
    upload(page, "Upload", "half.gatviz", saved.read_bytes()[:500])
    expect(page.get_by_role("alert")).to_contain_text("half.gatviz is cut off")
    drop(page, saved)
    expect(page.get_by_text("This is a saved record")).to_be_visible()
    expect(page).to_have_url(re.compile("data=upload-"))
    page.reload()
    expect(menu(page, "Data set")).to_have_value("**a**.gatviz")
    enter(page, "Go to node", "33")
    expect(page.locator(".gatviz h2")).to_contain_text("33")

    stranger = laptop_page(browser)
    stranger.goto(page.url)
    expect(stranger.get_by_text("is not here, so a default is shown")).to_be_visible()
    expect(menu(stranger, "Data set")).to_have_value("PubMed")
    stranger.context.close()

    page.get_by_role("link", name="Diagnose").click()
    expect(page.get_by_text("of a node's weight moves from uniform")).to_be_visible()
    expect(page.get_by_text("needs the model itself")).to_have_count(3)
    page.get_by_role("button", name="Remove", exact=True).dblclick()
    expect(page.get_by_text("Save a record wherever it runs")).to_be_visible()
    menu(page, "Data set").click()
    expect(page.get_by_role("option", name="**a**.gatviz")).to_have_count(0)


def test_a_script_is_served_live_with_its_twin(page, private_home, tmp_path):
    (tmp_path / "sizes.py").write_text("WIDTH = 8")
    (tmp_path / "app.py").write_text(SCRIPT)
    command = [*GATVIZ_APP[:-1], f"{tmp_path / 'app.py'}:load", "--port"]
    with serve(command, env=os.environ) as url:
        page.goto(f"{url}/?node=0")
        expect(menu(page, "Data set")).to_have_value("app.py:load")
        expect(page.locator(".who b")).to_have_text(["True", "GAT", "GCN"])
        before = scene_of(page)
        page.goto(f"{url}/?data=live-app&node=0&changes=edge.1.0")
        expect(page.get_by_text("Remove edge 1 – 0").first).to_be_visible()
        assert scene_of(page)["prediction_cards"] != before["prediction_cards"]
        page.get_by_role("link", name="Diagnose").click()
        expect(page.get_by_text("with equal weights it would get")).to_be_visible()
        expect(page.get_by_text("both controls").first).to_be_visible()
    assert (tmp_path / "runs.txt").read_text() == "x"


def test_a_record_named_at_launch_opens_first_and_its_links_work(page, private_home, tmp_path):
    molecules = gatviz.read(["CCO", "CCN", "c1ccccc1S"])
    saved = gatviz.survey(gatviz.load_model("esol-gatv2"), molecules).save(tmp_path / "run.gatviz")
    with serve([*GATVIZ_APP[:-1], str(saved), "--port"], env=os.environ) as url:
        page.goto(f"{url}/?graph=2&node=6")
        expect(page.locator(".gatviz h2")).to_have_text("Atom S6")
        expect(menu(page, "Data set")).to_have_value("run.gatviz")
        expect(page.get_by_role("button", name="Remove", exact=True)).to_have_count(0)


def test_a_model_asks_for_its_files_and_opens_on_them(page, app, tmp_path):
    (tmp_path / "ties.csv").write_text(
        "source,target\n" + "".join(f"n{k},n{(k + j) % 30}\n" for k in range(30) for j in (1, 3))
    )
    (tmp_path / "people.csv").write_text(
        "id,age,club\n" + "".join(f"n{k},{20 + k},{'ab'[k // 15]}\n" for k in range(30))
    )
    data = gatviz.read(tmp_path / "ties.csv", nodes=tmp_path / "people.csv", features="age")
    model = gatviz.train(data, target="club", epochs=3)
    page.goto(f"{app}/train")
    upload(page, "Upload a model", "m.safetensors", model.save(tmp_path / "m").read_bytes())
    press(page, "Explore")
    expect(page.get_by_text("trained on ties.csv")).to_contain_text("a node table with 'age'")
    press(page, "Load the files")
    expect(page.get_by_text("Molecules, or a graph's edges")).to_be_visible()
    drop(page, tmp_path / "ties.csv")
    expect(page.get_by_text("does not fit these files yet")).to_be_visible()
    drop(page, tmp_path / "people.csv", 1)
    page.get_by_role("button", name="Explore GAT").click()
    expect(page.get_by_text("people.csv, the data that it was trained on")).to_be_visible()
    expect(page).to_have_url(re.compile("data=own-"))
    page.reload()
    enter(page, "Go to node", "n7")
    sure = gatviz.record(model, data).prediction[7].max()
    expect(page.locator(".gatviz")).to_contain_text(f"{sure:.0%}")
    page.get_by_role("link", name="Diagnose").click()
    expect(page.get_by_text("Too few examples for a verdict").first).to_be_visible()
    press(page, "Remove these files")
    expect(page.get_by_role("button", name="Load the files")).to_be_visible()
