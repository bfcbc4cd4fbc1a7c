"""Rules that were planted are found, in their direction, and noise has none."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch
from torch_geometric.data import Data, HeteroData
from torch_geometric.nn import GATConv, HeteroConv
from torch_geometric.utils import add_self_loops, from_networkx, softmax

import gatviz
from gatviz.analysis import flatness, head_rules
from gatviz.analysis.statistics.edge_properties import edge_properties
from gatviz.analysis.statistics.softmax_groups import SAMPLE_EDGES, sample_of
from gatviz.attention.record import EdgeOrigin
from gatviz.core.edges import SparseRows


def graph(nodes=300, seed=0, links=3):
    random = torch.Generator().manual_seed(seed)
    edges = from_networkx(nx.barabasi_albert_graph(nodes, links, seed)).edge_index
    x, y = torch.randn(nodes, 8, generator=random), torch.randint(3, (nodes,), generator=random)
    return Data(x=x, y=y, edge_index=edges)


def given(data):
    return gatviz.from_weights(edges := add_self_loops(data.edge_index)[0], [even(edges)], data)


def even(edges):
    return softmax(torch.zeros(edges.shape[1], 1), edges[1])


def scored(record, *scores, noise=0.0, seed=0):
    """The record's first layer alone, with a head for each array of scores."""
    layer = record.layers[0]
    stacked = np.stack(scores, 1) * 1.0
    stacked += noise * np.random.default_rng(seed).normal(size=stacked.shape)
    weights = softmax(torch.tensor(stacked), torch.tensor(layer.receivers)).float().numpy()
    return replace(record, layers=(replace(layer, weights=weights),))


def planted(rule):
    data = graph()
    record = given(data)
    layer = record.layers[0]
    senders, receivers = layer.senders, layer.receivers
    x, y = data.x[torch.tensor(senders)], data.y.numpy()
    random = (np.random.default_rng(0).random(len(senders)) < 0.3) & (senders != receivers)
    scores = {
        "self": senders == receivers,
        "degree": np.log(np.bincount(receivers)[senders]) / 2,
        "similarity": torch.cosine_similarity(x, data.x[torch.tensor(receivers)]).numpy(),
        "class": y[senders] == y[receivers],
        "planted": random,
    }
    origin = np.where(random, EdgeOrigin.PLANTED, EdgeOrigin.DATA)
    return replace(record, layers=(replace(layer, origin=origin),)), scores[rule]


@pytest.mark.parametrize("strength", [1, 2, 8])
@pytest.mark.parametrize(
    ("rule", "high", "low"),
    [
        ("self", "listens to itself", "avoids itself"),
        ("degree", "favours high-degree", "favours low-degree"),
        ("similarity", "favours neighbours with similar", "avoids neighbours with similar"),
        ("class", "favours neighbours of its own class", "avoids neighbours of its own class"),
        ("planted", "favours the planted", "avoids the planted"),
    ],
)
def test_a_planted_rule_is_found(rule, high, low, strength):
    record, scores = planted(rule)
    table = head_rules(scored(record, scores * strength, scores * -strength, noise=0.1))
    assert list(table) == ["layer", "head", "rule", "explained", "sentence"]
    assert table["rule"].tolist() == [rule, rule]
    assert (table["explained"] > 0.8).all()
    assert table["sentence"][0].startswith(f"Mostly {high}")
    assert table["sentence"][1].startswith(f"Mostly {low}")


@pytest.fixture(scope="module")
def molecules():
    chains = ["CC(=O)N", "OC(=O)C(N)", "C=C(O)", "N#CC(Cl)", "COC(=O)", "NC(=N)"]
    ends = ["c1ccccc1O", "C(C)=O", "c1ccncc1", "C(O)CN", "C(=O)OC", "CC(N)C=C", "C(O)C(O)C"]
    data = gatviz.read([chain + end for chain in chains for end in ends])
    return gatviz.survey(gatviz.load_model("esol-gatv2"), data)


@pytest.mark.parametrize(("rule", "name"), [("element", "oxygen"), ("bond", "double bonds")])
def test_chemistry_is_named(molecules, rule, name):
    layer, scores = molecules.layers[0], []
    graphs, senders = molecules.naming.locate(layer.senders)
    for index, one, other in zip(
        graphs, senders.tolist(), molecules.naming.locate(layer.receivers)[1].tolist(), strict=True
    ):
        molecule = molecules.data.molecules[index]
        bond = molecule.GetBondBetweenAtoms(one, other)
        double = bool(bond) and bond.GetBondTypeAsDouble() == 2
        scores.append(double if rule == "bond" else molecule.GetAtomWithIdx(one).GetSymbol() == "O")
    table = head_rules(scored(molecules, np.array(scores) * 3, np.array(scores) * -3, noise=0.05))
    assert table["rule"].tolist() == [rule, rule]
    said = [sentence.partition(" (")[0] for sentence in table["sentence"]]
    assert said == [f"Mostly favours {name}", f"Mostly avoids {name}"]


def test_the_share_is_that_of_the_divergence_which_the_true_rule_removes():
    record, scores = planted("class")
    noisy = scored(record, scores * 1.0, noise=0.8)
    weights, rule = (each.layers[0].weights[:, 0] for each in (noisy, scored(record, scores)))
    uniform = record.layers[0].weights[:, 0]
    share = (weights * np.log(rule / uniform)).sum() / (weights * np.log(weights / uniform)).sum()
    row = head_rules(noisy).iloc[0]
    assert row["explained"] == pytest.approx(share, abs=0.03)
    assert row["sentence"].startswith("Partly favours neighbours of its own class")


@pytest.mark.parametrize("nodes", [12, 24, 40, 200])
def test_noise_has_no_rule(nodes):
    """On edges, mild or sharp; and on senders, which a hub carries to many receivers."""
    for seed in range(12):
        record, random = given(graph(nodes, seed, 1 + seed % 4)), np.random.default_rng(seed)
        senders = record.layers[0].senders
        draws = [random.normal(size=len(senders)) for _ in range(2)]
        draws += [random.normal(size=nodes)[senders] for _ in range(2)]
        table = head_rules(scored(record, *(each * k for each in draws for k in (0.5, 2, 20))))
        assert set(table["rule"]) == {"none"}
        assert not table["explained"].any()


def test_none_gives_its_reason(dataset):
    def reasons(record):
        table = head_rules(record)
        assert set(table["rule"]) == {"none"}
        return table["sentence"].tolist()

    record, scores = planted("self")
    flat = scored(record, scores * 0, scores * 0.1)
    assert flatness(flat)["flat"].all()
    assert reasons(flat) == [f"Flat: weighs its senders {how}equally" for how in ("", "almost ")]
    karate = dataset("karate")
    assert (
        "fixed by the graph" in reasons(gatviz.record(gatviz.load_model("karate-gcn"), karate))[0]
    )
    off = gatviz.record(gatviz.load_model("karate-gatv2"), karate, changes=["head.0.0"])
    assert head_rules(off)["sentence"][0].startswith("Sends nothing")
    ethanol = gatviz.record(gatviz.load_model("esol-gatv2"), gatviz.read(["CCO"]))
    assert "Too few atoms to tell: 3, where a rule needs 20" in reasons(ethanol)


def test_a_saved_record_without_features(tmp_path, monkeypatch):
    monkeypatch.setattr("gatviz.attention.saving.excerpt.MAX_FEATURE_ENTRIES", 0)
    data = graph()
    edges = add_self_loops(data.edge_index)[0]
    scores = [
        edges[0] == edges[1],
        torch.cosine_similarity(*data.x[edges]) * (edges[0] != edges[1]),
    ]
    record = gatviz.from_weights(edges, [softmax(2 * torch.stack(scores, 1), edges[1])], data)
    assert head_rules(record)["rule"].tolist() == ["self", "similarity"]
    table = head_rules(gatviz.load_record(record.save(tmp_path / "run.gatviz")))
    assert table["rule"].tolist() == ["self", "none"]
    assert "no features" in table["sentence"][1]


class TwoRelations(torch.nn.Module):
    def __init__(self):
        super().__init__()
        relations = [(kind, "to", "paper") for kind in ("author", "paper")]
        self.conv = HeteroConv({r: GATConv((4, 4), 2, add_self_loops=False) for r in relations})

    def forward(self, x_dict, edge_index_dict):
        return self.conv(x_dict, edge_index_dict)["paper"]


@pytest.mark.filterwarnings("ignore:There exist node types")
def test_weights_are_compared_within_their_own_softmax():
    """Each author gets more than each paper, but only because there are fewer of them."""
    torch.manual_seed(0)
    data = HeteroData()
    for kind, count in (("author", 2), ("paper", 8)):
        data[kind].x = 3 * torch.randn(200, 4)
        receivers = torch.arange(200).repeat(count)
        senders = (receivers + torch.arange(1, count + 1).repeat_interleave(200) * 7) % 200
        data[kind, "to", "paper"].edge_index = torch.stack([senders, receivers])
    record = gatviz.record(TwoRelations(), data, returns="embeddings")
    assert head_rules(record)["sentence"][0].startswith("No simple rule explains its pattern")


def test_a_large_layer_is_sampled_by_whole_neighbourhoods():
    data = graph(4000)
    record = given(data)
    layer = record.layers[0]
    sample, receivers = sample_of(layer)
    assert receivers == 4000
    assert len(sample.senders) <= SAMPLE_EDGES
    np.testing.assert_allclose(
        np.bincount(sample.receivers, sample.weights[:, 0])[sample.receivers], 1, 1e-4
    )
    ends = data.x[torch.tensor(np.stack([layer.senders, layer.receivers]))]
    table = head_rules(scored(record, 3 * torch.cosine_similarity(*ends).numpy()))
    assert table["rule"].tolist() == ["similarity"]


def test_sparse_features_are_compared_as_dense_ones_are():
    data = graph()
    data.x = (torch.rand(300, 200, generator=torch.Generator().manual_seed(0)) < 0.08).float()
    record = given(data)
    sparse = replace(record.data.graph, features=SparseRows.from_dense(data.x))
    record = replace(record, data=replace(record.data, graph=sparse))
    ends = data.x[torch.tensor(np.stack([record.layers[0].senders, record.layers[0].receivers]))]
    (found,) = (p for p in edge_properties(record, record.layers[0]) if p.rule == "similarity")
    np.testing.assert_allclose(found.values, torch.cosine_similarity(*ends), atol=1e-6)
