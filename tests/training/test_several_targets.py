import math

import numpy as np
import pytest
import torch
from torch_geometric.data import Data

import gatviz
from gatviz.analysis.evaluation.scoring import Scoring
from gatviz.core.errors import GatvizError
from gatviz.core.objectives import MULTILABEL, REGRESSION
from gatviz.data.read import read_upload
from gatviz.data.readers.upload import Upload
from gatviz.data.splits import get_split
from gatviz.training.labels import as_intervals
from gatviz.training.metrics import reported_score, score

INF, NAN = math.inf, math.nan
SMILES = ["C" * k + end for k in range(1, 16) for end in ("O", "N", "Cl", "F")]
SIZES = np.array([len(text) for text in SMILES]) / 4 + np.random.default_rng(0).normal(0, 0.2, 60)


def labelled(**columns):
    texts = {name: [str(cell) for cell in cells] for name, cells in columns.items()}
    data = read_upload(Upload("a.smi", "\n".join(SMILES).encode()))
    return gatviz.with_target(data.with_file(columns=texts), [*columns])


def trained(data):
    model = gatviz.train(data, epochs=4, layers=1, device="cpu")
    return model, gatviz.predict(model, data).filter(regex="^(predicted|probability)").to_numpy()


@pytest.mark.parametrize(("factor", "offset"), [(1e-7, 0), (1e9, 0), (1, 1e9)])
def test_the_unit_does_not_matter(factor, offset, tmp_path):
    plain, expected = trained(labelled(y=SIZES))
    model, found = trained(data := labelled(y=SIZES * factor + offset))
    np.testing.assert_allclose((found - offset) / factor, expected, atol=1e-3)
    assert model.metrics["test"] / factor == pytest.approx(plain.metrics["test"], abs=1e-3)
    assert "per_target" not in model.metrics

    record = gatviz.record(gatviz.load_model(model.save(tmp_path / "m.gatviz")), data, graph=9)
    assert (record.prediction[0, 0] - offset) / factor == pytest.approx(expected[9, 0], abs=1e-3)
    shown = (
        gatviz.draw(record).scene["prediction_cards"][1]["what"].replace("−", "-").replace(",", "")
    )
    assert float(shown) == pytest.approx(record.prediction[0, 0], rel=5e-3)


def test_a_bound_costs_only_on_its_wrong_side_and_a_gap_never():
    labels = torch.tensor([[[1, INF]], [[1, INF]], [[-INF, 0]], [[2, 2]], [[-INF, INF]]])
    outputs = torch.tensor([[5.0], [-1], [3], [1], [9]], requires_grad=True)
    loss = REGRESSION.loss(outputs, labels, robust=False)
    assert loss.item() == (0 + 4 + 9 + 1) / 4
    assert torch.autograd.grad(loss, outputs)[0].flatten().tolist() == [0, -1, 1.5, -0.5, 0]


def test_gaps_in_yes_or_no_labels_are_masked():
    labels = torch.tensor([[1, 0], [0, NAN], [1, 1], [NAN, 0]])
    logits = torch.tensor([[2.0, 0], [1, 9], [0, 0], [-9, -1]])
    assert float(score("auc", logits, labels)) == (0.5 + 0.75) / 2
    assert float(score("micro-f1", logits, labels)) == 2 * 1 / (2 + 3)
    expected = np.mean(np.log1p(np.exp([-2, 0, 1, 0, 0, -1])))
    assert float(MULTILABEL.loss(logits, as_intervals(labels), False)) == pytest.approx(expected)


def test_each_quantity_is_scored_on_its_exact_values(tmp_path):
    first = [f">{v}" if k % 4 == 0 else v for k, v in enumerate(SIZES)]
    data = labelled(a=first, b=["" if k % 3 == 0 else 1e6 * v for k, v in enumerate(SIZES)])
    model, found = trained(data)
    test = get_split(data, "random").test.numpy()
    for column, (name, every, truth) in enumerate([("a", 4, SIZES), ("b", 3, 1e6 * SIZES)]):
        rows = test[test % every > 0]
        rmse = np.sqrt(np.mean((found[rows, column] - truth[rows]) ** 2))
        assert model.metrics["per_target"][name]["test"] == pytest.approx(rmse, rel=1e-4)
    loaded = gatviz.load_model(model.save(tmp_path / "m.gatviz"))
    assert (loaded.config, loaded.metrics) == (model.config, model.metrics)
    card = gatviz.draw(gatviz.record(model, data, graph=0)).scene["prediction_cards"][0]
    assert (card["who"], card["what"]) == ("Measured", f"> {SIZES[0]:.3f}; no value")


def test_yes_or_no_columns_lose_no_positive_to_a_gap():
    amine = ["yes" if "N" in text else "no" for text in SMILES]
    data = labelled(amine=amine, long=["" if k % 2 else int(v > 2) for k, v in enumerate(SIZES)])
    assert data.labels[data.labelled(), 0].sum() == 15
    metrics = trained(data)[0].metrics
    assert [each["metric"] for each in metrics["per_target"].values()] == ["auc", "auc"]


def test_a_pyg_y_may_have_gaps():
    y = torch.randn(60, 2, generator=torch.Generator().manual_seed(0))
    y[::2, 0], y[1::2, 1] = NAN, NAN
    data = Data(x=torch.eye(60), edge_index=torch.tensor([[0], [1]]), y=y)
    model = gatviz.train(data, epochs=2, device="cpu")
    record = gatviz.record(model, data)
    assert Scoring(record).score(record) == pytest.approx(model.metrics["test"], rel=1e-5)


def test_one_class_is_never_a_perfect_score():
    assert math.isnan(
        reported_score("accuracy", torch.tensor([[0.0, 1]] * 3), torch.ones(3).long())
    )
    data = Data(x=torch.eye(20), edge_index=torch.tensor([[0], [1]]), y=torch.ones(20).long())
    with pytest.raises(GatvizError, match="class"):
        gatviz.train(data, epochs=1, device="cpu")
