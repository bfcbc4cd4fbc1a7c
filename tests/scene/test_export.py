from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import gatviz
from benchmarks.live_app import node_position
from gatviz.data.domain import Domain

HOSTILE = '</script><img src="href" onerror="throw 1"> $data'


@pytest.fixture
def figure(dataset):
    data = replace(dataset("karate"), domain=Domain([HOSTILE, *map(str, range(1, 34))]))
    return gatviz.draw(
        gatviz.record(gatviz.load_model("karate-gat"), data), node=0, layer=0, head=2
    )


@pytest.mark.browser
def test_the_html_file_works_offline_and_names_stay_text(figure, page, tmp_path):
    page.goto(figure.save(tmp_path / "view.html").as_uri())
    expect(page.locator("h2")).to_have_text(f"Node {HOSTILE}")
    expect(page.locator(".heading").first).to_contain_text("Layer 0, head 2")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".heading").first).to_contain_text("Layer 0, head 3")
    page.mouse.move(*node_position(page, 0))
    expect(page.locator(".tooltip")).to_contain_text(HOSTILE)
    assert page.locator("img").count() == 0
    assert [path.name for path in tmp_path.iterdir()] == ["view.html"]


@pytest.mark.browser
def test_the_notebook_form_shows_in_a_sandbox(figure, page):
    page.set_content(figure._repr_html_())
    expect(page.frame_locator("iframe[sandbox]").locator("tbody tr")).to_have_count(17)


def test_csv_is_the_whole_record(figure, tmp_path):
    table = pd.read_csv(figure.save(tmp_path / "view.CSV"))
    pd.testing.assert_frame_equal(table, figure.attention.to_frame(), check_dtype=False)


def test_an_unknown_ending_is_refused(figure, tmp_path):
    with pytest.raises(gatviz.GatvizError, match=r"\.html, \.svg"):
        figure.save(tmp_path / "view.pdf")


def test_svg_has_the_scenes_paint_legend_and_inert_names(figure, tmp_path):
    root = ElementTree.parse(figure.save(tmp_path / "view.svg")).getroot()
    texts = [each.text for each in root.iterfind(".//{*}text")]
    assert {f"Node {HOSTILE}", "Ratio to uniform", "1/4×", "4×", "self-loop", "Mr. Hi"} <= set(
        texts
    )
    scene = figure.scene
    styles = (scene["styles"][key] for key in (scene["views"][scene["start"]]["left"], "gcn"))
    expected = [
        scene["colours"][colour]
        for style in styles
        for edge, colour in zip(scene["edges"], style["strands"][0]["colours"], strict=True)
        if not edge["ring"]
    ]
    arrows = root.iterfind(".//{*}path[@opacity][@fill]")
    assert [arrow.get("fill") for arrow in arrows] == expected


@pytest.mark.parametrize(
    ("model", "view"),
    [("esol-gatv2", {"beside": "contribution", "head": "all"}), ("esol-dot-transformer", {})],
)
def test_png_needs_no_browser(model, view, tmp_path):
    figure = gatviz.draw(gatviz.record(gatviz.load_model(model), gatviz.read("Oc1ccccc1")), **view)
    image = Image.open(figure.save(tmp_path / "view.png")).convert("L")
    assert image.width > 3000
    title, left, right = (
        image.crop(box) for box in ((0, 0, 600, 110), (0, 350, 1600, 1200), (1650, 350, 3200, 1200))
    )
    assert max(part.getextrema()[0] for part in (title, left, right)) < 80
