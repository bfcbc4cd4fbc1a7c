import io

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from torch_geometric.data import Data

import gatviz
from tests.records.examples import TwoLayers, directed, own_model, typed_and_pooled, typed_table

DATA, MODEL = directed(), TwoLayers(5)
PAIRS = MODEL.pairs(DATA)
EDGES, ALPHAS = PAIRS[0][0].numpy(), [alpha.detach().numpy() for _, alpha in PAIRS]


def dense(alpha):
    """[heads, receivers, senders]."""
    cube = np.zeros((alpha.shape[1], 12, 12), np.float32)
    cube[:, EDGES[1], EDGES[0]] = alpha.T
    return cube


class Foreign:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


CUBES = [dense(alpha) for alpha in ALPHAS]
FORMS = {
    "numpy": (EDGES, ALPHAS),
    "torch with gradients": (PAIRS[0][0], [alpha for _, alpha in PAIRS]),
    "lists": (EDGES.tolist(), [alpha.tolist() for alpha in ALPHAS]),
    "foreign": (Foreign(EDGES), [Foreign(alpha) for alpha in ALPHAS]),
    "DGL's": (tuple(PAIRS[0][0]), [alpha[..., None] for alpha in ALPHAS]),
    "one head as a vector": (EDGES, [ALPHAS[0], ALPHAS[1][:, 0]]),
    "heads first": (EDGES.T, [alpha.T for alpha in ALPHAS]),
    "receivers first": (EDGES[::-1], ALPHAS),
    "edges for each layer": ([EDGES, EDGES[:, ::-1]], [ALPHAS[0], ALPHAS[1][::-1]]),
    "pairs alone": (PAIRS,),
    "pairs and the graph": (DATA.edge_index, PAIRS),
    "loops that the layer added": (DATA.edge_index, ALPHAS),
    "the data's edges": (None, ALPHAS, DATA),
    "matrices": (None, CUBES),
    "matrices and the graph": (DATA.edge_index, CUBES),
    "columns that sum to 1": (None, [cube.transpose(0, 2, 1) for cube in CUBES]),
    "heads last": (None, [cube.transpose(1, 2, 0) for cube in CUBES]),
    "a batch of one": (None, [torch.tensor(cube)[None] for cube in CUBES]),
    "sparse": (
        None,
        [
            torch.tensor(CUBES[0].transpose(1, 2, 0)).to_sparse(2),
            sparse.csr_matrix(CUBES[1][0].T),
        ],
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_pygs_own_weights(form):
    record = gatviz.from_weights(*FORMS[form])
    assert record.config.heads == (3, 1)
    for layer, cube in zip(record.layers, CUBES, strict=True):
        assert len(layer.senders) == EDGES.shape[1]
        np.testing.assert_array_equal(cube[:, layer.receivers, layer.senders].T, layer.weights)
        degrees = np.bincount(EDGES[1])
        np.testing.assert_allclose(
            layer.gcn, (degrees[layer.senders] * degrees[layer.receivers]) ** -0.5, rtol=1e-6
        )


@pytest.mark.parametrize(
    "given",
    [(EDGES, ALPHAS[0]), (EDGES, ALPHAS[0].tolist()), (PAIRS[0],), (CUBES[0],)],
    ids=["array", "lists", "pair", "matrices"],
)
def test_one_layer_needs_no_list(given):
    assert gatviz.from_weights(*given).config.heads == (3,)


def test_as_many_heads_as_nodes():
    cube = torch.randn(4, 4, 4, generator=torch.Generator().manual_seed(0)).softmax(2).numpy()
    with pytest.raises(gatviz.GatvizError, match="axes="):
        gatviz.from_weights(None, [cube])
    record = gatviz.from_weights(None, [cube], axes=("head", "receiver", "sender"))
    np.testing.assert_array_equal(record.layers[0].weights, cube.reshape(4, -1).T)
    assert record.config.all_pairs


def test_sums_at_both_ends_are_asked_about():
    ring, weights = [[0, 1, 2, 0, 1, 2], [1, 2, 0, 0, 1, 2]], [[0.25] * 3 + [0.75] * 3]
    with pytest.raises(gatviz.GatvizError, match="flow='source_to_target' or"):
        gatviz.from_weights(ring, weights)
    assert gatviz.from_weights(ring, weights, flow="target_to_source").layers[0].senders[1] == 1


def test_weights_that_do_not_sum_to_1_need_a_direction_and_get_a_note():
    with pytest.raises(gatviz.GatvizError, match=r"do not sum to 1.*flow="):
        gatviz.from_weights(EDGES, [2 * ALPHAS[0]])
    record = gatviz.from_weights(EDGES, [ALPHAS[0], 2 * ALPHAS[1]])
    assert record.layers[1].weights.max() == 2
    assert "Layer 1's weights do not sum to 1" in record.notes[0]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ((EDGES, [ALPHAS[0] - 0.5]), "negative"),
        ((EDGES, [ALPHAS[0] * np.nan]), "NaN"),
        ((EDGES, [ALPHAS[0][1:]]), "fits neither"),
        ((None, ALPHAS), "give edge_index"),
        ((EDGES - 1, ALPHAS), "whole numbers"),
        ((EDGES + 10**12, ALPHAS), "limit"),
        ((EDGES + 1, ALPHAS, DATA), "data has 12 nodes"),
        ((EDGES, []), "empty"),
        ((EDGES, ["a"]), "array of numbers"),
        ((None, [np.stack([CUBES[1]] * 2)]), "batch"),
        (([EDGES] * 3, ALPHAS), "3 of edge_index"),
        ((EDGES, ALPHAS, [DATA, DATA]), "graph="),
        ((EDGES, ALPHAS, DATA, np.zeros((5, 3))), "row for each"),
        ((EDGES, ALPHAS, DATA, DATA.y), "whole numbers"),
        ((typed_table().drop(columns="weight"),), "no column 'weight'"),
    ],
)
def test_refusals(given, cause):
    with pytest.raises(gatviz.GatvizError, match=cause):
        gatviz.from_weights(*given)


def test_what_a_prediction_is_never_follows_from_its_range():
    small = np.full(12, 0.01)
    binary = Data(DATA.x, DATA.edge_index, y=DATA.y % 2)
    for data in (None, binary):
        unknown = gatviz.from_weights(EDGES, ALPHAS, data, small)
        assert not unknown.config.task.objective.predicts
        assert "returns=" in unknown.notes[0]
    for returns, chance in (("logits", 0.5025), ("probabilities", 0.01)):
        record = gatviz.from_weights(EDGES, ALPHAS, binary, small, returns=returns)
        np.testing.assert_allclose(record.prediction[:, 1], chance, rtol=1e-4)


def test_predictions_names_and_n_id_follow_the_rows():
    logits, data = MODEL(DATA.x, DATA.edge_index), DATA.clone()
    data.n_id = torch.arange(12).flip(0) * 10
    names = {"node_names": list("abcdefghijkl"), "class_names": ["x", "y", "z"]}
    for given in (logits, logits.softmax(1), logits.log_softmax(1)):
        record = gatviz.from_weights(EDGES, ALPHAS, data, given, **names)
        np.testing.assert_allclose(record.prediction[::-1], logits.softmax(1).detach(), atol=1e-6)
    assert (record.naming.name(110), record.config.task.outputs) == ("a", ("x", "y", "z"))
    assert record.layers[0].receivers.max() == 110


def test_a_record_does_not_share_the_users_arrays():
    alpha = ALPHAS[0].copy()
    record = gatviz.from_weights(EDGES, [alpha])
    alpha[:] = 0
    assert record.layers[0].weights.sum() == pytest.approx(36)


@pytest.mark.parametrize("make", [own_model, typed_and_pooled])
def test_a_table_comes_back_through_csv(make):
    frame = make().to_frame()
    shuffled = frame.sample(frac=1, random_state=0).to_csv()
    again = gatviz.from_weights(pd.read_csv(io.StringIO(shuffled))).to_frame()
    keys = [name for name in frame if name not in ("score", "weight", "gcn")]
    pd.testing.assert_frame_equal(*(f.sort_values(keys, ignore_index=True) for f in (again, frame)))


def test_uniform_is_within_the_relation_where_the_weights_sum_to_1():
    record = gatviz.from_weights(typed_table())
    frame = record.to_frame().assign(uniform=record.layers[0].uniform_weights)
    shares = frame.groupby("relation").uniform.first().to_dict()
    assert shares == pytest.approx({"writes": 1 / 2, "cites": 1 / 3, "written by": 1})
    assert record.naming.name(record.naming.find(("author", 4))) == "author 4"


def test_pooling_rows_have_no_receiver():
    rows = typed_and_pooled().to_frame().query("kind == 'pooling'")
    assert rows.receiver.isna().all()
    assert rows[["layer", "head", "weight"]].to_numpy().tolist() == [
        [1, 0, 0.5],
        [1, 0, 0.5],
        [1, 1, 0.25],
        [1, 1, 0.75],
    ]
