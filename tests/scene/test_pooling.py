"""Attention pooling lies on nodes, and is never drawn as one node's edges."""

import json

import pytest
import torch
from rdkit import Chem
from torch import nn
from torch_geometric.nn import AttentionalAggregation, AttentiveFP
from torch_geometric.utils import from_smiles

import gatviz
from gatviz.explorer.explorer import Explorer
from tests.scene.own_models import opened, ring


class PoolsOnly(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.pool, self.out = AttentionalAggregation(nn.Linear(4, 1)), nn.Linear(4, 1)

    def forward(self, x, batch):
        return self.out(self.pool(x, batch))


def pooled(nodes):
    model, data = PoolsOnly(), ring(nodes)
    weights = model.pool.gate_nn(data.x).flatten().softmax(0).tolist()
    return gatviz.record(model, data, returns="values"), weights


def test_pooling_alone_is_drawn_as_its_softmax():
    attention, weights = pooled(6)
    figure = gatviz.draw(attention)
    view, style = opened(figure.scene)
    assert view["weights"] == pytest.approx(weights, abs=1e-5)
    assert view["ratios"] == pytest.approx([6 * weight for weight in weights], abs=1e-4)
    assert [spot["text"] for spot in style["spots"]] == [f"{weight:.2f}" for weight in weights]
    assert [spot["colour"] > 32 for spot in style["spots"]] == [w > 1 / 6 for w in weights]
    assert len(figure.scene["overview"]["guides"]) == 6
    assert b"The weights that pooling gives the 6 nodes." in figure.to_bytes(".svg")
    json.dumps(Explorer(attention.adapter).reply({"node": 2}), allow_nan=False)


def test_a_large_graph_says_how_much_is_hidden():
    attention, weights = pooled(150)
    scene = gatviz.draw(attention).scene
    assert f"Hidden: 50 with {sum(sorted(weights)[:50]):.0%}" in opened(scene)[1]["caption"]
    assert len(scene["overview"]["rows"]) == 150


@pytest.mark.parametrize("hydrogens", [False, True])
def test_attentive_fp_hears_only_along_bonds_and_pools_in_steps(hydrogens):
    data = from_smiles("CC(=O)OC", with_hydrogen=hydrogens)
    data.x, data.edge_attr = data.x.float(), data.edge_attr.float()
    model = AttentiveFP(9, 8, 1, edge_dim=3, num_layers=2, num_timesteps=2)
    attention = gatviz.record(model, data, returns="values")
    scene = gatviz.draw(attention, 0).scene
    molecule = Chem.MolFromSmiles(data.smiles)
    bonded = Chem.GetAdjacencyMatrix(Chem.AddHs(molecule) if hydrogens else molecule)
    assert scene["backdrop"]
    assert all(bonded[edge["sender"], edge["receiver"]] for edge in scene["edges"])
    assert [(row["title"], row["name"]) for row in scene["grid_rows"]][1:] == [
        ("Layer 1", "atom_convs.0"),
        ("Pooling 0", "mol_conv"),
        ("Pooling 1", "mol_conv"),
    ]
    view, style = opened(gatviz.draw(attention).scene)
    assert (view["layer"], len(style["spots"]), style["strands"]) == (3, len(bonded), [])
    explorer = Explorer(attention.adapter)
    assert explorer.follow_link({"layer": "2", "head": "0"}) == []
    assert b"Pooling 0 (mol_conv)" in explorer.export("svg").content
