"""CUDA against the CPU, on bundled and generated data only."""

import copy

import numpy as np
import pytest
from torch.testing import assert_close

import gatviz
from gatviz.catalogue.datasets import dataset_row
from gatviz.catalogue.scorers import SCORERS
from gatviz.data.benchmarks.skewed import skewed
from gatviz.data.pyg.convert import as_dataset
from gatviz.nn.kernels import chunks
from tests.graphs import KINDS, awkward_graph, outputs_and_gradients, small_model

pytestmark = pytest.mark.gpu
ARCHITECTURES = {
    "node": {},
    "graph": {"level": "graph", "readout": "mlp", "residual": True, "norm": True},
    "all pairs": {"all_pairs": True, "positions": 4, "input_projection": True, "feed_forward": 2},
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("scorer", SCORERS)
def test_outputs_attention_and_gradients(scorer, architecture, kind):
    data = as_dataset([awkward_graph(kind, seed, edge_features=True) for seed in range(3)])
    on_cpu = small_model(data, scorer, **ARCHITECTURES[architecture])
    found = outputs_and_gradients(copy.deepcopy(on_cpu).cuda(), data)
    assert found[0].is_cuda
    assert_close(
        found, outputs_and_gradients(on_cpu, data), atol=2e-3, rtol=2e-3, check_device=False
    )


def test_a_shipped_model_records_the_same(dataset):
    models = [gatviz.load_model("pubmed-gatv2", device) for device in ("auto", "cpu")]
    assert models[0].device.type == "cuda"
    on_gpu, on_cpu = (gatviz.record(model, dataset("pubmed")).to_frame() for model in models)
    np.testing.assert_allclose(on_gpu.weight, on_cpu.weight, atol=1e-4)


@pytest.mark.parametrize(("name", "recipe"), [("citeseer", "paper"), ("lookup", "lookup")])
def test_training_learns_and_the_model_moves_to_the_cpu(dataset, name, recipe, tmp_path):
    model = gatviz.train(dataset(name), recipe=recipe)
    reference = gatviz.train(dataset(name), recipe=recipe, device="cpu")
    assert model.metrics["device"] == "cuda"
    assert model.metrics["test"] == pytest.approx(reference.metrics["test"], abs=0.04)
    moved = gatviz.load_model(model.save(tmp_path / "model.safetensors"), "cpu")
    outputs = [gatviz.record(each, dataset(name)).outputs for each in (model, moved)]
    np.testing.assert_allclose(*outputs, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("scorer", SCORERS)
def test_a_large_graph_trains_on_samples_and_in_chunks(scorer, monkeypatch):
    monkeypatch.setattr(chunks, "WHOLE", 0)
    data = skewed("million", dataset_row("million"), 10_000)
    on_gpu, on_cpu = (gatviz.train(data, scorer, sampled=True, device=d) for d in ("cuda", "cpu"))
    assert on_gpu.metrics["test"] == pytest.approx(on_cpu.metrics["test"], abs=0.05)
