"""The rules of the picture, checked on the Scene against numbers from `to_frame`."""

import base64
import json
import math
import re

import numpy as np
import pytest
import torch
from torch_geometric.data import Data

import gatviz
from gatviz.attention.adapters.gatviz_adapter import GatvizAdapter
from gatviz.scene.build import build_scene
from tests.graphs import small_model

NODE, HUB = 129, 11450
GREY = "#a9adb4"


@pytest.fixture(scope="module")
def whole(dataset):
    return gatviz.record(gatviz.load_model("pubmed-gatv2"), dataset("pubmed"))


@pytest.fixture(scope="module")
def frame(whole):
    return whole.to_frame().set_index(["layer", "head", "receiver", "sender"]).sort_index()


def around(dataset, model="pubmed-gatv2", node=NODE, data="pubmed", **options):
    return build_scene(
        GatvizAdapter(gatviz.load_model(model), dataset(data)).run_around(node), node, **options
    )


def painted(scene, key):
    """(edge, value, colour step, width) for each edge of a style."""
    style = scene["styles"][key]
    strand = style["strands"][0]
    return zip(scene["edges"], style["values"], strand["colours"], strand["widths"], strict=True)


def heads_of(scene):
    return [view for view in scene["views"] if isinstance(view["head"], int)]


def step_for(ratio, magnify=1):
    return 32 + 16 * min(max(math.log2(ratio) * magnify, -2), 2)


@pytest.mark.parametrize("magnify", [1, 4])
def test_colour_is_the_log_ratio_to_uniform_and_numbers_are_the_models(dataset, frame, magnify):
    scene = around(dataset, hops=2, magnify=magnify)
    assert len(heads_of(scene)) == 8
    for view in heads_of(scene):
        for edge, value, colour, _ in painted(scene, view["left"]):
            weights = frame.loc[view["layer"], view["head"], edge["receiver"]].weight
            assert value == pytest.approx(weights[edge["sender"]], abs=2e-5)
            assert abs(colour - step_for(weights[edge["sender"]] * len(weights), magnify)) <= 0.51
    legend = scene["legends"]["ratio"]
    assert ("magnified 4×" in legend["title"]) == (magnify == 4)
    assert legend["ticks"][::2] == (
        ["1/4×", "1×", "4×"] if magnify == 1 else ["0.707×", "1×", "1.41×"]
    )
    assert scene["colours"][32] == GREY


def test_flat_attention_looks_flat_and_is_called_flat(dataset):
    scene = around(dataset, "citeseer-gat-paper", node=12, data="citeseer")
    for view in heads_of(scene):
        assert "Nearly flat" in scene["styles"][view["left"]]["caption"]
        assert all(abs(colour - 32) <= 2 for _, _, colour, _ in painted(scene, view["left"]))


def test_gcn_is_coloured_by_share_and_prints_raw_weights():
    star = torch.tensor([[0, 0, 0, 0, 1, 2, 3, 4], [1, 2, 3, 4, 0, 0, 0, 0]])
    data = Data(x=torch.eye(5), edge_index=star)
    scene = build_scene(gatviz.record(small_model(data, "uniform"), data), 0)
    total = 0.2 + 4 / 10**0.5
    assert "sum to 1.46" in scene["styles"]["gcn"]["caption"]
    differences = [
        value for _, value, _, _ in painted(scene, scene["views"][0]["right"]["Difference"])
    ]
    for (edge, value, colour, _), difference in zip(
        painted(scene, "gcn"), differences, strict=True
    ):
        if edge["role"] == "in":
            raw = 0.2 if edge["ring"] else 10**-0.5
            assert value == pytest.approx(raw, abs=1e-5)
            assert colour == round(step_for(raw / total * 5))
            assert difference == pytest.approx(0.2 - raw / total, abs=1e-5)


def test_both_directions_and_the_self_loop_are_distinct(dataset, frame):
    scene = around(dataset)
    places = {node["id"]: node["at"] for node in scene["nodes"]}
    others = set(frame.loc[0, 0, NODE].index) - {NODE}
    roles = {
        (edge["sender"], edge["receiver"]): edge["role"]
        for edge in scene["edges"]
        if not edge["ring"]
    }
    assert roles == {(j, NODE): "in" for j in others} | {(NODE, j): "out" for j in others}
    (loop,) = [edge for edge in scene["edges"] if edge["ring"]]
    assert (loop["sender"], loop["receiver"]) == (NODE, NODE)
    for edge in scene["edges"]:
        receiver = places[edge["receiver"]]
        assert edge is loop or math.dist(edge["tip"], receiver) < math.dist(edge["tail"], receiver)


def test_the_table_has_each_heads_weight_ratio_and_reverse(dataset, frame):
    scene = around(dataset)
    for view in heads_of(scene):
        head = frame.loc[view["layer"], view["head"]]
        for index, row in enumerate(scene["rows"]):
            inward, outward = head.loc[NODE, row["node"]], head.loc[row["node"], NODE]
            found = [view[column][index] for column in ("weights", "ratios", "reverse")]
            expected = [inward.weight, inward.weight * len(scene["rows"]), outward.weight]
            assert [*found, row["gcn"]] == pytest.approx([*expected, inward.gcn], abs=3e-5)


def test_one_width_scale_serves_every_head_and_gcn(dataset):
    scene = around(dataset, hops=2)
    pairs = sorted(
        (value, width)
        for view in heads_of(scene)
        for _, value, _, width in painted(scene, view["left"])
    )
    assert np.diff([width for _, width in pairs]).min() > -0.11
    into = [
        (value, width) for edge, value, _, width in painted(scene, "gcn") if edge["role"] == "in"
    ]
    for value, width in into:
        share = value / sum(raw for raw, _ in into)
        assert width == pytest.approx(np.interp(share, *zip(*pairs, strict=True)), abs=0.2)
    assert scene["styles"][scene["views"][0]["left"]]["subtitle"] == "Both hops: layer 0, head 0"


def test_the_mean_and_the_overlay(dataset, frame):
    scene = around(dataset, layer=1, head="all")
    mean, overlay = (scene["styles"][scene["views"][scene["start"] + k]["left"]] for k in (-1, 0))
    means = frame.loc[1].weight.groupby(["receiver", "sender"]).mean()
    assert mean["values"] == pytest.approx(
        [means[e["receiver"], e["sender"]] for e in scene["edges"]], abs=2e-5
    )
    hues = [scene["colours"][strand["colours"][0]] for strand in overlay["strands"]]
    assert hues == scene["legends"][overlay["legend"]]["colours"]
    assert len(set(hues)) == 4


def test_a_hub_says_what_is_hidden_and_its_table_is_whole(dataset, frame):
    scene = around(dataset, node=HUB, hops=2)
    assert len(scene["rows"]) == len(frame.loc[0, 0, HUB]) == 172
    drawn = [edge["sender"] for edge in scene["edges"] if edge["role"] == "in"]
    for view in heads_of(scene):
        hidden = frame.loc[view["layer"], view["head"], HUB].weight.drop(drawn)
        caption = scene["styles"][view["left"]]["caption"]
        assert f"Hidden: {len(hidden)} neighbours with {hidden.sum():.0%} of the weight" in caption
    inner = set(drawn) - {HUB}
    onward = sum(len(frame.loc[0, 0, node]) - 2 for node in inner)
    shown = sum(edge["role"] == "other" for edge in scene["edges"])
    assert f"Hidden in hop 2: {onward - shown:,} edges" in caption


@pytest.mark.parametrize("node", [NODE, HUB, 7, 1205, 11024])
def test_nodes_never_overlap(dataset, node):
    nodes = around(dataset, node=node, hops=2)["nodes"]
    at, sizes = np.array([n["at"] for n in nodes]), np.array([n["size"] for n in nodes])
    gaps = np.linalg.norm(at[:, None] - at, axis=2) - sizes[:, None] - sizes
    assert gaps[~np.eye(len(at), dtype=bool)].min() > -0.5


def test_predictions_stand_beside_the_true_label(dataset, whole):
    twin = gatviz.record(gatviz.load_model("pubmed-gcn"), dataset("pubmed"), nodes=[NODE])
    true, ours, theirs = build_scene(whole, NODE, twin=twin)["prediction_cards"]
    classes = dataset("pubmed").task.outputs
    assert (true["what"], true["detail"]) == (
        classes[dataset("pubmed").labels[NODE]],
        "in the validation set",
    )
    for card, row in ((ours, whole.prediction[NODE]), (theirs, twin.prediction[0])):
        assert card["what"] == classes[row.argmax()]
        assert card["detail"].startswith(f"{row.max():.0%}")
        assert card["right"] == (card["what"] == true["what"])


def test_what_was_not_recorded_is_not_invented(dataset):
    attention = gatviz.record(gatviz.load_model("pubmed-gatv2"), dataset("pubmed"), nodes=[NODE])
    scene = gatviz.draw(attention, NODE, layer=1, head=0).scene
    assert sum(value is not None for value in scene["views"][scene["start"]]["reverse"]) == 1
    assert "not recorded" in scene["notes"][0]
    with pytest.raises(gatviz.GatvizError, match="Node 5 was not recorded"):
        gatviz.draw(attention, 5)


def test_a_directed_neighbour_has_only_its_own_direction():
    data = Data(x=torch.eye(4), edge_index=torch.tensor([[1, 0], [0, 2]]))
    attention = gatviz.record(small_model(data, "gat"), data)
    scene = build_scene(attention, 0)
    assert {(edge["sender"], edge["receiver"]) for edge in scene["edges"]} == {
        (0, 0),
        (1, 0),
        (0, 2),
    }
    view = scene["views"][0]
    assert (view["reverse"][1], view["weights"][2]) == (None, None)
    assert len(build_scene(attention, 3, hops=2)["nodes"]) == 1


def test_planted_edges_are_marked(dataset):
    scene = around(dataset, "citeseer+random-gatv2", node=12, data="citeseer+random")
    real = set(dataset("citeseer").graph.neighbours(12).tolist())
    planted = {row["node"] for row in scene["rows"]} - real
    assert planted == {row["node"] for row in scene["rows"] if row["note"] == "planted"} != set()
    assert planted == {
        edge["sender"] for edge in scene["edges"] if edge["note"] and edge["role"] == "in"
    }


def test_a_second_model_is_painted_with_its_own_weights(dataset, whole):
    other = gatviz.record(gatviz.load_model("pubmed-gat-paper"), dataset("pubmed"))
    scene = build_scene(whole, NODE, other=other)
    expected = (
        other.to_frame().query("layer == 0 and head == 2").set_index(["receiver", "sender"]).weight
    )
    for edge, value, _, _ in painted(scene, scene["views"][2]["right"]["GAT"]):
        assert value == pytest.approx(expected[edge["receiver"], edge["sender"]], abs=1e-5)


def test_a_molecule_has_an_arrow_for_each_direction_of_each_bond():
    data = gatviz.read("OC(=O)c1ccccc1Cl")
    attention = gatviz.record(gatviz.load_model("esol-gatv2"), data)
    scene = build_scene(attention, "cl9")
    bonds = {
        (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in data.molecules[0].GetBonds()
    }
    arrows = {(edge["sender"], edge["receiver"]) for edge in scene["edges"] if not edge["ring"]}
    assert arrows == bonds | {bond[::-1] for bond in bonds}
    assert [row["name"] for row in scene["rows"]] == ["C8", "Cl9"]
    assert scene["prediction_cards"][0]["what"].endswith("log mol/L")
    # RDKit's own line for the C3-C4 bond ends where the scene puts those atoms.
    size = np.array(re.search(r"viewBox='0 0 (\d+) (\d+)", scene["backdrop"]).groups(), float)
    line = re.search(
        r"atom-3 atom-4' d='M ([\d.]+),([\d.]+) L ([\d.]+),([\d.]+)", scene["backdrop"]
    )
    ends = np.array(line.groups(), float).reshape(2, 2) - size / 2
    np.testing.assert_allclose(ends, [scene["nodes"][atom]["at"] for atom in (3, 4)], atol=0.3)


def test_the_transformers_matrix_has_receivers_as_rows():
    attention = gatviz.record(gatviz.load_model("esol-dot-transformer"), gatviz.read("CCCO"))
    scene = build_scene(attention, 0)
    cells = base64.b64decode(scene["styles"][scene["views"][1]["right"]["Matrix"]]["cells"])
    for row in attention.to_frame().query("layer == 0 and head == 1").itertuples():
        assert abs(cells[4 * row.receiver + row.sender] - step_for(4 * row.weight)) <= 0.51
    assert sorted(scene["matrix"]["edges"]) == [[0, 1], [1, 0], [1, 2], [2, 1], [2, 3], [3, 2]]
    assert [(row["note"], row["gcn"] is None) for row in scene["rows"]] == [
        ("self", False), ("", False), ("no bond", True), ("no bond", True),
    ]  # fmt: skip


def test_a_node_shows_its_words(dataset):
    data, scene = dataset("cora_ml"), around(dataset, "cora_ml-gatv2", node=5, data="cora_ml")
    held = {data.domain.vocabulary[word] for word in data.graph.features.to_dense()[5].nonzero()}
    words = scene["notes"][0].split(": ")[1].rstrip(".").split(", ")
    assert len(words) == 16
    assert set(words) <= held


@pytest.mark.parametrize("hops", [1, 2])
@pytest.mark.parametrize("name", ["citeseer", "citeseer+random", "texas", "karate", "lookup"])
def test_any_nodes_scene_is_plain_json(dataset, name, hops):
    attention = gatviz.record(gatviz.load_model(f"{name}-gatv2"), dataset(name))
    for node in np.random.default_rng(0).permutation(attention.nodes)[:60]:
        scene = build_scene(attention, node, hops=hops)
        assert json.loads(json.dumps(scene, allow_nan=False)) == scene


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"node": 19_717}, "Choose from 0 to 19716"),
        ({"node": -1}, "no node -1"),
        ({"node": 1.5}, "whole number"),
        ({"node": "seven"}, "no node called 'seven'"),
        ({"layer": 2}, "no layer 2"),
        ({"head": 4}, "no head 4"),
        ({"head": "best"}, "head must be"),
        ({"hops": 3}, "hops must be"),
        ({"magnify": 0}, "magnify must be"),
        ({"twin": "gcn"}, "gatviz.record"),
    ],
)
def test_bad_options_are_named(whole, options, cause):
    with pytest.raises(gatviz.GatvizError, match=cause):
        gatviz.draw(whole, **options)
