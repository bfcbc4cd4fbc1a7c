"""Pictures of users' own models: types, relations, notes, and only what can be done."""

import base64
import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn
from torch_geometric.data import HeteroData
from torch_geometric.nn import GATConv, GCNConv, HeteroConv

import gatviz
from gatviz.attention.adapters.record_adapter import RecordAdapter
from gatviz.attention.record import NodeWeights
from gatviz.explorer.explorer import Explorer
from gatviz.scene.all_pairs import MAX_MATRIX
from tests.scene.own_models import OneLayer, opened, ring

pytestmark = pytest.mark.filterwarnings("ignore:There exist node types")

CITES, EXTENDS = ("paper", "cites", "paper"), ("paper", "extends", "paper")
WRITES = ("author", "writes", "paper")
EDGES = {CITES: [[1, 2, 3], [0, 0, 0]], EXTENDS: [[1, 2], [0, 0]], WRITES: [[0, 1], [0, 1]]}


class Typed(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = {kind: GATConv((4, 4), 2, add_self_loops=False) for kind in EDGES}
        self.conv = HeteroConv(self.layers)

    def forward(self, x_dict, edge_index_dict):
        return self.conv(x_dict, edge_index_dict)["paper"]


class Global(nn.Module):
    def __init__(self):
        super().__init__()
        self.attend = nn.MultiheadAttention(4, 1)

    def forward(self, x, edge_index):
        return self.attend(x, x, x)[0]


@pytest.fixture(scope="module")
def typed():
    torch.manual_seed(0)
    model, data = Typed(), HeteroData()
    data["paper"].x, data["author"].x = torch.randn(4, 4), torch.randn(2, 4)
    data["paper"].y = torch.tensor([0, 1, 0, 1])
    for kind, edges in EDGES.items():
        data[kind].edge_index = torch.tensor(edges)
    return model, data, gatviz.record(model, data)


@pytest.fixture(scope="module")
def plain():
    return gatviz.record(OneLayer(), ring(y=torch.tensor([0, 1] * 3)))


def test_each_relation_of_a_pair_has_its_own_arrow_row_and_uniform(typed):
    model, data, attention = typed
    expected = {}
    for kind, layer in model.layers.items():
        inputs, edges = (data[kind[0]].x, data["paper"].x), data[kind].edge_index
        weights = layer(inputs, edges, return_attention_weights=True)[1][1][edges[1] == 0]
        for sender, weight in zip(edges[0].tolist(), weights.flatten().tolist(), strict=False):
            expected[f"{kind[0]} {sender}", kind[1]] = pytest.approx(
                (weight, weight * len(weights)), abs=1e-4
            )
    scene = gatviz.draw(attention, node=("paper", 0)).scene
    view, style = opened(scene)
    rows = zip(scene["rows"], view["weights"], view["ratios"], strict=True)
    assert {(r["name"], r["relation"]): (w, k) for r, w, k in rows if w is not None} == expected
    arrows = [edge for edge in scene["edges"] if edge["role"] == "in"]
    assert len({tuple(edge["label_at"]) for edge in arrows}) == len(expected)
    assert sorted(edge["relation"] for edge in arrows) == sorted(name for _, name in expected)
    assert "within each of 3 relations" in style["caption"]
    assert scene["title"] == "Paper 0"


def test_shape_is_the_type_and_tint_the_class(typed):
    nodes = {node["label"]: node for node in gatviz.draw(typed[2], ("paper", 0)).scene["nodes"]}
    assert nodes["paper 0"]["shape"] == nodes["paper 1"]["shape"] != nodes["author 0"]["shape"]
    assert nodes["paper 0"]["colour"] == nodes["paper 2"]["colour"] != nodes["paper 1"]["colour"]


def test_a_node_that_is_not_predicted_says_so_and_is_never_the_default(typed):
    scene = gatviz.draw(typed[2], ("author", 0), beside="contribution").scene
    assert [card["what"] for card in scene["prediction_cards"]] == ["Not predicted"]
    assert gatviz.draw(typed[2]).scene["title"].startswith("Paper")


def test_an_encoder_has_no_cards_and_its_notes_reach_the_figure():
    attention = gatviz.record(OneLayer(), ring(), returns="embeddings")
    figure = gatviz.draw(replace(attention, notes=("Left out: <this>.",)))
    assert figure.scene["prediction_cards"] == []
    assert b"Left out: &lt;this&gt;." in figure.to_bytes(".svg")
    assert "Layer 0 (conv)" in opened(figure.scene)[1]["subtitle"]


def test_flow_is_refused_with_its_cause(plain):
    attention = replace(plain, config=replace(plain.config, why_no_flow="it has branches"))
    assert "Flow" not in gatviz.draw(attention).scene["styles"]
    with pytest.raises(gatviz.GatvizError, match="it has branches"):
        gatviz.draw(attention, beside="flow")


def test_contributions_name_their_method_and_may_fail(plain, monkeypatch):
    assert "gradients" in gatviz.draw(plain, 0).scene["styles"]["Contribution"]["caption"]

    def fail(*_):
        raise RuntimeError("no derivative")

    monkeypatch.setattr(plain.adapter, "contributions", fail)
    scene = gatviz.draw(plain, 0, beside="contribution").scene
    assert "Contribution" not in scene["styles"]
    assert "no derivative" in scene["notes"][-1]


def test_only_what_the_adapter_can_do_is_offered(plain):
    live, saved = (Explorer(a).act({"node": 0}) for a in (plain.adapter, RecordAdapter(plain)))
    assert live["offers"] and live["views"][0]["offers"] and not live["offers_steps"]
    assert not (saved["offers"] or saved["views"][0]["offers"] or saved["offers_steps"])
    assert list(saved["views"][0]["right"]) == ["GCN", "Difference", "Flow"]
    assert saved["views"][0]["weights"] == live["views"][0]["weights"]


def test_weights_that_do_not_sum_to_1_say_why(plain):
    (layer,) = plain.without_model().layers
    gated = replace(layer, weights=np.full_like(layer.weights, 0.2))
    shared = replace(gated, uniform=np.full(len(layer.senders), 0.25))
    virtual = NodeWeights("", plain.nodes, np.ones((len(plain.nodes), 1)), virtual=True)
    record = replace(plain.without_model(), pooling=(virtual,))
    view, style = opened(gatviz.draw(replace(record, layers=(gated,)), 0).scene)
    assert style["caption"].startswith("Changed after the softmax, they sum to 0.60")
    assert view["ratios"] == pytest.approx([1] * 3)
    view, style = opened(gatviz.draw(replace(record, layers=(shared,)), 0).scene)
    assert "virtual node, which is not drawn, gets 40%" in style["caption"]
    assert view["ratios"] == pytest.approx([0.8] * 3)


def test_a_users_gcn_is_a_twin_and_a_picture(plain):
    twin = gatviz.record(OneLayer(GCNConv), ring(y=torch.tensor([0, 1] * 3)))
    cards = gatviz.draw(plain, 0, twin=twin).scene["prediction_cards"]
    assert [card["who"] for card in cards] == ["True", "OneLayer", "GCN"]
    assert opened(gatviz.draw(twin, 0).scene)[0]["weights"] == pytest.approx([1 / 3] * 3, abs=1e-4)


def test_a_matrix_holds_only_the_nodes_that_are_present():
    model, data = Global(), ring(4, n_id=torch.tensor([7, 30, 500, 50_000]))
    scene = gatviz.draw(gatviz.record(model, data, returns="embeddings"), 30).scene
    assert scene["matrix"]["names"] == [row["name"] for row in scene["rows"]]
    assert scene["matrix"]["nodes"] == data.n_id.tolist()
    weights = model.attend(data.x, data.x, data.x)[1].flatten().tolist()
    colours = [min(max(32 + 16 * math.log2(4 * weight), 0), 64) for weight in weights]
    cells = base64.b64decode(scene["styles"]["Matrix/0/0"]["cells"])
    assert list(cells) == pytest.approx(colours, abs=0.51)


def test_too_large_a_matrix_gives_way_to_the_row():
    model, data = Global(), ring(MAX_MATRIX + 1)
    attention = gatviz.record(model, data, returns="embeddings")
    scene = gatviz.draw(attention, 5, beside="matrix").scene
    view, weights = opened(scene)[0], model.attend(data.x, data.x, data.x)[1]
    assert scene["matrix"] is None and "This is the row of 5." in scene["notes"][0]
    assert view["weights"] == pytest.approx(weights[5].tolist(), abs=1e-5)
    assert view["reverse"] == pytest.approx(weights[:, 5].tolist(), abs=1e-5)
