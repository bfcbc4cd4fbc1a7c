import shutil

import numpy as np
import pytest
import torch
from rdkit import Chem
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles
from torch_geometric.datasets import KarateClub, Planetoid

import gatviz
from gatviz.core.paths import raw_data_dir
from gatviz.data.benchmarks.arrays import BUNDLED
from gatviz.data.splits import get_split


def real_edges(graph):
    senders, receivers = graph.edge_index.tolist()
    return {pair for pair in zip(senders, receivers, strict=True) if pair[0] != pair[1]}


@pytest.mark.parametrize(
    ("name", "nodes", "edges", "features", "split"),
    [
        ("pubmed", 19_717, 88_648, 500, (60, 500, 1000)),
        ("citeseer", 3327, 9104, 3703, (120, 500, 1000)),
        ("karate", 34, 156, 34, (8, 8, 18)),
        ("cora", 2708, 10_556, 1433, (140, 500, 1000)),
        ("minesweeper", 10_000, 78_804, 7, (5000, 2500, 2500)),
        ("texas", 183, 309, 1703, (87, 59, 37)),
        ("wisconsin", 251, 499, 1703, (120, 80, 51)),
    ],
)
def test_published_sizes(dataset, name, nodes, edges, features, split):
    data = dataset(name)
    assert data.graph.features.shape == (nodes, features)
    assert len(real_edges(data.graph)) == edges
    assert tuple(map(len, next(iter(data.splits.values())))) == split
    assert int(data.labels.max()) + 1 == len(data.task.outputs)


@pytest.mark.parametrize("name", ["PubMed", "CiteSeer", "Cora"])
def test_citation_graphs_equal_pygs(dataset, name, tmp_path):
    dataset("cora")
    shutil.copytree(raw_data_dir() / "Planetoid" / name / "raw", tmp_path / name / "raw")
    theirs, ours = Planetoid(tmp_path, name, split="full")[0], dataset(name.lower())
    assert torch.equal(ours.graph.features.to_dense(), theirs.x)
    assert real_edges(ours.graph) == set(map(tuple, theirs.edge_index.t().tolist()))
    real = theirs.x.sum(1) > 0
    assert torch.equal(ours.labels, theirs.y.where(real, -1))
    masks = (theirs.train_mask & real, theirs.val_mask, theirs.test_mask)
    for part, mask in zip(ours.splits["full"], masks, strict=True):
        assert torch.equal(part, mask.nonzero().flatten())


def test_bundled_files_are_small_and_hold_no_pickles():
    assert (BUNDLED / "pubmed.npz").stat().st_size < 5e6
    for path in BUNDLED.iterdir():
        with np.load(path, allow_pickle=False) as arrays:
            assert all(array.dtype.kind in "iuf" for array in arrays.values())


def test_class_names_are_in_label_order(dataset):
    data = dataset("pubmed")
    sizes = dict(zip(data.task.outputs, data.labels.bincount().tolist(), strict=True))
    assert sizes == {
        "Experimental diabetes": 4103,
        "Type 2 diabetes": 7739,
        "Type 1 diabetes": 7875,
    }


def test_cora_ml_words_fit_their_class(dataset):
    data = dataset("cora_ml")
    holders = data.graph.features.to_dense()[:, data.domain.vocabulary.index("genetic")] > 0
    assert data.task.outputs[data.labels[holders].mode().values] == "Genetic algorithms"


def test_karate_has_the_two_leaders_on_opposite_sides(dataset):
    data = dataset("karate")
    assert [data.task.outputs[data.labels[node]] for node in (0, 33)] == ["Mr. Hi", "Officer"]
    assert real_edges(data.graph) == set(map(tuple, KarateClub()[0].edge_index.t().tolist()))


def test_each_lookup_query_is_labelled_with_its_keys_value(dataset):
    data = dataset("lookup")
    graph, span = data.graph.select(7), data.node_range(7)
    assert real_edges(graph) == {(key, query) for key in range(10, 20) for query in range(10)}
    assert len(graph.edges) == 100
    for query in range(10):
        (key,) = [
            k
            for k in range(10, 20)
            if torch.equal(graph.features[k, :10], graph.features[query, :10])
        ]
        assert graph.features[key, 10:].argmax() == data.labels[span[query]]
    assert len(data.labels.view(len(data), 20).unique(dim=0)) == len(data)


@pytest.mark.parametrize(("name", "both_ways"), [("citeseer", True), ("texas", False)])
def test_random_edges_are_new_and_marked(dataset, name, both_ways):
    clean, noisy = dataset(name), dataset(f"{name}+random")
    planted = set(map(tuple, noisy.graph.edge_index[:, noisy.graph.planted].t().tolist()))
    assert planted == real_edges(noisy.graph) - real_edges(clean.graph)
    assert len(planted) == len(real_edges(clean.graph))
    assert ({pair[::-1] for pair in planted} == planted) == both_ways


def test_random_edges_are_refused_where_they_cannot_fit(dataset):
    with pytest.raises(gatviz.GatvizError, match="too dense"):
        gatviz.with_random_edges(dataset("karate"), ratio=20)


@pytest.mark.parametrize(
    ("split", "key"),
    [
        ("random", lambda mol: Chem.MolToSmiles(mol, isomericSmiles=False)),
        ("scaffold", lambda mol: MurckoScaffoldSmiles(mol=mol)),
    ],
)
def test_alike_molecules_stay_on_one_side_of_a_split(dataset, split, key):
    data = dataset("esol")
    parts = get_split(data, split)
    assert sorted(torch.cat(parts).tolist()) == list(range(1128))
    assert [round(len(part) / 1128, 1) for part in parts] == [0.8, 0.1, 0.1]
    keys = [{key(data.molecules[index]) for index in part} for part in parts]
    assert len(set.union(*keys)) == sum(map(len, keys))


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(gatviz.GatvizError, match="Did you mean 'pubmed'"):
        gatviz.load_dataset("pubmd")
