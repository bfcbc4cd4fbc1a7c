"""The layer's output, recomputed from nothing but the numbers on display."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import gatviz
from gatviz.catalogue.scorers import SCORERS
from gatviz.nn.scorers import Scorer
from tests.graphs import awkward_graph, small_model

CLOSE = {"atol": 5e-3, "rtol": 5e-3}


def numbers(line):
    return [np.array(term["values"]) for term in line["terms"] if "values" in term]


def score_from(line, scorer):
    shown = numbers(line)
    if scorer == "gat":
        total = sum(shown[:-1])
        return np.maximum(total, 0.2 * total).item()
    if scorer in ("gatv2", "mlp"):
        total = sum(shown[1:-2])
        return shown[0] @ (np.tanh(total) if scorer == "mlp" else np.maximum(total, 0.2 * total))
    return (
        shown[0].item()
        if len(shown) == 1
        else shown[0] @ shown[1] + sum(shown[3:-1], np.zeros(1)).item()
    )


@pytest.mark.parametrize("edge_features", [False, True])
@pytest.mark.parametrize("scorer", SCORERS)
def test_the_displayed_numbers_give_the_output(scorer, edge_features):
    data = awkward_graph("directed", 1, edge_features)
    model = small_model(data, scorer)
    attention, node = gatviz.record(model, data), 3
    batch = model.batch(model.adapt(attention.whole_graph), torch.arange(14))
    hidden = model.stage(0)(batch.features, batch.blocks[0])[0][node].detach()
    for layer, expected in enumerate((hidden, attention.outputs[node])):
        heads = []
        for head in range(model.heads[layer]):
            steps = gatviz.draw(attention, node, steps=(layer, head)).scene["steps"]["steps"]
            project, score, softmax, total, activation, merge = (step["own"] for step in steps)
            values = np.array([numbers(line)[0] for line in project])
            scores = np.array([score_from(line, scorer) for line in score])
            weights = scores if scorer == "gcn" else np.exp(scores) / np.exp(scores).sum()
            np.testing.assert_allclose(
                [numbers(line)[-1].item() for line in softmax[:-1]], weights, **CLOSE
            )
            summed = weights @ values
            np.testing.assert_allclose(numbers(total[-1])[0], summed, **CLOSE)
            gcn = [numbers(line)[0].item() for line in steps[2]["gcn"][:-1]]
            np.testing.assert_allclose(numbers(steps[3]["gcn"][-1])[0], gcn @ values, **CLOSE)
            biased = summed + numbers(activation[-1])[1] if layer == 0 else summed
            heads.append(np.where(biased > 0, biased, np.expm1(biased)) if layer == 0 else summed)
        output = np.concatenate(heads) if layer == 0 else np.mean(heads, 0) + numbers(merge[-1])[1]
        np.testing.assert_allclose(output, expected, **CLOSE)
        np.testing.assert_allclose(merge[-1]["vector"], expected, **CLOSE)


class Nearest(Scorer):
    def queries_and_keys(self, h, z, block):
        return block.keep_receivers(z), z

    def forward(self, queries, keys, block):
        return -(queries[block.edges.receivers] - keys[block.edges.senders]).square().sum(-1)


def test_a_new_scorer_has_steps_without_describing_itself(monkeypatch):
    monkeypatch.setitem(SCORERS, "gat", replace(SCORERS["gat"], definition=f"{__name__}:Nearest"))
    data = awkward_graph("directed", 1)
    attention = gatviz.record(small_model(data, "gat"), data)
    project, score, *_ = gatviz.draw(attention, 3, steps=(0, 1)).scene["steps"]["steps"]
    values = {line["label"]: numbers(line)[0] for line in project["own"]}
    expected = [-np.square(value - values["3"]).sum() for value in values.values()]
    np.testing.assert_allclose([numbers(line)[0][0] for line in score["own"]], expected, **CLOSE)
    assert "fixed" not in score["says"]


def test_a_hubs_sums_stay_exact(dataset):
    attention = gatviz.record(gatviz.load_model("pubmed-gatv2"), dataset("pubmed"), nodes=[11450])
    steps = gatviz.draw(attention, 11450, steps=(1, 2)).scene["steps"]
    *parts, total = steps["steps"][3]["own"]
    assert (len(steps["senders"]), parts[-1]["label"]) == (12, "160 more")
    np.testing.assert_allclose(
        np.sum([line["vector"] for line in parts], 0), total["vector"], **CLOSE
    )
    np.testing.assert_allclose(
        steps["steps"][5]["own"][-1]["vector"], attention.outputs[0], **CLOSE
    )


@pytest.mark.parametrize("name", ["esol-gatv2", "esol-dot-transformer"])
def test_a_molecules_last_step_is_what_its_readout_gets(name):
    model = gatviz.load_model(name)
    attention = gatviz.record(model, gatviz.read("CC(=O)O"), changes=["uniform.1"])
    steps = gatviz.draw(attention, 1, steps=(len(model.heads) - 1, 0)).scene["steps"]
    found = model.read_out(torch.tensor([steps["steps"][5]["own"][-1]["vector"]]))
    np.testing.assert_allclose(found[0], attention.node_outputs[1], **CLOSE)


def test_a_node_that_hears_no_one_has_steps_too(dataset):
    attention = gatviz.record(gatviz.load_model("lookup-gatv2"), dataset("lookup"))
    assert gatviz.draw(attention, 15, steps=(0, 0)).scene["steps"]["senders"] == []
