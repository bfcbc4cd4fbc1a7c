"""Numbers are worded once, in the Scene, and both painters show those words."""

from bisect import bisect_right
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest

import gatviz
from gatviz.scene.number_formats import NumberFormats, weight_text

# Keeps the texts that each canvas got since it was last cleared or painted over.
WATCH_CANVASES = """
for (const [name, note] of Object.entries({
  clearRect: (canvas) => (canvas.texts = []),
  drawImage: (canvas) => (canvas.texts = []),
  fillText: (canvas, text) => (canvas.texts ??= []).push(text),
})) {
  const original = CanvasRenderingContext2D.prototype[name];
  CanvasRenderingContext2D.prototype[name] = function (...given) {
    note(this.canvas, ...given);
    return original.apply(this, given);
  };
}
"""


def looked_up(value, table):
    return table["texts"][bisect_right(table["starts"], value) - 1]


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (1e-9, "<0.01"), (0.0004, "<0.01"), (0.006, "0.01"), (0.125, "0.13"), (1, "1.00")],
)
def test_weights_as_worked_by_hand(value, text):
    assert weight_text(value, 2) == text


def test_only_an_exact_zero_reaches_the_table_as_zero():
    weights = NumberFormats(5)["weight"]
    zero, tiny, missing = weights.send(np.array([0, 1e-20, np.nan]))
    assert [looked_up(each, weights.texts()) for each in (zero, tiny)] == ["0", "<0.001"]
    assert missing is None


@pytest.mark.parametrize("name", NumberFormats(5))
def test_looking_a_number_up_gives_its_own_text(name):
    random, each = np.random.default_rng(0), NumberFormats(5)[name]
    values = np.concatenate([10 ** random.uniform(-8, 12, 20_000), np.arange(20_000) / 2000])
    if name not in ("weight", "ratio"):
        values = np.concatenate([values, -values])
    sent, table = each.send(values), each.texts()
    assert [looked_up(value, table) for value in sent] == list(map(each.text, sent))


def test_more_rows_need_no_more_texts():
    weights = NumberFormats(5000)["weight"]
    weights.send(np.random.default_rng(0).uniform(0, 0.001, 100_000))
    assert len(weights.texts()["texts"]) < 110


@pytest.mark.browser
@pytest.mark.parametrize(
    ("model", "source", "node", "view"),
    [
        ("pubmed-gatv2", "pubmed", 129, {"beside": "difference"}),
        ("pubmed-gatv2", "pubmed", 11450, {"beside": "flow", "hops": 2}),
        ("esol-gatv2", "Oc1ccccc1", 1, {"beside": "contribution"}),
        ("esol-dot-transformer", "CCCO", 0, {}),
    ],
)
def test_the_svg_and_the_browser_show_the_same_labels(
    dataset, page, tmp_path, model, source, node, view
):
    data = dataset(source) if source == "pubmed" else gatviz.read(source)
    figure = gatviz.draw(gatviz.record(gatviz.load_model(model), data), node, **view)
    page.add_init_script(WATCH_CANVASES)
    page.goto(figure.save(tmp_path / "view.html").as_uri())
    shown = """[...document.querySelectorAll(".stage canvas")].filter(
        (each) => each.texts?.length && getComputedStyle(each).visibility === "visible")"""
    page.wait_for_function(f"{shown}.length === 2")
    on_screen = page.evaluate(f"{shown}.map((each) => each.texts)")

    root = ElementTree.fromstring(figure.to_bytes(".svg"))
    left, right, *key = root.findall("{*}g")
    for panel, texts in zip((left, right), on_screen, strict=True):
        assert Counter(text.text for text in panel.iterfind("{*}g//{*}text")) == Counter(texts)
    key_texts = [item.find("{*}text").text for item in key]
    assert key_texts == page.locator(".key > span").all_inner_texts()
