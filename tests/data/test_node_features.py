"""A model's scaling and words hold on every file that it is given."""

import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data

import gatviz
from gatviz.data.graphs.from_file import graph_dataset
from gatviz.data.graphs.node_features import as_model_sees
from gatviz.data.readers.graphs.raw_graph import RawGraph
from gatviz.data.readers.options import ReadOptions
from gatviz.data.targets.choose import label_columns


def people(count, oldest, seed=0):
    rng = np.random.default_rng(seed)
    ages = rng.integers(20, oldest + 1, count)
    return pd.DataFrame(
        {
            "id": [f"p{seed}-{k}" for k in range(count)],
            "age": ages,
            "team": rng.choice(["red", "blue", "green"], count),
            "group": np.where(ages > 50, "old", "young"),
        }
    )


def ties(nodes, heaviest=9.0):
    """A chain of people in order of age."""
    ids = nodes.sort_values("age")["id"].to_numpy()
    weights = np.linspace(1, heaviest, len(ids) - 1).round(2)
    return pd.DataFrame({"source": ids[:-1], "target": ids[1:], "weight": weights})


@pytest.fixture
def read(tmp_path):
    def write_and_read(nodes, edges, **options):
        nodes.to_csv(tmp_path / "nodes.csv", index=False)
        edges.to_csv(tmp_path / "edges.csv", index=False)
        return gatviz.read(tmp_path / "edges.csv", nodes=tmp_path / "nodes.csv", **options)

    return write_and_read


NODES = people(120, 80)
BOTH = {"features": ["age", "team"], "weights": True}


def test_the_young_stay_young_in_a_file_of_their_own(read, tmp_path):
    trained = gatviz.train(read(NODES, ties(NODES), features=["age"]), target="group", epochs=60)
    model, young = gatviz.load_model(trained.save(tmp_path / "m.safetensors")), people(40, 30, 1)
    assert repr(model.config.schema) == repr(trained.config.schema)
    for options in ({}, {"features": ["age"]}, {"features": ["team"], "weights": True}):
        outputs = gatviz.record(model, read(young, ties(young), **options)).outputs
        assert {model.config.task.outputs[k] for k in outputs.argmax(1)} == {"young"}


@pytest.mark.parametrize("options", [{}, {"features": ["age"]}, BOTH, {"weights": True}])
def test_a_component_gets_the_same_outputs_alone_as_in_the_training_file(options, read):
    young = people(15, 30, 1)
    edges = pd.concat([ties(young, 2), ties(NODES), ties(NODES.iloc[::3])])
    whole = read(pd.concat([young, NODES]), edges, **options)
    model = gatviz.train(whole, target="group", epochs=2)
    respelled = young.assign(team=young["team"].str.upper()).rename(columns=str.title)
    alone = read(respelled[["Id", "Team", "Age"]], ties(young, 2))
    places = [list(whole.node_names).index(name) for name in alone.node_names]
    expected = gatviz.record(model, whole).outputs[places]
    np.testing.assert_allclose(gatviz.record(model, alone).outputs, expected, atol=1e-5)


def test_features_follow_the_formula_and_other_words_are_noted(read):
    schema = read(NODES, ties(NODES), **BOTH).schema
    other = pd.DataFrame({"id": [*"abc"], "age": [20, 30, None], "team": ["Red", "pink", "blue"]})
    data = read(other, ties(other))
    seen = as_model_sees(data, schema)
    ages = (np.array([20, 30]) - NODES["age"].mean()) / NODES["age"].std(ddof=0)
    expected = [[ages[0], 0, 0, 1], [ages[1], 0, 0, 0], [0, 1, 0, 0]]
    np.testing.assert_allclose(seen.graph.features, expected, atol=1e-6)
    notes = " ".join(seen.notes)
    assert all(word in notes for word in ("'pink'", "'green'", "no 'age'"))
    assert "structure" not in notes
    assert as_model_sees(data, schema) is seen is as_model_sees(seen, schema)


@pytest.mark.parametrize(
    ("cause", "nodes", "edges"),
    [
        ("no column 'age'", NODES.drop(columns="age"), ties(NODES)),
        ("'age' must be numbers", NODES.assign(age=NODES["group"]), ties(NODES)),
        ("needs edge weights", NODES, ties(NODES).drop(columns="weight")),
    ],
)
def test_a_file_without_the_features_is_refused(cause, nodes, edges, read):
    schema = read(NODES, ties(NODES), **BOTH).schema
    with pytest.raises(gatviz.GatvizError, match=cause):
        as_model_sees(read(nodes, edges), schema)


def test_tensors_of_the_same_width_are_not_taken_for_scaled_columns(read):
    model = gatviz.train(read(NODES, ties(NODES), features=["age"]), target="group", epochs=1)
    raw = Data(x=torch.tensor([[25.0], [70.0]]), edge_index=torch.tensor([[0], [1]]))
    with pytest.raises(gatviz.GatvizError, match=r"gatviz\.read"):
        gatviz.record(model, raw)


@pytest.mark.parametrize(
    ("chosen", "first"), [(None, "Ann0"), ("", "0"), ("city", "city0"), ("label", "a (0)")]
)
def test_the_name_column_can_be_chosen_and_hides_no_target(chosen, first):
    raw = RawGraph(name_column=chosen)
    for k in range(8):
        raw.add_node(str(k), {"label": "ab"[k % 2], "Name": f"Ann{k}", "city": f"city{k}"})
    raw.add_edge("0", "1")
    data = graph_dataset(raw, "graph", ReadOptions())
    assert data.node_names[0] == first
    assert "label" in label_columns(data)
