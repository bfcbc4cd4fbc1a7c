import pytest
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.datasets import KarateClub
from torch_geometric.nn.models import GAT

import gatviz
from gatviz.data.pyg.convert import as_dataset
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


NODES = torch.arange(30)
FORMS = {
    "bool": lambda mask: mask,
    "numpy": lambda mask: mask.numpy(),
    "list": lambda mask: mask.tolist(),
    "zeros and ones": lambda mask: mask.long(),
    "indices": lambda mask: mask.nonzero().flatten().flip(0),
    "numpy indices": lambda mask: mask.nonzero().flatten().numpy(),
    "columns": lambda mask: torch.stack([mask, ~mask], 1),
}


def labelled(y=NODES % 3, **masks):
    ring = torch.stack([NODES, NODES.roll(1)])
    return Data(x=torch.eye(30), edge_index=ring, y=y, **masks)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("given", ["train val test", "val test", "test", "val", "train test"])
def test_any_masks_in_any_form_are_honoured(given, form):
    masks = {"train": NODES < 10, "val": NODES % 15 > 12, "test": (NODES > 19) & (NODES < 25)}
    data = labelled(**{f"{part}_mask": FORMS[form](masks[part]) for part in given.split()})
    for copies in (1, 3):
        split = as_dataset([data] * copies).splits["given"]._asdict()
        for part in given.split():
            assert split[part].tolist() == masks[part].repeat(copies).nonzero().flatten().tolist()
        used = torch.cat(list(split.values())).tolist()
        assert all(map(len, split.values()))
        assert len(set(used)) == len(used)
        assert len(used) == 30 * copies or given == "train val test"


@pytest.mark.parametrize("dtype", [torch.long, torch.int8, torch.float])
def test_minus_and_plus_one_are_two_classes(dtype):
    data = as_dataset(labelled((NODES % 2 * 2 - 1).to(dtype)), training=True)
    assert data.task.outputs == ("Class -1", "Class +1")
    assert torch.equal(data.labels, NODES % 2)


def test_a_negative_beside_classes_is_unknown():
    data = as_dataset(labelled(NODES % 3 - 1), training=True)
    assert torch.equal(data.labelled(), NODES[NODES % 3 > 0])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (labelled(NODES * 0), "single class"),
        (labelled(NODES % 2 - 1), "single class"),
        (labelled(NODES % 5 - 2), "could be classes"),
        (labelled(NODES % 3 - 1, train_mask=NODES < 20), "could be classes"),
        (labelled(NODES * 10**9), "y.float"),
        (labelled(train_mask=NODES < 20, test_mask=NODES > 15), "test_mask overlap in 4"),
        (labelled(val_mask=NODES > 20, test_mask=NODES > 20), "test_mask overlap in 9"),
    ],
)
def test_what_cannot_be_learned_can_still_be_recorded(data, cause):
    with pytest.raises(gatviz.GatvizError, match=cause):
        gatviz.train(data, epochs=1)
    assert len(gatviz.record(GAT(30, 3, num_layers=1), data).nodes) == 30


def pair(**changes):
    return Data(**{"x": torch.eye(2), "edge_index": EDGE, "y": torch.tensor(0.5)} | changes)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([pair(edge_index=EDGE + 1), pair()], "Graph 0: .* outside 0 to 1"),
        ([pair(), pair(edge_index=EDGE - 1)], "Graph 1: .* outside 0 to 1"),
        (Batch.from_data_list([pair(edge_index=EDGE + 1), pair()]), "own graph"),
        ([pair(), pair(x=torch.ones(2, 3))], "x differ in width"),
        ([pair(), pair(y=None)], "Graph 1 has no y"),
        ([pair(edge_attr=torch.ones(1)), pair()], "Graph 1 has no edge_attr"),
        (labelled(val_mask=NODES[:9] > 3), "val_mask must be"),
        (labelled(val_mask=[3, 30]), "val_mask is out of range"),
    ],
)
def test_each_graph_and_mask_is_checked(data, cause):
    with pytest.raises(gatviz.GatvizError, match=cause):
        as_dataset(data)
