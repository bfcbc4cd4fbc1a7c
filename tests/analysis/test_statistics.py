"""Head statistics, the finder and the map, on a case that can be worked by hand."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.stats import mannwhitneyu, spearmanr
from torch_geometric.data import Data

import gatviz
from gatviz import analysis
from gatviz.analysis.evaluation.faithfulness import auroc, rank_correlation
from tests.graphs import small_model


@pytest.fixture
def star():
    """Node 0 hears 1, 2 and 3. Head 0 is set by hand, and the others are uniform."""
    edges = torch.tensor([[0, 0, 0, 1, 2, 3], [1, 2, 3, 0, 0, 0]])
    data = Data(x=torch.eye(4), edge_index=edges, y=torch.tensor([0, 0, 1, 2]))
    attention = gatviz.record(small_model(data, "uniform", layers=1), data)
    weights = attention.layers[0].weights.copy()
    weights[:4, 0] = [0.1, 0.6, 0.2, 0.1]
    return replace(attention, layers=(replace(attention.layers[0], weights=weights),))


def test_head_statistics(star):
    sharp, flat = analysis.heads(star).itertuples()
    hub = np.array([0.1, 0.6, 0.2, 0.1])
    assert sharp.distance == pytest.approx(0.35 / 4)
    assert sharp.entropy == pytest.approx((3 - hub @ np.log(hub) / np.log(4)) / 4)
    assert (sharp.self, sharp.self_uniform) == pytest.approx((1.6 / 4, 1.75 / 4))
    assert (sharp.same_class, sharp.same_class_uniform) == pytest.approx(
        ((2 / 3 + 1) / 4, (1 / 3 + 1) / 4)
    )
    assert sharp.asymmetry == pytest.approx((0.1 + 0.3 + 0.4) / 3)
    assert (flat.distance, flat.entropy, flat.asymmetry) == pytest.approx((0, 1, 0.25))


def test_preferences(star):
    classes = analysis.class_matrix(star).query("head == 0").set_index(["receiver", "sender"]).ratio
    assert classes["Class 0", "Class 1"] == pytest.approx(0.8)
    assert classes["Class 0", "Class 0"] == pytest.approx(1.1 / 0.75)
    degrees = analysis.degree_profile(star).query("head == 0").set_index("degree")
    assert degrees.ratio.tolist() == pytest.approx([1.2, 1])
    assert degrees.gcn[3] == pytest.approx(2 * 8**-0.5 / (0.5 + 8**-0.5))


def test_the_finder_names_the_sharp_node_and_head(star):
    best = analysis.find(star).query("list == 'sharpest'").iloc[0]
    assert (best.node, best.layer, best["head"], best.value) == (0, 0, 0, pytest.approx(0.35))


def test_the_contest_lists_are_right(dataset):
    data = dataset("citeseer")
    ours, theirs = (
        gatviz.survey(gatviz.load_model(f"citeseer-{s}"), data) for s in ("gatv2", "gcn")
    )
    found, labels = analysis.find(ours, theirs), data.labels.numpy()
    for name, expected in (("beats_gcn", [True, False]), ("loses_to_gcn", [False, True])):
        nodes = found.node[found.list == name]
        assert len(nodes) == 10
        for node in nodes:
            assert [
                r.outputs[r.row_of(node)].argmax() == labels[node] for r in (ours, theirs)
            ] == expected


def test_the_map_gathers_classes(dataset):
    points = analysis.node_map(gatviz.survey(gatviz.load_model("pubmed-gatv2"), dataset("pubmed")))
    assert (
        points.groupby("label")[["x", "y"]].var().sum(axis=1).max()
        < points[["x", "y"]].var().sum() / 2
    )
    assert points.error.between(0, 1).all()


def test_gat_ranks_statically_and_gatv2_does_not(dataset):
    static = [
        analysis.heads(
            gatviz.record(gatviz.load_model(f"lookup-{scorer}"), dataset("lookup"))
        ).static[0]
        for scorer in ("gat", "gatv2")
    ]
    assert static[0] == 1
    assert static[1] < 0.2


def test_seed_agreement_ignores_the_order_of_heads(dataset):
    one = gatviz.record(gatviz.load_model("karate-gatv2"), dataset("karate"))
    other = replace(
        one, layers=tuple(replace(la, weights=la.weights[:, ::-1]) for la in one.layers)
    )
    np.testing.assert_allclose(
        analysis.seed_agreement([one, other])[["mean", "best_head"]], 1, atol=1e-5
    )
    likeness = (
        analysis.head_similarity(one).query("layer == 0 and head == 0 and other == 1").similarity
    )
    first = one.layers[0]
    departures = first.weights - 1 / np.bincount(first.receivers)[first.receivers, None]
    assert likeness.item() == pytest.approx(np.corrcoef(departures.T)[0, 1], abs=1e-4)


def test_rank_measures_equal_scipys():
    one, other = np.random.default_rng(0).integers(5, size=(2, 40)).astype(float)
    assert rank_correlation(one, other) == pytest.approx(spearmanr(one, other).statistic)
    true, false = one[other > 2], one[other <= 2]
    assert auroc(one, other > 2) == pytest.approx(
        mannwhitneyu(true, false).statistic / len(true) / len(false)
    )
