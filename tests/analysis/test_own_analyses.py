"""Surveys, predictions, explanations and statistics on users' own models."""

import numpy as np
import pytest
import torch
import torch_geometric.nn as G
from torch import nn
from torch_geometric.data import Batch, Data
from torch_geometric.datasets import KarateClub
from torch_geometric.loader import DataLoader

import gatviz
from gatviz import Change, GatvizError, analysis
from gatviz.analysis.attribution import gradients
from gatviz.analysis.attribution.methods import Prediction
from gatviz.analysis.statistics.sharpest import sharpest_node
from gatviz.attention.adapters.adapter import Adapter, rerun
from gatviz.attention.adapters.own.batches import GraphBatch
from gatviz.attention.adapters.own.sharing_runs import independent_groups
from gatviz.attention.same_graph import check_same_graph
from tests import zoo

pytest.importorskip("rdkit")


@pytest.fixture(autouse=True)
def short_explanations(monkeypatch):
    monkeypatch.setattr(gradients, "PATH_STEPS", 2)
    monkeypatch.setattr(gradients, "EXPLAINER_EPOCHS", 2)


class Pooled(zoo.Net):
    def forward(self, x, edge_index, batch):
        return self.out(self.pool(self.inp(x).sum(1), batch))


def pooled(pool):
    torch.manual_seed(0)
    model = Pooled(inp=nn.Embedding(20, 4), pool=pool, out=nn.Linear(4, 1))
    return model, zoo.molecules(floats=False)[:6]


def test_a_neighbours_contribution_is_its_message():
    model, data, _ = zoo.plain(zoo.gat2())
    found = analysis.contributions(gatviz.record(model, data), 0, 1)
    hidden = nn.functional.elu(model.a(data.x, data.edge_index))
    out, (edges, alpha) = model.b(hidden, data.edge_index, return_attention_weights=True)
    senders, order = edges[0, edges[1] == 0].sort()
    messages = alpha[edges[1] == 0, 0][order] * model.b.lin(hidden)[senders, 1]
    assert found.node[:-1].tolist() == senders.tolist()
    np.testing.assert_allclose(found.contribution[:-1], messages.detach(), atol=1e-5)
    assert found.contribution.sum() == pytest.approx(out[0, 1].item(), abs=1e-5)
    assert "gradients" in found.attrs["note"]


def test_embedded_atoms_account_for_the_change_from_no_features():
    model, graphs = pooled(G.AttentionalAggregation(nn.Linear(4, 1)))
    found = analysis.contributions(gatviz.record(model, graphs))
    assert found.contribution.iloc[-1] == pytest.approx(model.out.bias.item(), abs=1e-3)
    assert found.contribution[:-1].abs().min() > 0


@pytest.mark.parametrize(
    "name",
    "pyg_gat_example shared_layer_loop edge_attr_model products_bipartite to_hetero_gat "
    "dense_pygat csr_adjacency graphormer_mha".split(),
)
def test_flow_names_just_the_nodes_with_influence(name):
    model, data, args = zoo.ZOO[name]()
    typed, node = name == "to_hetero_gat", 25 if name == "shared_layer_loop" else 1
    record = gatviz.record(model, data, args=args)
    flow = analysis.flow(record, node)
    inputs = [each.requires_grad_() for each in (args[0].values() if typed else args[:1])]
    out = model.eval()(*args)
    slopes = torch.autograd.grad((out["paper"] if typed else out)[node, 0], inputs)
    senders = flow.sender + (20 * (flow.sender_type == "author") if typed else 0)
    influential = torch.cat(slopes).abs().sum(1).nonzero().flatten().tolist()
    assert {node, *senders[flow.flow > 0]} == {node, *influential}


@pytest.mark.parametrize("name", ["gcn_then_gat", "parallel_branches"])
def test_the_verdict_goes_on_without_flow(name):
    record = gatviz.survey(*zoo.ZOO[name]()[:2])
    with pytest.raises(GatvizError, match=record.config.why_no_flow):
        analysis.flow(record, int(record.nodes[0]))
    table = analysis.faithfulness(record, 2)
    assert not table.method.str.contains("flow").any()
    assert record.config.why_no_flow in table.attrs["note"]
    assert "unavailable" not in analysis.verdict(record, examples=2).answer.tolist()


@pytest.mark.parametrize("name", ["gcn_then_gat", "attentive_fp"])
def test_shared_runs_give_the_effects_of_single_removals(name):
    model, data, _ = zoo.ZOO[name]()
    examples = [2]
    if name == "gcn_then_gat":
        ring = torch.stack([torch.arange(30), torch.arange(30).roll(1)])
        data = Data(data.x[:30], torch.cat([ring, ring.flip(0)], 1), y=data.y[:30])
        examples = [0, 3, 10, 20]
    adapter = gatviz.record(model, data).adapter
    cases = [Prediction(adapter, example).case for example in examples]
    found = {case.example: effects for case, effects in adapter.removal_effects(cases)}
    for case, expected in Adapter.removal_effects(adapter, cases):
        np.testing.assert_allclose(found[case.example], expected, atol=1e-6)


def test_a_node_that_distant_ones_move_gets_its_own_run():
    graph = gatviz.load_dataset("karate").graph

    def disturbed(places):
        return torch.tensor([[0.0], [0], [3 in places], [0]])

    assert independent_groups(graph, [0, 1, 2, 3], 0, disturbed) == [[0, 1, 3], [2]]


@pytest.mark.parametrize(
    ("name", "batches"), [("attentive_fp", True), ("gps_gat", True), ("mixes", False)]
)
def test_heads_are_switched_off_in_batches_only_where_that_is_right(name, batches):
    class Mixes(zoo.Net):
        def forward(self, x, edge_index, batch):
            return G.global_add_pool(self.a(x / x.mean(), edge_index), batch)

    model = Mixes(a=G.GATConv(9, 1, 2, concat=False)) if name == "mixes" else zoo.ZOO[name]()[0]
    record = gatviz.survey(model, zoo.molecules()[1:5])
    heads, found = record.config.every_head, list(record.adapter.without_each_head(record))
    for place in (-1, 5 % len(heads)):
        expected = rerun(record, Change.switch_off(*heads[place])).outputs
        np.testing.assert_allclose(found[place], expected, atol=1e-4)
    batch, asked = GraphBatch([record.adapter._changed(k, ()) for k in range(4)]), set()
    batch.without_head(*heads[place], lambda k: asked.add(k) or torch.tensor(expected[[k]]))
    assert asked == ({0, 3} if batches else {0, 1, 2, 3})


def test_a_list_and_a_loader_give_the_models_own_predictions():
    model, graphs, args = zoo.ZOO["attentive_fp"]()
    methane = zoo.from_smiles("C")
    methane.x, methane.edge_attr, methane.y = methane.x.float(), torch.zeros(0, 3), graphs[0].y
    graphs = [methane, *graphs[:3]]
    batch = Batch.from_data_list(graphs)
    expected = model.eval()(batch.x, batch.edge_index, batch.edge_attr, batch.batch).detach()
    for data in (graphs, DataLoader(graphs, 3, shuffle=True)):
        survey = gatviz.survey(model, data)
        np.testing.assert_allclose(survey.outputs, expected[survey.examples], atol=1e-5)
        assert len(survey.examples) + sum("1 molecule" in note for note in survey.notes) == 4
        table = gatviz.predict(model, data)
        np.testing.assert_allclose(table[["predicted y"]], expected, atol=1e-5)
    assert table.smiles[0] == "C"
    for function in (gatviz.survey, gatviz.predict):
        with pytest.raises(GatvizError, match="args= holds the inputs of one graph"):
            function(model, graphs[1:], args=args)


def test_predicting_nodes_and_molecules_that_were_read():
    model, data, args = zoo.ZOO["to_hetero_gat"]()
    table = gatviz.predict(model, data, class_names=list("abc"))
    papers, expected = table.query("node_type == 'paper'"), model(*args)["paper"].softmax(1)
    np.testing.assert_allclose(papers["probability of b"], expected[:, 1].detach(), atol=1e-5)
    assert table.query("node_type == 'author'")[["predicted", "true"]].isna().all(axis=None)
    molecules = gatviz.read(["CCO", "c1ccccc1"])
    conv = G.GATConv(molecules.schema.node_width, 1)
    summed = {"call": lambda m, d: m(d.x, d.edge_index).sum(0, keepdim=True), "returns": "values"}
    table, ethanol = gatviz.predict(conv, molecules, **summed), molecules.graph.select(0)
    assert table.smiles.tolist() == ["CCO", "c1ccccc1"]
    expected = conv(ethanol.features.to_dense(), ethanol.edge_index).sum().item()
    assert table["predicted Output 0"][0] == pytest.approx(expected, abs=1e-5)


def test_elements_and_bonds_come_from_the_smiles():
    model, graphs, _ = zoo.ZOO["graph_classifier"]()
    aspirin = gatviz.record(model, graphs)
    bonds = analysis.bond_types(aspirin).query("layer == 1").set_index("bond").edges
    assert bonds.to_dict() == {"aromatic": 12, "double": 4, "self": 13, "single": 10}
    assert set(analysis.class_matrix(aspirin).sender) == {"C", "O"}


def test_frames_say_types():
    record = gatviz.record(*zoo.ZOO["to_hetero_gat"]()[:2], nodes=[("paper", 7)])
    for frame in (
        analysis.contributions(record, ("paper", 7))[:-1],
        analysis.find(record),
        analysis.node_map(record),
    ):
        assert (frame.node_type + " " + frame.node.astype(str) == frame.name).all()
    with pytest.raises(GatvizError, match="no prediction for author 3"):
        analysis.contributions(record, ("author", 3))
    assert record.predicted[sharpest_node(record)]


def test_one_sender_in_each_relation_is_no_choice():
    data = zoo.hetero()
    for kind in data.edge_types:
        data[kind].edge_index = torch.stack([torch.arange(12).roll(1), torch.arange(12)])
    args = data.x_dict, data.edge_index_dict
    record = gatviz.record(zoo.ZOO["hetero_conv"]()[0], data, args=args)
    assert "nothing to choose" in analysis.verdict(record).reason[0]


def test_every_analysis_answers_or_refuses_in_words():
    bipartite, tree, args = zoo.ZOO["products_bipartite"]()
    twice = zoo.karate()
    twice.edge_index = twice.edge_index.repeat(1, 2)
    records = {
        "gaps": gatviz.record(bipartite, tree, args=args),
        "links": gatviz.record(*zoo.ZOO["link_forward"]()[:2]),
        "pooling": gatviz.survey(*pooled(G.AttentionalAggregation(nn.Linear(4, 1)))),
        "twice": gatviz.record(zoo.gat2(), twice),
    }
    refused = {title: set() for title in records}
    for title, record in records.items():
        node = None if title == "pooling" else 0
        further = {"flow": [node], "contributions": [node], "what_if": ["node.2", node]}
        further |= {"faithfulness": [2], "verdict": [None, 2]}
        for name in analysis.__all__:
            first = [record, record] if name == "seed_agreement" else record
            try:
                assert len(getattr(analysis, name)(first, *further.get(name, [])))
            except GatvizError:
                refused[title].add(name)
    assert refused["twice"] == {"bond_types"}
    assert {"what_if", "contributions", "head_importance", "faithfulness"} <= refused["links"]
    assert set(analysis.__all__) - refused["pooling"] == {"faithfulness", "verdict"}


def test_a_users_gcn_is_the_twin():
    ours = gatviz.record(gatviz.load_model("karate-gatv2"), gatviz.load_dataset("karate"))
    check_same_graph(ours, gatviz.record(G.GAT(34, 4, 1), KarateClub()[0]), "twin")
    model, data, args = zoo.plain(zoo.gat2())
    gcn = zoo.Two(a=G.GCNConv(8, 8), b=G.GCNConv(8, 4))
    record, twin = gatviz.record(zoo.fit(model, data, args, 5), data), gatviz.record(gcn, data)
    right, rival = (each(*args).argmax(1) == data.y for each in (model, gcn))
    found = analysis.find(record, twin, 34).query("list == 'beats_gcn'")
    assert set(found.node) == set((right & ~rival).nonzero().flatten().tolist()) != set()
    trained = gatviz.train(data, epochs=1)
    check_same_graph(gatviz.record(trained, data), twin, "twin")
    data.x = data.x.flip(0)
    with pytest.raises(GatvizError, match="another graph"):
        check_same_graph(gatviz.record(trained, data), twin, "twin")
