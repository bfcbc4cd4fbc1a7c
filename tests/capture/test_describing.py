"""What a user's model returns, what its nodes are called, and a record that outlives training."""

import numpy as np
import pytest
import torch
from torch import nn
from torch_geometric import nn as pyg
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader

import gatviz
from tests.zoo import ZOO, Net, gat2, karate, molecules


class Constant(Net):
    def forward(self, x, edge_index):
        return 0 * self.a(x, edge_index) + 0.01


@pytest.mark.parametrize(
    ("returns", "chance"), [(None, 0.5025), ("logits", 0.5025), ("probabilities", 0.01)]
)
def test_the_range_of_an_output_says_nothing(returns, chance):
    data = karate()
    data.y = data.y % 2
    attention = gatviz.record(Constant(a=pyg.GATConv(8, 1)), data, returns=returns)
    np.testing.assert_allclose(attention.prediction[:, 1], chance, atol=1e-4)


def test_without_labels_or_returns_there_is_no_prediction():
    data = Data(karate().x, karate().edge_index)
    attention = gatviz.record(Constant(a=pyg.GATConv(8, 1)), data)
    assert not attention.config.task.objective.predicts
    with pytest.raises(gatviz.GatvizError, match="returns"):
        gatviz.record(gat2(), data, returns="logit")


def test_a_sampled_batch_keeps_its_numbers_and_takes_names():
    model, data, _ = ZOO["products_neighborloader"]()
    names = [f"member {node}" for node in data.n_id.tolist()]
    attention = gatviz.record(model, data, node_names=names, class_names=list("abcd"))
    assert attention.nodes.tolist() == sorted(data.n_id.tolist())
    assert attention.index_of("member 16") == 16
    assert attention.config.task.outputs == tuple("abcd")


def test_a_loader_of_molecules_gives_molecules():
    pytest.importorskip("rdkit")
    model, graphs, _ = ZOO["graph_classifier"]()
    attention = gatviz.record(model, DataLoader(graphs, 4, shuffle=True), graph=2)
    assert attention.data.molecules[2].GetNumAtoms() == attention.num_nodes == 3
    graphs = molecules(classes=True)
    graphs[1].smiles = "CC"
    assert not gatviz.record(model, graphs).data.molecules


def test_typed_nodes_are_found_by_type_and_number():
    model, data, _ = ZOO["to_hetero_gat"]()
    assert gatviz.record(model, data).index_of(("author", 7)) == 27


class Awkward(nn.Module):
    """Tied weights, a buffer, a lazy layer that never runs, and tensors as plain attributes."""

    def __init__(self):
        super().__init__()
        self.a, self.b, self.norm = pyg.GATConv(-1, 8), pyg.GATConv(8, 8), nn.BatchNorm1d(8)
        self.b.att_src, self.unused = self.a.att_src, pyg.Linear(-1, 2)
        self.scale = torch.ones(8, requires_grad=True)

    def forward(self, x, edge_index):
        self.hidden = self.norm(self.a(x, edge_index)) * self.scale
        return self.b(self.hidden, edge_index)[:, :4]


def test_a_record_does_not_change_when_its_model_trains_on():
    model, data = Awkward(), karate()
    with pytest.raises(gatviz.GatvizError, match="lazy"):
        gatviz.record(model, data)
    model(data.x, data.edge_index)
    attention, changes = gatviz.record(model, data), ["edge.0.1", "uniform.0"]
    expected = gatviz.record(model, data, changes=changes).prediction[0]
    learned = [each for each in model.parameters() if not nn.parameter.is_lazy(each)]
    optimiser = torch.optim.SGD([*learned, model.scale], 1)
    model(data.x, data.edge_index).square().mean().backward()
    optimiser.step()
    assert not np.allclose(gatviz.record(model, data).outputs, attention.outputs)
    np.testing.assert_allclose(gatviz.analysis.what_if(attention, changes, 0).after, expected)
