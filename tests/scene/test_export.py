from dataclasses import replace

import pandas as pd
import pytest
from playwright.sync_api import expect

import gatviz
from benchmarks.live_app import node_position

HOSTILE = '</script><img src="href" onerror="throw 1"> $data'


@pytest.fixture
def figure(dataset):
    data = replace(dataset("karate"), node_names=[HOSTILE, *map(str, range(1, 34))])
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
    with pytest.raises(gatviz.GatvizError, match=r"\.html or \.csv"):
        figure.save(tmp_path / "view.pdf")
