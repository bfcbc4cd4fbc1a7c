"""Equal neighbours, the two parts of the gain, and what the verdict may say of them."""

import re
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import stats
from torch_geometric.nn import GAT, GCN
from torch_geometric.utils import to_dense_adj

import gatviz
from benchmarks.calibration_tasks import mean_of_neighbours, node_alone_xor
from gatviz import Change, analysis
from gatviz.analysis.evaluation.answers import interval_text
from gatviz.analysis.evaluation.controls import SeedScores
from gatviz.analysis.evaluation.helping import helps
from gatviz.analysis.evaluation.linear_rival import linear_outputs
from gatviz.analysis.evaluation.scoring import Scoring
from gatviz.analysis.statistics.intervals import difference_margin, paired_proportions
from gatviz.nn.interventions import LayerEdges, reweighed
from tests.graphs import KINDS, awkward_graph, dense, scramble, small_model


def shipped(dataset, name, data=None):
    models = (gatviz.load_model(f"{name}-{scorer}") for scorer in ("gatv2", "uniform"))
    return [gatviz.survey(model, dataset(data or name)) for model in models]


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "duplicates"])
@pytest.mark.parametrize("own", [False, True])
@pytest.mark.parametrize("removals", [[], ["node.3", "edge.2.2"]])
def test_equal_neighbours_match_the_dense_formula(kind, own, removals):
    data = awkward_graph(kind, 1).coalesce()
    model = scramble(GAT(6, 4, 2, 3, heads=2), 0) if own else small_model(data, "gatv2")
    before, after = (
        gatviz.record(model, data, changes=[*removals, *more]).layers[1]
        for more in ([], [Change.equal_neighbours(1)])
    )
    weights, eye = dense(before, 14).double(), torch.eye(14)[..., None]
    others = (weights > 0) * (1 - eye)
    shared = (weights * others).sum(1, keepdim=True) / others.sum(1, keepdim=True).clamp(min=1)
    np.testing.assert_allclose(dense(after, 14), weights * eye + shared * others, atol=1e-6)


def test_neighbours_are_made_equal_within_each_softmax():
    weights, no = torch.tensor([[0.5], [0.4], [0.1], [0.9], [0.1]]), torch.zeros(5, dtype=bool)
    edges = LayerEdges(torch.tensor([7, 7, 7, 2, 2]), no, no, torch.arange(5) == 0, no)
    found = reweighed(weights, edges, (Change.parse("neighbours.0"),), 0)
    assert found.flatten().tolist() == pytest.approx([0.5, 0.25, 0.25, 0.5, 0.5])


@pytest.mark.parametrize(
    ("name", "equal", "answer"),
    [("pubmed", 0.895, "no"), ("texas", 0.649, "no"), ("citeseer+random", 0.708, "yes")],
)
def test_the_gain_splits_into_two_parts(dataset, name, equal, answer):
    ours, control = shipped(dataset, name)
    gains, found = analysis.attention_gain(ours).set_index("against"), helps(ours, control)
    assert gains.their_score["equal neighbours"] == pytest.approx(equal, abs=0.0015)
    assert found.parts.gain.sum() == pytest.approx(gains.gain["forced uniform"])
    assert found.answer == answer
    assert ("Attention matters" in found.reason) == (answer == "yes")
    assert "Over 5 seeds" in found.reason


def test_seeds_decide_a_claim_about_two_trainings(dataset):
    ours, control = shipped(dataset, "lookup")
    tied = SeedScores((1.0, 0.1, 0.1), (0.1, 0.1, 0.1))
    assert helps(ours, control, tied).answer == "unclear"
    assert helps(ours, control).answer == "yes"


def test_the_clean_graphs_seeds_say_nothing_of_another_graph(dataset):
    ours, control = shipped(dataset, "citeseer", "citeseer+random")
    reason = helps(ours, [control] * 3).reason
    assert "without the random edges" in reason
    assert "One uniform training" in reason


def test_a_control_that_differs_in_more_than_its_scorer_is_named(dataset):
    ours, control = shipped(dataset, "lookup")
    card = replace(control.card, changes={"dropout": 0.5, "epochs": 1})
    found = helps(ours, replace(control, config=replace(control.config, card=card)))
    assert found.answer == "unclear"
    assert "differs in dropout, epochs" in found.reason
    assert "not uniform" in analysis.attention_gain(ours, ours).attrs["note"]


def test_an_error_is_told_in_its_own_direction(dataset):
    ours, control = shipped(dataset, "freesolv")
    found = helps(ours, control)
    assert found.parts.gain[1] > 0
    assert "choosing among neighbours for −" in found.reason
    assert "gain" not in found.reason


def test_one_molecule_gives_no_verdict(dataset):
    survey = gatviz.survey(gatviz.load_model("esol-gatv2"), dataset("esol"), 1)
    table = analysis.verdict(survey)
    assert table.answer.tolist() == ["unclear"] * 3
    assert table.reason.str.startswith("Too few").all()
    assert analysis.gain_parts(survey)[["low", "high"]].isna().all(axis=None)


def test_a_gcn_gets_no_verdict_and_its_zeros_have_not_moved(dataset):
    ours = gatviz.survey(gatviz.load_model("lookup-gcn"), dataset("lookup"), 50)
    theirs = gatviz.survey(GCN(6, 4, 2, 3), awkward_graph("undirected", 0))
    for survey in (ours, theirs):
        assert set(analysis.verdict(survey).answer) == {"unavailable"}
    assert not analysis.flatness(ours).distance.any()
    assert analysis.find(ours).empty
    epochs = []
    gatviz.train(dataset("lookup"), "gcn", epochs=1, on_epoch=lambda each, _: epochs.append(each))
    assert not np.any(epochs[0].distance)


def test_relying_on_neighbours_is_not_enough_where_their_mean_decides():
    torch.manual_seed(100)
    data = mean_of_neighbours()
    ours, control = (
        gatviz.survey(gatviz.train(data, scorer, seed=100), data) for scorer in ("gatv2", "uniform")
    )
    assert helps(ours, control).answer != "yes"


@pytest.mark.parametrize("kind", ["classes", "quantities", "several labels"])
def test_the_linear_rival_finds_a_linear_truth(kind):
    torch.manual_seed(0)
    data = mean_of_neighbours()
    links = to_dense_adj(data.edge_index)[0]
    truth = (data.x + links @ data.x / links.sum(1, keepdim=True))[:, :3]
    labels = {"classes": truth.argmax(1), "quantities": 50 + truth, "several labels": truth > 0}
    data.y = labels[kind] if kind == "classes" else labels[kind].float()
    survey = gatviz.survey(gatviz.train(data, epochs=1), data)
    score = Scoring(survey).score(linear_outputs(survey, survey.examples))
    assert score < 0.02 if kind == "quantities" else score > 0.92


def test_a_hidden_layer_lets_the_rival_learn_what_is_not_linear():
    torch.manual_seed(200)
    data = node_alone_xor()
    survey = gatviz.survey(gatviz.train(data, epochs=1), data)
    plain, hidden = (linear_outputs(survey, survey.examples, each) for each in (False, True))
    assert Scoring(survey).score(plain) < 0.6 < 0.75 < Scoring(survey).score(hidden)


def test_the_paired_interval_covers_the_truth_and_is_never_a_point():
    rng = np.random.default_rng(0)
    draws = rng.choice(3, (1000, 40), p=[0.1, 0.02, 0.88])
    low, high = np.array([paired_proportions(row == 0, row == 1) for row in draws]).T
    assert ((low <= 0.08) & (high >= 0.08)).mean() > 0.94
    assert (high - low).min() > 0.1


def test_the_margin_over_seeds_is_welchs():
    one, other = np.array([0.7, 0.74, 0.69, 0.73]), np.array([0.68, 0.67, 0.69])
    low, high = stats.ttest_ind(one, other, equal_var=False).confidence_interval()
    assert difference_margin(one, other) == pytest.approx((high - low) / 2)


def test_an_end_near_zero_is_not_rounded_to_it():
    text = interval_text(-2.0, -0.003, lambda value, more: f"{value:.{1 + more}f}")
    assert re.findall(r"[\d.]+", text) == ["2.0", "0.003"]
