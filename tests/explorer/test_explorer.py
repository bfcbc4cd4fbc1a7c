"""The viewer, with no browser."""

import base64
import json
import subprocess
import sys
from dataclasses import fields, replace
from urllib.parse import parse_qsl, urlencode

import pytest
import torch
from torch_geometric.datasets import KarateClub
from torch_geometric.nn.models import GAT

import gatviz
from gatviz.attention.adapters.record_adapter import RecordAdapter
from gatviz.attention.recording import adapter_for
from gatviz.core.interventions import as_changes
from gatviz.explorer.explorer import Explorer
from gatviz.explorer.link import LINK_NAMES, MAX_CHANGES, read_link, write_link
from gatviz.explorer.view_state import ViewState

# No field has its default.
FULL = ViewState(
    graph=3,
    node=2,
    layer=1,
    head="mean",
    right="contribution",
    hops=2,
    magnify=2.5,
    changes=as_changes(["uniform.0", "node.1"]),
    output=0,
    steps=(0, 1),
)


@pytest.fixture(scope="module")
def adapter(dataset):
    return lambda name: adapter_for(gatviz.load_model(name), dataset(name.split("-")[0]))


@pytest.fixture
def karate(adapter):
    return Explorer(adapter("karate-gatv2"), adapter("karate-gcn"), state=ViewState(node=2))


def through_an_address(link):
    return dict(parse_qsl(urlencode({name: text for name, text in link.items() if text})))


@pytest.mark.parametrize("field", fields(ViewState), ids=lambda field: field.name)
def test_every_field_survives_a_link(field):
    assert getattr(FULL, field.name) != field.default
    state = ViewState(**{field.name: getattr(FULL, field.name)})
    link = through_an_address(write_link(state))
    assert list(link) == [field.name]
    assert read_link(link, lambda state: state) == (state, [])


def test_a_link_gives_a_stranger_the_same_scene(adapter):
    mine = Explorer(adapter("lookup-gatv2"), state=replace(FULL, layer=0, steps=(0, 0)))
    theirs = Explorer(adapter("lookup-gatv2"), state=ViewState(node=5, hops=2))
    assert theirs.follow_link(through_an_address(mine.link)) == []
    assert theirs.state == mine.state
    assert theirs.figure().scene == mine.figure().scene


def test_an_earlier_releases_link_opens(karate):
    query = "node=5&layer=0&head=2&right=Flow&changes=edge.5.6,head.0.1&steps=1&hops=2&magnify=4"
    assert karate.follow_link(dict(parse_qsl(query))) == []
    changes = as_changes(["edge.5.6", "head.0.1"])
    assert karate.state == ViewState(None, 5, 0, 2, "flow", 2, 4, changes, None, (0, 2))


@pytest.mark.parametrize("name", LINK_NAMES)
@pytest.mark.parametrize("text", ["-1", "nan", "99.99.x", "9" * 5000], ids=lambda text: text[:8])
def test_a_bad_part_of_a_link_costs_only_itself(karate, name, text):
    if name == "steps" and "." not in text:
        text += ".0"
    stale = karate.follow_link({"node": "7", "hops": "2", name: text})
    assert [each.text for each in stale] == [text]
    kept = {key: value for key, value in {"node": 7, "hops": 2}.items() if key != name}
    assert karate.state == ViewState(**kept)


def test_actions_give_the_scene_that_the_api_draws(karate, dataset):
    for action in ({"node": "5"}, {"change": "edge.5.6"}, {"change": "gcn.0"}, {"output": 1}):
        karate.act(action)
    karate.act({"undo": "gcn.0"})
    model = gatviz.load_model("karate-gatv2")
    around = [0, 5, 6, 10, 16]
    record = gatviz.record(model, dataset("karate"), nodes=around, changes=["edge.5.6"])
    assert karate.act({"steps": [0, 1]}) == gatviz.draw(record, 5, output=1, steps=(0, 1)).scene
    karate.act({"node": 6})
    assert (karate.state.output, karate.state.steps) == (None, (0, 1))


@pytest.mark.parametrize(
    "action",
    [{"node": 34}, {"change": "head.9.0"}, {"output": 9}, {"steps": [0, 99]}, {"export": "exe"}],
)
def test_a_refused_action_is_explained_and_changes_nothing(karate, action):
    before = karate.reply()
    reply = karate.reply(action)
    assert reply["problem"]
    assert reply | {"problem": None} == before


def test_changes_are_limited(karate):
    karate.follow_link({"node": "0", "changes": " ".join(f"node.{k}" for k in range(1, 30))})
    assert len(karate.state.changes) == MAX_CHANGES
    assert "the limit" in karate.reply({"change": "uniform.0"})["problem"]


def test_an_export_is_of_the_browsers_view(karate, adapter):
    reply = karate.reply({"export": "svg", "layer": 0, "head": 3, "beside": "Difference"})
    file = json.loads(json.dumps(reply))["file"]
    assert file["name"] == "karate-node-2.svg"
    assert "Layer 0, head 3, minus GCN" in base64.b64decode(file["content"]).decode()
    pair = Explorer(karate.main, other=adapter("karate-gat"))
    assert pair.reply({"export": "csv", "layer": 0, "head": 0, "beside": "GAT"})["file"]


def own_model():
    torch.manual_seed(0)
    return adapter_for(GAT(34, 8, 2, 4, heads=2).eval(), KarateClub()[0])


def test_a_users_model_lacks_only_the_steps():
    explorer = Explorer(own_model())
    link = {"node": "4", "changes": "head.0.1", "steps": "0.0", "right": "contribution"}
    assert [each.name for each in explorer.follow_link(link)] == ["steps"]
    assert explorer.figure().scene["beside"] == "Contribution"


def test_a_record_is_explored_as_far_as_it_can_be(karate):
    explorer = Explorer(RecordAdapter(karate.main.run()))
    assert explorer.figure().scene["focus"] == explorer.state.node
    link = {"node": "4", "changes": "head.0.1", "steps": "0.0", "right": "contribution"}
    assert {each.name for each in explorer.follow_link(link)} == {"change", "steps", "right"}
    assert explorer.reply({"steps": [0, 0]})["problem"]
    assert explorer.reply({"change": "head.0.1"})["problem"]
    assert explorer.act({"node": 8})["focus"] == 8
    assert explorer.state == ViewState(node=8)


def test_the_apps_frame_loads_without_torch():
    code = "import sys, gatviz.ui.shell, gatviz.ui.server.routes; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
