import json
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from scipy.stats import mannwhitneyu

import gatviz
from gatviz.attention.record import EdgeOrigin
from gatviz.catalogue.shipped import SEED_SCORES, SHIPPED
from gatviz.core.paths import PRETRAINED
from gatviz.core.tensor_file import checksum
from gatviz.data.splits import get_split


def measure(model, data, examples):
    """With none of the training code's metrics."""
    if model.config.task.level == "graph":
        found = model(model.batch(model.adapt(data.graph), examples)).outputs.numpy()
    else:
        graphs = torch.bucketize(examples, data.graph.ptr[1:], right=True)
        found = np.concatenate(
            [
                gatviz.record(model, data, graph=k).outputs[
                    (examples[graphs == k] - data.graph.ptr[k]).numpy()
                ]
                for k in graphs.unique().tolist()
            ]
        )
    true, metric = data.labels[examples].numpy(), model.metrics["metric"]
    if metric == "rmse":
        return np.sqrt(np.mean((found - true) ** 2))
    if metric == "auc":
        margins = [found[true == side] @ [-1, 1] for side in (1, 0)]
        return mannwhitneyu(*margins).statistic / len(margins[0]) / len(margins[1])
    return np.mean(found.argmax(1) == true)


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_model_scores_what_it_says(dataset, name):
    model, data = gatviz.load_model(name), dataset(SHIPPED[name].dataset)
    assert (model.card.dataset, model.config.scorer, model.card.recipe) == SHIPPED[name]
    split = get_split(data, model.card.split)
    for part in ("val", "test"):
        assert measure(model, data, getattr(split, part)) == pytest.approx(
            model.metrics[part], abs=1e-4
        )


def test_the_shipped_folder_is_small_and_exactly_the_catalogue():
    assert set(PRETRAINED.iterdir()) == {SEED_SCORES, *(row.path for row in SHIPPED.values())}
    assert sum(path.stat().st_size for path in PRETRAINED.iterdir()) < 40e6
    assert not any(name.startswith("ppi") for name in SHIPPED)


def test_attention_earns_its_keep_where_the_docs_say_so(dataset):
    def score(name):
        return gatviz.load_model(name).metrics["test"]

    assert score("pubmed-gatv2") > score("pubmed-gcn") + 0.01
    assert min(score("minesweeper-gat"), score("minesweeper-gatv2")) >= 0.91
    noisy = gatviz.record(gatviz.load_model("citeseer+random-gatv2"), dataset("citeseer+random"))
    layer = noisy.layers[0]
    planted = layer.origin == EdgeOrigin.PLANTED
    real = ~planted & (layer.senders != layer.receivers)
    assert layer.weights[planted].mean() < layer.weights[real].mean()


def test_a_molecule_model_needs_no_data_and_sums_its_atoms(monkeypatch):
    monkeypatch.delenv("GATVIZ_DATA", raising=False)
    model = gatviz.load_model("esol-gat")
    ethanol, pyrene = (
        gatviz.record(model, gatviz.read(s)) for s in ("CCO", "c1cc2ccc3cccc4ccc(c1)c2c34")
    )
    assert ethanol.prediction > 0 > -5 > pyrene.prediction
    assert pyrene.node_outputs.shape == (16, 1)
    assert pyrene.node_outputs.sum() + float(model.bias) == pytest.approx(
        pyrene.prediction[0, 0], abs=1e-5
    )


def test_a_saved_model_opens_whole(dataset, tmp_path):
    model = gatviz.train(dataset("karate"), recipe="transformer", epochs=3, heads=2)
    opened = gatviz.load_model(model.save(tmp_path / "new" / "model.safetensors"))
    assert (opened.config, opened.card) == (model.config, model.card)
    torch.testing.assert_close(opened.state_dict(), model.state_dict(), rtol=0, atol=0)
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["model.safetensors"]


OLD = Path(__file__).parents[1] / "stored" / "format1" / "karate.safetensors"


@pytest.fixture(scope="module")
def new(tmp_path_factory):
    return gatviz.load_model(OLD).save(tmp_path_factory.mktemp("new") / "new.safetensors")


def rewritten(path, change, source=OLD, sign=False):
    with safe_open(source, "pt") as file:
        header = json.loads(file.metadata()["gatviz"])
    tensors = {name: tensor.clone() for name, tensor in load_file(source).items()}
    change(header, tensors)
    if sign:
        header["checksum"] = checksum(header, tensors)
    save_file(tensors, path, {"gatviz": json.dumps(header)})
    return path


def second_half_zeroed(path, source=OLD):
    content = source.read_bytes()
    half = (len(content) - 8 - int.from_bytes(content[:8], "little")) // 2
    path.write_bytes(content[:-half] + bytes(half))


FAULTS = {
    "cut off": lambda path: path.write_bytes(OLD.read_bytes()[:-40]),
    "never pickles": lambda path: torch.save({"w": torch.ones(2)}, path),
    "gatviz did not make it": lambda path: save_file({"w": torch.ones(2)}, path),
    "Upgrade gatviz": lambda path: rewritten(path, lambda h, t: h.update(format=99)),
    "cannot read": lambda path: rewritten(
        path, lambda h, t: h["config"].update(scorer="os:system")
    ),
    "do not fit": lambda path: rewritten(path, lambda h, t: t.pop("stages.0.layer.bias")),
    "is damaged": lambda path: rewritten(
        path, lambda h, t: h["config"]["design"].update(layers=10**9)
    ),
    "NaN": lambda path: rewritten(path, lambda h, t: t["stages.0.layer.bias"].fill_(torch.nan)),
    "run of its weights is zero": second_half_zeroed,
    "checksum": lambda path: rewritten(path, lambda h, t: h.update(format=2)),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_file_is_refused_with_the_cause(cause, tmp_path):
    FAULTS[cause](tmp_path / "model.safetensors")
    with pytest.raises(gatviz.GatvizError, match=cause):
        gatviz.load_model(tmp_path / "model.safetensors")


def test_a_format_1_bias_may_be_all_zero(tmp_path):
    source = OLD.with_name("molecules_classes.safetensors")

    def unlearn(header, tensors):
        for name in [name for name in tensors if name.endswith("bias")]:
            tensors[name].zero_()

    assert not gatviz.load_model(rewritten(tmp_path / "m.safetensors", unlearn, source)).bias.any()


def test_a_flipped_bit_is_refused_or_changes_nothing(new, tmp_path):
    content, model, rng = new.read_bytes(), gatviz.load_model(new), np.random.default_rng(0)
    refused = 0
    for place in rng.choice(len(content), 300, replace=False):
        flipped = bytearray(content)
        flipped[place] ^= 1 << rng.integers(8)
        (path := tmp_path / f"{place}.safetensors").write_bytes(flipped)
        try:
            opened = gatviz.load_model(path)
        except gatviz.GatvizError:
            refused += 1
            continue
        assert repr((opened.config, opened.card)) == repr((model.config, model.card))
        torch.testing.assert_close(opened.state_dict(), model.state_dict(), rtol=0, atol=0)
    assert refused > 290


@pytest.mark.parametrize(
    ("cause", "change"),
    [
        ("newer.*'hue'", lambda h, t: h["config"]["task"].update(hue=1)),
        ("newer.*'swish'", lambda h, t: h["config"]["architecture"].update(activation="swish")),
        ("newer.*'extra'", lambda h, t: t.update(extra=torch.ones(2))),
        (
            "damaged.*architecture.heads",
            lambda h, t: h["config"]["architecture"].update(heads=True),
        ),
        (
            "damaged.*architecture.dropout",
            lambda h, t: h["config"]["architecture"].update(dropout="0"),
        ),
        (r"damaged.*outputs\[1\]", lambda h, t: h["config"]["task"].update(outputs=["a", 2])),
        ("damaged.*task.outputs", lambda h, t: h["config"]["task"].update(outputs="ab")),
        ("damaged.*no 'val'", lambda h, t: h["card"]["metrics"].pop("val")),
        ("damaged.*card.elements", lambda h, t: h["card"].update(elements=None)),
        ("damaged.*encoding", lambda h, t: h["config"]["schema"].update(encoding={})),
    ],
)
def test_a_header_must_fit_its_types_even_with_a_right_checksum(cause, change, new, tmp_path):
    with pytest.raises(gatviz.GatvizError, match=cause):
        gatviz.load_model(rewritten(tmp_path / "model.safetensors", change, new, sign=True))


def test_a_field_with_a_default_may_be_absent(new, tmp_path):
    path = rewritten(tmp_path / "m.safetensors", lambda h, t: h["card"].pop("elements"), new, True)
    assert gatviz.load_model(path).card == gatviz.load_model(new).card


def test_a_model_refuses_other_features(dataset):
    with pytest.raises(gatviz.GatvizError, match=r"other features.*500.*3,703"):
        gatviz.record(gatviz.load_model("pubmed-gat"), dataset("citeseer"))
