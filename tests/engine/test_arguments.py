"""Every argument of every public function gives a result, or an error that names it."""

import inspect
import pickle
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch_geometric.datasets import KarateClub
from torch_geometric.nn.models import GAT

import gatviz
from gatviz import Change, GatvizError, analysis

pytest.importorskip("rdkit")
CHANGES = ("remove_edge", "remove_node", "switch_off", "force_uniform", "force_gcn", "parse")
NAMES = [
    *(name for name in gatviz.__all__ if name not in ("analysis", "GatvizError")),
    *(f"analysis.{name}" for name in analysis.__all__),
    *(f"Change.{name}" for name in CHANGES),
    "model.save",
    "figure.save",
]
# What a message may call an argument, when it is the value and not the type that is wrong.
ALSO_CALLED = {
    "changes": ["change"],
    "text": ["change"],
    "name": ["data set", "model"],
    "device": ["run on"],
    "target": ["column"],
    "beside": ["comparison"],
    "source": ["smiles", "molecule"],
    "graph": ["molecule"],
    "node": ["atom"],
    "steps": ["layer", "head"],
    "nodes": ["cannot open", "cannot read", "no such"],
    "features": ["column"],
    "output": ["class"],
    "weights": ["layer 0"],
    "edge_index": ["read the file"],
    "path": ["cannot open", "cannot read", "no such", "no file"],
    "data": ["features", "molecules", "column"],
}


@pytest.fixture(scope="module")
def things(private_home, tmp_path_factory):
    edges = tmp_path_factory.mktemp("files") / "ring.csv"
    edges.write_text("source,target\n" + "".join(f"n{k},n{(k + 1) % 30}\n" for k in range(30)))
    data, model = gatviz.load_dataset("karate"), gatviz.load_model("karate-gatv2")
    record = gatviz.record(model, data)
    return SimpleNamespace(
        data=data,
        model=model,
        record=record,
        figure=gatviz.draw(record, 8),
        edges=edges,
        saved=record.save(edges.with_name("run.gatviz")),
        molecule=gatviz.read("CCO"),
        esol=gatviz.load_model("esol-gatv2"),
    )


def good_call(name, t):
    """The function, and arguments that it accepts."""
    owner, _, last = name.rpartition(".")
    owners = {"": gatviz, "analysis": analysis, "Change": Change, **vars(t)}
    function = getattr(owners[owner], last)
    usual = {"attention": t.record, "model": t.model, "data": t.data, "node": 8, "examples": 1}
    usual |= {"one": 0, "other": 1, "layer": 0, "head": 0} if owner == "Change" else {}
    special = {
        "Change": {"kind": "node", "numbers": (1,)},
        "Change.parse": {"text": "node.1"},
        "load_dataset": {"name": "karate"},
        "load_model": {"name": "karate-gcn"},
        "load_record": {"path": t.saved},
        "from_weights": {
            "edge_index": np.array([[0, 1], [1, 0]]),
            "weights": [np.ones(2)],
            "data": None,
        },
        "predict": {"model": t.esol, "data": t.molecule},
        "read": {"source": t.edges},
        "train": {"epochs": 1},
        "with_target": {"data": t.molecule, "target": "crippen"},
        "analysis.bond_types": {"attention": gatviz.record(t.esol, t.molecule)},
        "analysis.seed_agreement": {"records": [t.record, t.record]},
        "analysis.what_if": {"changes": ["uniform.0"]},
        "model.save": {"path": "model.safetensors"},
        "figure.save": {"path": "figure.svg"},
    }
    wanted = inspect.signature(function).parameters
    return function, {k: v for k, v in usual.items() if k in wanted} | special.get(name, {})


def odd_values(t):
    """Those that nothing takes, and those that something does."""
    never = [object(), b"x", float("nan"), 1j, {1: object()}, [object()], [[1], [2, 3]]]
    numbers = [-1, 2.5, True, np.int64(-3), np.float32(0.5), torch.tensor(-1), torch.tensor(0.5)]
    arrays = [np.ones((2, 2)), np.array(["a", "b"]), torch.ones(3), (7, 99), ["?"]]
    return never, [None, "?", t.model, t.data, t.record, *numbers, *arrays]


@pytest.mark.parametrize("name", NAMES)
def test_a_wrong_argument_is_named(name, things, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    function, good = good_call(name, things)
    function(**good)
    never, sometimes = odd_values(things)
    arguments = set(inspect.signature(function).parameters) - {"kwargs", "settings"}
    faults = []
    for argument in sorted(arguments | ({"heads", "rate"} if name == "train" else set())):
        for index, value in enumerate(never + sometimes):
            try:
                function(**good | {argument: value})
                fault = "accepted" if index < len(never) else ""
            except GatvizError as error:
                words = [argument, *ALSO_CALLED.get(argument, [])]
                fault = "" if any(word in str(error).lower() for word in words) else str(error)
            except Exception as error:
                fault = repr(error)
            faults += [f"{argument}={value!r:.30}: {fault}"] * bool(fault)
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("whole", [np.int64, np.uint8, torch.tensor])
def test_numpy_and_torch_numbers_are_numbers(whole, things, tmp_path):
    train = partial(gatviz.train, things.data, device=torch.device("cpu"))
    model = train(epochs=whole(2), seed=whole(3), heads=whole(2), rate=np.float32(0.5))
    loaded = gatviz.load_model(model.save(tmp_path / "m.safetensors"), torch.device("cpu"))
    plain = train(epochs=2, seed=3, heads=2, rate=0.5)
    assert all(map(torch.equal, loaded.parameters(), plain.parameters()))
    numbers = {"node": 8, "layer": 1, "head": 1, "hops": 2, "magnify": 2, "output": 1}
    drawn = gatviz.draw(things.record, **{k: whole(v) for k, v in numbers.items()})
    assert drawn.to_html() == gatviz.draw(things.record, **numbers).to_html()
    assert str(Change.remove_edge(whole(3), whole(7))) == "edge.3.7"


def test_a_public_function_keeps_its_signature_and_can_go_to_another_process():
    assert list(inspect.signature(gatviz.survey).parameters)[:3] == ["model", "data", "examples"]
    for function in (gatviz.read, analysis.heads):
        assert pickle.loads(pickle.dumps(function)) is function
    with pytest.raises(GatvizError, match=r"load_dataset\(name, progress\).*'root'"):
        gatviz.load_dataset("karate", root=".")


MASK = np.isin(np.arange(34), [5, 9, 33])


@pytest.mark.parametrize(
    "nodes",
    [
        MASK,
        MASK.tolist(),
        MASK.astype(float),
        torch.tensor(MASK),
        torch.tensor(MASK).byte(),
        torch.tensor(MASK).nonzero(),
        list(torch.tensor([33, 5, 9])),
        {5, 9, 33},
    ],
)
def test_nodes_are_a_mask_or_indices(nodes, things):
    assert gatviz.record(things.model, things.data, nodes=nodes).nodes.tolist() == [5, 9, 33]


@pytest.mark.parametrize("nodes", [MASK[:20], MASK & False, [5, 34], [-1], np.array([1.5])])
def test_nodes_that_do_not_fit_are_refused(nodes, things):
    with pytest.raises(GatvizError, match="nodes"):
        gatviz.record(things.model, things.data, nodes=nodes)


@pytest.mark.parametrize("dtype", [torch.float64, torch.float16, torch.bfloat16])
def test_another_precision(dtype, things):
    data, theirs = KarateClub()[0], GAT(34, 8, num_layers=2, out_channels=4, heads=2)
    expected = gatviz.record(theirs, data).layers[1].weights
    found = gatviz.record(theirs.to(dtype), data).layers[1].weights
    np.testing.assert_allclose(found, expected, atol=0.02)
    for run in (gatviz.record, gatviz.survey):
        with pytest.raises(GatvizError, match=r"model\.float\(\)"):
            run(gatviz.load_model("karate-gat").to(dtype), things.data)


@pytest.mark.parametrize("argument", ["twin", "other"])
def test_a_second_record_must_be_of_the_same_graph(argument, things):
    def molecule(smiles):
        return gatviz.record(things.esol, gatviz.read(smiles))

    first = molecule("CCCO")
    assert gatviz.draw(first, **{argument: molecule("CCCO")}).scene["prediction_cards"]
    for smiles in ("CCCN", "CC(C)O", "OCCC", "CC=CO"):
        with pytest.raises(GatvizError, match=f"{argument} is a record of another molecule"):
            gatviz.draw(first, **{argument: molecule(smiles)})
    theirs, rewired, relabelled = GAT(34, 4, num_layers=1), KarateClub()[0], KarateClub()[0]
    rewired.edge_index, relabelled.x = rewired.edge_index[:, 2:], relabelled.x.flip(0)
    first = gatviz.record(theirs, KarateClub()[0])
    gatviz.draw(first, **{argument: gatviz.record(theirs, KarateClub()[0])})
    for data in (rewired, relabelled):
        with pytest.raises(GatvizError, match="another graph"):
            gatviz.draw(first, **{argument: gatviz.record(theirs, data)})
