from dataclasses import replace

import numpy as np
import pytest
import torch
from torch_geometric.data import Data

import gatviz
from gatviz import analysis
from gatviz.analysis.attribution.methods import Prediction, attributions
from gatviz.attention.adapters.gatviz_adapter import GatvizAdapter
from gatviz.catalogue.scorers import SCORERS
from gatviz.catalogue.shipped import SHIPPED
from gatviz.core.levels import GRAPH
from tests.graphs import small_model


def verdict_of(dataset, name):
    row = SHIPPED[name]
    models = map(gatviz.load_model, (name, row._replace(scorer="uniform").name))
    return analysis.verdict(
        *(gatviz.survey(model, dataset(row.dataset)) for model in models), examples=12
    )


def test_the_papers_cora_model_is_flat(dataset):
    verdict = verdict_of(dataset, "cora-gat-paper")
    assert verdict.answer.tolist()[:2] == ["no", "no"]
    assert "flat" in verdict.reason[0]


@pytest.mark.parametrize("name", ["lookup-gatv2", "citeseer+random-gatv2"])
def test_attention_matters_where_it_should(dataset, name):
    verdict = verdict_of(dataset, name)
    assert verdict.answer.tolist()[:2] == ["yes", "yes"]
    assert "Attention matters" in verdict.reason[1]


def signal_among_noise():
    """Each of 60 centres hears one flagged sender, which holds its class, and five that lie."""
    rng = torch.Generator().manual_seed(0)
    said, leaves = torch.randint(3, (60, 6), generator=rng), torch.arange(60, 420)
    x = torch.zeros(420, 4)
    x[leaves, said.flatten()] = 1
    x[leaves[::6], 3] = 1
    y = torch.cat([said[:, 0], torch.full((360,), -1)])
    return Data(x=x, edge_index=torch.stack([leaves, leaves // 6 - 10]), y=y, test_mask=y >= 0)


@pytest.mark.parametrize(
    ("sharpness", "answers"), [(4, ["yes", "yes", "yes"]), (0, ["no", "no", "no"])]
)
def test_attention_set_by_hand_and_constant_scores(sharpness, answers):
    data, models = signal_among_noise(), []
    for a in (sharpness, 0):
        model = small_model(data, "gatv2", layers=1, output_heads=1)
        state = {name: 0 * tensor for name, tensor in model.state_dict().items()}
        # The flag adds alike to every class, and so moves the score and not the prediction.
        state["stages.0.layer.project.weight"] = torch.cat([torch.eye(3) - 1 / 3, torch.ones(1, 3)])
        state["stages.0.layer.scorer.receiver.bias"] += 5
        state["stages.0.layer.scorer.a"] += a / 3
        model.load_state_dict(state)
        models.append(model)
    records = [gatviz.record(model, data, nodes=range(60)) for model in models]
    assert analysis.verdict(*records).answer.tolist() == answers


def test_known_truth_gets_an_auroc_and_controls_sit_near_chance(dataset):
    survey = gatviz.survey(gatviz.load_model("citeseer+random-gatv2"), dataset("citeseer+random"))
    table = analysis.faithfulness(survey).set_index("method")
    assert table.auroc_low["raw attention"] > table.auroc["uniform attention"] == 0.5
    assert abs(table.agreement["random"]) < 0.25


def test_integrated_gradients_add_up_to_the_change_in_the_output():
    model, data = gatviz.load_model("esol-gatv2"), gatviz.read("CCO\nc1ccccc1Cl")
    predictions = [Prediction(GatvizAdapter(model, data), graph) for graph in range(2)]
    found = attributions(predictions, gradients=["integrated gradients"])
    data.graph.features.zero_()
    for graph, prediction in enumerate(predictions):
        change = prediction.attention.outputs - gatviz.record(model, data, graph=graph).outputs
        assert found[graph]["integrated gradients"].sum() == pytest.approx(change.item(), abs=0.15)


@pytest.mark.parametrize("scorer", SCORERS)
@pytest.mark.parametrize("task", ["nodes", "molecules", "atoms"])
def test_every_analysis_runs_for_every_scorer(dataset, scorer, task):
    data = dataset("karate")
    if task != "nodes":
        data = gatviz.read(
            "\n".join("C" * k + end for k in range(2, 8) for end in ("O", "N", "(=O)O"))
        )
        data = gatviz.with_target(data, "gasteiger")
    if task == "molecules":
        task = replace(data.task, level=GRAPH)
        data = replace(data, task=task, labels=data.graph.ptr.diff()[:, None].float())
    survey = gatviz.survey(gatviz.train(data, scorer, epochs=2, layers=2), data)
    names = (
        "heads head_similarity head_importance attention_gain gain_parts class_matrix "
        "degree_profile node_map"
    )
    for name in [*names.split(), *["bond_types"] * bool(data.molecules)]:
        assert len(getattr(analysis, name)(survey))
    verdict = analysis.verdict(survey, examples=2)
    assert ("unavailable" in verdict.answer.tolist()[:2]) == (scorer == "gcn")
    assert (verdict.answer[0] == "no") >= (scorer == "uniform")
    assert np.isfinite(analysis.find(survey).value).all()
