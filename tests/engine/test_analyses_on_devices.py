"""Every analysis, for every task: on CUDA, and where there is none, under a hostile default."""

import copy

import pandas as pd
import pytest
import torch

import gatviz
from gatviz import analysis
from gatviz.data.pyg.convert import as_dataset
from tests.graphs import awkward_graph

CHANGES = ["node.2", "edge.0.1", "head.0.1", "neighbours.0", "uniform.1"]
OF_A_SURVEY = (
    "flatness", "heads", "head_similarity", "degree_profile", "find", "head_importance",
    "attention_gain",
)  # fmt: skip
LABELS = {
    "node classes": lambda x: x[:, :3].argmax(1),
    "node labels": lambda x: (x[:, :3] > 0).float(),
    "node quantity": lambda x: x[:, 0],
    "graph classes": lambda x: (x[:1, 0] > 0).long(),
    "graph quantity": lambda x: x.sum().view(1),
}


@pytest.fixture(params=LABELS)
def data(request):
    graphs = [awkward_graph("undirected", seed, edge_features=True) for seed in range(30)]
    for graph in graphs:
        graph.y = LABELS[request.param](graph.x)
    return as_dataset(graphs)


def every_table(model, data):
    sample, one = gatviz.survey(model, data), gatviz.record(model, data)
    return [
        *(getattr(analysis, name)(sample) for name in OF_A_SURVEY),
        analysis.seed_agreement([sample, sample]),
        analysis.node_map(sample).drop(columns=["x", "y"]),
        analysis.what_if(one, CHANGES, 0),
        analysis.flow(one, 0),
        analysis.contributions(one, 0),
        # GNNExplainer's random start differs between devices.
        analysis.faithfulness(sample, 3).query("method != 'GNNExplainer'")[["agreement"]],
    ]


def assert_alike(found, expected):
    for one, other in zip(found, expected, strict=True):
        pd.testing.assert_frame_equal(one, other, atol=0.02, rtol=0.02)


def test_no_analysis_makes_a_tensor_without_a_device(data):
    model = gatviz.train(data, "gatv2", epochs=3, device="cpu")
    expected = every_table(model, data)
    with torch.device("meta"):
        assert_alike(every_table(model, data), expected)


@pytest.mark.gpu
def test_cuda_trains_and_gives_the_cpus_tables(data):
    model = gatviz.train(data, "gatv2", epochs=3, device="cuda")
    assert model.device.type == "cuda"
    assert_alike(every_table(model, data), every_table(copy.deepcopy(model).cpu(), data))
