"""A model such as GPS attends along edges in some layers, and over all pairs in others."""

import base64
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch_geometric.data import Data

import gatviz
from gatviz.attention.record import EdgeOrigin
from gatviz.render.svg.page import to_svg
from gatviz.scene.build import build_scene
from tests.graphs import small_model


@pytest.fixture(scope="module")
def mixed():
    """On the path 0-1-2-3. In layer 1, each node gives 0.7 to node 3 and 0.1 to the others."""
    data = Data(x=torch.eye(4), edge_index=torch.tensor([[0, 1, 1, 2, 2, 3], [1, 0, 2, 1, 3, 2]]))
    attention = gatviz.record(small_model(data, "gat"), data)
    receivers, senders = np.divmod(np.arange(16), 4)
    joined = abs(receivers - senders) <= 1
    weights = np.where(senders == 3, 0.7, 0.1)[:, None]
    dense = replace(
        attention.layers[0],
        senders=senders,
        receivers=receivers,
        scores=np.log(weights),
        weights=weights,
        gcn=np.where(joined, 0.4, np.nan),
        origin=np.where(joined, EdgeOrigin.DATA, EdgeOrigin.FILLER),
    )
    return replace(attention, layers=(attention.layers[0], dense))


def test_only_the_layer_over_all_pairs_has_a_matrix(mixed):
    scene = build_scene(mixed, 0, beside="matrix")
    assert {(view["layer"], "Matrix" in view["right"]) for view in scene["views"]} == {
        (0, False),
        (1, True),
    }
    cells = scene["styles"][scene["views"][scene["start"]]["right"]["Matrix"]]["cells"]
    assert list(base64.b64decode(cells)) == [11, 11, 11, 56] * 4  # 32 + 16 log2(4 weight)
    assert "Each row is a receiver" in to_svg(scene)
    with pytest.raises(gatviz.GatvizError, match="comparison"):
        build_scene(mixed, 0, layer=0, beside="matrix")


def test_the_layer_along_edges_gives_other_pairs_no_weight(mixed):
    scene = build_scene(mixed, 0, layer=0, head=0)
    view = scene["views"][scene["start"]]
    assert [row["note"] for row in scene["rows"]] == ["self", "", "no edge", "no edge"]
    assert view["weights"][2:] == [None, None]
    assert sum(view["ratios"][:2]) == pytest.approx(2, abs=1e-4)
    assert "Remove node 3" not in [offer["text"] for offer in scene["offers"]]


def test_a_transformer_on_a_complete_graph_still_has_a_matrix():
    attention = gatviz.record(gatviz.load_model("esol-dot-transformer"), gatviz.read("CO"))
    assert all("Matrix" in view["right"] for view in build_scene(attention, 0)["views"])
