"""Each lesson's point holds, in the figures that it computes."""

import math
import re
from itertools import pairwise

import pytest

from gatviz.lessons import LESSONS, fixtures, lesson, worth
from gatviz.lessons.lesson import Options


def run(name, **changes):
    dials = lesson(name).dials.items()
    defaults = {
        key: next(iter(d.titles)) if isinstance(d, Options) else d.default for key, d in dials
    }
    return lesson(name).run(**defaults | changes)


def figures(name, **changes):
    bold = re.findall(r"\*\*(−?\d[\d.,]*)", run(name, **changes).finding)
    return [float(text.replace("−", "-").replace(",", "")) for text in bold]


@pytest.mark.parametrize("name", LESSONS)
def test_every_option_and_both_ends_of_every_slider(name):
    for key, dial in lesson(name).dials.items():
        values = [*dial.titles] if isinstance(dial, Options) else [dial.values[0], dial.values[-1]]
        outcomes = [run(name, **{key: value}) for value in values]
        assert all(each.scene or each.chart for each in outcomes)
        assert not any(re.search(r"\bnan\b", each.finding) for each in outcomes)
        assert len({repr((each.finding, each.scene, each.chart)) for each in outcomes}) == len(
            values
        )


def test_the_layer_by_hand_by_hand():
    exponentials = [math.exp(score) for score in (1, 2, 0, -0.2, 1)]
    assert run("by_hand").table.Weight.tolist() == pytest.approx(
        [e / sum(exponentials) for e in exponentials]
    )


def test_when_attention_matters_changes_one_thing_at_a_time():
    def choices(data, scorer):
        model = fixtures.shipped(f"{data}-{scorer}")
        card, config = model.provenance, model.config
        return card.dataset, config.scorer, config.architecture, card.recipe, card.split, card.seed

    for before, after in pairwise(choices(*case) for case in worth.CITATIONS.values()):
        assert sum(a != b for a, b in zip(before, after, strict=True)) == 1


def test_the_points_hold():
    symmetric = run("direction", scorer="symmetric").table
    assert symmetric.Score[0] == pytest.approx(symmetric.Score[1], abs=1e-5)
    assert symmetric.Weight[1] > 2 * symmetric.Weight[0]
    assert figures("shuffling") == [0, 0]
    assert figures("shuffling", move="features")[0] > 0
    assert [figures("ranking", scorer=scorer)[0] for scorer in ("gat", "gatv2")] == [1, 10]
    whole = figures("transformer")
    assert (
        max(figures("transformer", without=part)[0] for part in ("positions", "residuals"))
        < whole[0] / 10
    )
    assert figures("transformer", without="norms")[1] > 3 * whole[1]
    clean, noisy, clean_mean, noisy_mean = figures("worth", case="noisy")[:4]
    assert figures("worth")[:2] == [clean, clean_mean]
    assert 0 < clean - noisy < clean_mean - noisy_mean
    before, static = figures("worth", case="static")[:2]
    assert before == noisy > static
    raw, contribution = figures("worth", case="molecules")
    assert raw + 0.05 < contribution
    (few_edges, many_changes), (many_edges, few_changes) = (
        figures("cost", cap=2),
        figures("cost", cap=50),
    )
    assert (few_edges < many_edges, few_changes < many_changes) == (True, True)
