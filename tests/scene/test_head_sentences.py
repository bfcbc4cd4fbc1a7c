"""The sentence beside a head, and the captions of weights that are all 0."""

import pytest

import gatviz
from gatviz.analysis.statistics.rules import rules_of
from gatviz.attention.recording import adapter_for, survey_with
from gatviz.explorer.explorer import Explorer
from gatviz.explorer.view_state import ViewState
from tests.analysis.test_head_rules import planted, scored
from tests.scene.own_models import opened


@pytest.fixture
def explorer(dataset):
    adapter = adapter_for(gatviz.load_model("karate-gatv2"), dataset("karate"))
    return Explorer(adapter, state=ViewState(node=2), rules=rules_of(survey_with(adapter)))


@pytest.fixture(scope="module")
def record():
    record, scores = planted("self")
    return scored(record, scores * 2, scores * -2)


def sentences(scene):
    return {(view["layer"], view["head"]): view.get("sentence") for view in scene["views"]}


def test_a_figure_has_the_sentences_of_its_record(record):
    table, figure = gatviz.analysis.head_rules(record), gatviz.draw(record, 5, head=1)
    said = sentences(figure.scene)
    assert [said[0, head]["text"] for head in (0, 1)] == table["sentence"].tolist()
    assert said[0, 1]["subject"] == "Layer 0, head 1, across 300 nodes:"
    svg = figure.to_bytes(".svg").decode()
    assert "Mostly avoids itself" in svg
    assert "listens to itself" not in svg
    assert not any(sentences(gatviz.draw(record, 5, rules=False).scene).values())


def test_one_neighbourhood_gives_no_sentence(dataset):
    record = gatviz.record(gatviz.load_model("karate-gatv2"), dataset("karate"), nodes=[0])
    assert not any(sentences(gatviz.draw(record, 0).scene).values())


def test_a_click_keeps_the_sentences(explorer):
    said = sentences(explorer.act({"node": 0}))
    assert all(said.values())
    assert sentences(explorer.act({"node": 33})) == said


def test_no_sentence_is_stale_under_a_what_if(explorer):
    before = sentences(explorer.act(None))
    after = sentences(explorer.act({"change": "head.0.1"}))
    assert after[0, 0] == before[0, 0]
    assert "overrides what it learned" in after[0, 1]["text"]
    assert "overrides what it learned" in after[0, "mean"]["text"]
    assert "before the what-if" in after[1, 0]["subject"]
    assert sentences(explorer.act({"undo": "head.0.1"})) == before
    removed = sentences(explorer.act({"change": "node.0"}))
    assert all("before the what-if" in each["subject"] for each in removed.values())


def test_equal_neighbours_are_offered(explorer):
    offers = {each["change"]: each["text"] for each in explorer.act(None)["views"][0]["offers"]}
    assert "neighbours equally" in offers["neighbours.0"]
    scene = explorer.act({"change": "neighbours.0"})
    rows = zip(scene["rows"], scene["views"][0]["weights"], strict=True)
    assert len({weight for row, weight in rows if row["node"] != 2}) == 1


@pytest.mark.parametrize("name", ["lookup-gcn", "lookup-gatv2"])
def test_a_gcn_with_no_weights_says_why(dataset, name):
    adapter = adapter_for(gatviz.load_model(name), dataset("lookup"))
    scene = Explorer(adapter).act(None)
    view, left = opened(scene)
    right = {name: scene["styles"][key]["caption"] for name, key in view["right"].items()}
    assert "degree 0" in right["GCN"]
    assert "%" not in right["Difference"]
    assert ("degree 0" in left["caption"]) == (name == "lookup-gcn")


@pytest.mark.browser
def test_the_sentence_follows_the_head_in_an_exported_page(record, page, tmp_path):
    page.goto(gatviz.draw(record, 5, head=0).save(tmp_path / "figure.html").as_uri())
    assert "Mostly listens to itself" in page.inner_text(".head-sentences")
    page.keyboard.press("ArrowRight")
    assert "Mostly avoids itself" in page.inner_text(".head-sentences")
