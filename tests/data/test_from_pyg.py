import pytest
import torch
from torch_geometric.data import Data
from torch_geometric.datasets import KarateClub

import gatviz
from gatviz.data.from_pyg import as_dataset
from tests.graphs import awkward_graph


def test_masks_are_used():
    data = awkward_graph("directed", 0, nodes=30)
    for part, remainder in (("train", 0), ("val", 1), ("test", 2)):
        data[f"{part}_mask"] = torch.arange(30) % 3 == remainder
    split = as_dataset(data).splits["given"]
    assert [part.tolist() for part in split] == [list(range(k, 30, 3)) for k in range(3)]
    assert gatviz.train(data, epochs=2).card.split == "given"


def test_missing_masks_are_filled_from_spare_labels():
    data = KarateClub()[0]
    split = as_dataset(data).splits["given"]
    assert torch.equal(split.train, data.train_mask.nonzero().flatten())
    assert sorted(torch.cat(split).tolist()) == list(range(34))


def test_a_list_of_graphs_is_a_graph_task():
    graphs = [awkward_graph("undirected", seed, nodes=4 + seed % 7) for seed in range(400)]
    for graph in graphs:
        graph.y = 100 + 10 * graph.x[:, :1].sum(0)
    model = gatviz.train(graphs, "gatv2", epochs=15)
    assert model.metrics["metric"] == "rmse"
    assert model.metrics["test"] < torch.cat([graph.y for graph in graphs]).std() / 2


EDGE = torch.tensor([[0], [1]])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("pubmed", "load_dataset"),
        (Data(edge_index=EDGE, num_nodes=2), "has no x"),
        (Data(x=torch.eye(2)), "needs an edge_index"),
        (Data(x=torch.eye(2), edge_index=EDGE + 1), "outside 0 to 1"),
        (Data(x=torch.eye(2) / 0, edge_index=EDGE), "NaN"),
        (Data(x=torch.eye(2), edge_index=EDGE, edge_attr=torch.ones(3)), "edge_attr has 3 rows"),
        (Data(x=torch.eye(2), edge_index=EDGE), "no labels"),
        (Data(x=torch.eye(2), edge_index=EDGE, y=torch.tensor([0, 1])), "too few"),
    ],
)
def test_faults_are_named(data, cause):
    with pytest.raises(gatviz.GatvizError, match=cause):
        gatviz.train(data)
