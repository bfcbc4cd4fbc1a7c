"""Only examples that a model is known never to have seen are scored."""

import numpy as np
import pytest
import torch
from torch_geometric.nn import GAT

import gatviz
from gatviz import analysis
from gatviz.analysis.statistics.errors import held_out
from gatviz.data.splits import split_for
from tests.graphs import awkward_graph


def graph_with(**masks):
    data = awkward_graph("undirected", 0, nodes=60)
    for name, nodes in masks.items():
        data[f"{name}_mask"] = torch.isin(torch.arange(60), torch.tensor(nodes))
    return data


@pytest.mark.parametrize(
    ("masks", "scored", "surveyed"),
    [
        ({}, [], range(60)),
        ({"val": range(20)}, [], range(60)),
        ({"train": range(60)}, [], range(60)),
        ({"train": range(40), "val": range(40, 60)}, [], range(40, 60)),
        ({"train": range(30)}, range(30, 60), range(30, 60)),
        ({"train": range(30), "val": range(30, 40)}, range(40, 60), range(40, 60)),
        ({"train": range(30), "test": range(20, 50)}, range(30, 50), range(30, 50)),
        ({"test": range(5)}, range(5), range(5)),
    ],
)
def test_a_users_masks_decide_what_is_scored(masks, scored, surveyed):
    model, data = GAT(6, 4, 2, 3), graph_with(**masks)
    whole, survey = gatviz.record(model, data), gatviz.survey(model, data)
    assert held_out(whole).tolist() == list(scored)
    assert survey.examples.tolist() == list(surveyed)
    assert set(analysis.find(survey).node) <= set(surveyed)
    if not scored:
        with pytest.raises(gatviz.GatvizError, match="held out"):
            analysis.attention_gain(survey)


@pytest.mark.parametrize(("other", "scored"), [("val", []), ("test", range(20, 30))])
def test_a_users_model_is_scored_only_on_the_test_set_that_a_column_names(tmp_path, other, scored):
    rows = (f"{k},{k / 7:.2f},{'ab'[k % 2]},{'train' if k < 20 else other}\n" for k in range(30))
    (nodes := tmp_path / "nodes.csv").write_text("id,size,label,split\n" + "".join(rows))
    ring = (f"{k},{(k + 1) % 30}\n" for k in range(30))
    (edges := tmp_path / "edges.csv").write_text("source,target\n" + "".join(ring))
    data = gatviz.with_target(gatviz.read(edges, nodes=nodes), "label")
    record = gatviz.record(GAT(data.schema.node_width, 4, 2, 2), data)
    record.save(tmp_path / "run.gatviz")
    for each in (record, gatviz.load_record(tmp_path / "run.gatviz")):
        assert held_out(each).tolist() == list(scored)


def test_masks_that_were_dropped_after_training_leave_nothing_to_score():
    model = gatviz.train(graph_with(train=range(30), test=range(40, 60)), epochs=1)
    assert not len(held_out(gatviz.survey(model, graph_with())))


def test_training_nodes_are_neither_surveyed_nor_scored(dataset):
    model, data = gatviz.load_model("karate-gatv2"), dataset("karate")
    split = split_for(data, model.card)
    assert gatviz.survey(model, data).examples.tolist() == split.test.tolist()
    with pytest.raises(gatviz.GatvizError, match="no held-out example"):
        analysis.attention_gain(gatviz.record(model, data, nodes=split.train))


def test_another_file_is_all_held_out(tmp_path):
    sets = []
    for end in "ON":
        path = tmp_path / "chains.csv"
        path.write_text("smiles,y\n" + "".join(f"{'C' * k}{end},{k / 3}\n" for k in range(1, 31)))
        sets.append(gatviz.with_target(gatviz.read(path), "y"))
    model = gatviz.train(sets[0], epochs=1)
    own, other = (gatviz.survey(model, data) for data in sets)
    assert own.examples.tolist() == split_for(sets[0], model.card).test.tolist()
    assert np.array_equal(held_out(other), np.arange(30))
    assert "trained on another" in analysis.attention_gain(other).attrs["note"]
