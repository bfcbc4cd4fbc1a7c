"""What the training benchmark times: data, and the plan that every contender follows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

import torch

import gatviz
from gatviz.catalogue.datasets import dataset_row
from gatviz.core.graph import Graph
from gatviz.core.levels import NODE
from gatviz.core.objectives import CLASSES
from gatviz.core.tasks import Task
from gatviz.data.benchmarks.raw_files import is_ready
from gatviz.data.dataset import Dataset, Split, schema_of
from gatviz.training.plan import Plan, make_plan


class Workload(NamedTuple):
    title: str
    build: Callable[[], tuple[Dataset, Plan]]
    validates: bool = True
    needs: str = ""  # a data set, without which it is left out


def _plan(data: Dataset, scorer: str, recipe: str, **changes: float) -> tuple[Dataset, Plan]:
    plan = make_plan(data, scorer, recipe, changes={"epochs": 100_000}, sampled=False)
    changed = plan.recipe.changed({"anneal": False, **changes})
    return data, replace(
        plan, recipe=changed, config=replace(plan.config, architecture=changed.architecture)
    )


def _benchmark(name: str, recipe: str, scorer: str = "gat") -> Workload:
    title = f"{dataset_row(name).title} epoch, {recipe} recipe" + f", `{scorer}`" * (
        scorer != "gat"
    )
    return Workload(title, lambda: _plan(gatviz.load_dataset(name), scorer, recipe), needs=name)


def _labelled(graph: Graph, task: Task, labels: torch.Tensor, share: float) -> Dataset:
    order = torch.randperm(len(labels), generator=torch.Generator().manual_seed(0))
    cut = round(share * len(order))
    train, rest = (
        order[:cut].sort().values,
        (order[cut:] if share < 1 else order[:10]).sort().values,
    )
    split = Split(train, rest[::2], rest[1::2])
    return Dataset(
        "generated", graph, schema_of("generated", graph), task, labels, {"given": split}
    )


def _random_graph(nodes: int, edges: int, features: int) -> Graph:
    rng = torch.Generator().manual_seed(0)
    ends = torch.randint(nodes, (2, edges // 2), generator=rng)
    return Graph.build(
        torch.randn(nodes, features, generator=rng), torch.cat([ends, ends.flip(0)], 1)
    )


def _ppi() -> tuple[Dataset, Plan]:
    """One batch of two graphs, at the paper's widths."""
    graph, task = _random_graph(4500, 125_000, 50), dataset_row("ppi").task
    data = _labelled(
        graph, task, (graph.features.to_dense()[:, :1] > torch.linspace(-2, 2, 121)).float(), 1
    )
    return _plan(data, "gat", "inductive", channels=256, norm=False)


def _large(scorer: str) -> tuple[Dataset, Plan]:
    graph = _random_graph(170_000, 2_300_000, 128)
    task = Task(NODE, CLASSES, "accuracy", tuple(map(str, range(40))))
    data = _labelled(graph, task, graph.features.to_dense()[:, :40].argmax(1), 0.5)
    plain = dict.fromkeys(("dropout", "weight_dropout", "value_dropout"), 0.0)
    return _plan(data, scorer, "paper", channels=16, **plain)


def _molecules(name: str, count: int, atoms: int) -> Workload:
    """Where the data or RDKit is missing, rings of the same size and features stand in."""
    if find_spec("rdkit") and is_ready(dataset_row(name)):
        return _benchmark(name, "molecule")

    def build() -> tuple[Dataset, Plan]:
        rng, nodes = torch.Generator().manual_seed(0), torch.arange(count * atoms)
        bonds = torch.stack([nodes, nodes - nodes % atoms + (nodes + 1) % atoms])
        features = [
            torch.rand(size, generator=rng) for size in ((len(nodes), 70), (2 * len(nodes), 9))
        ]
        sizes = torch.full((count,), atoms)
        graph = Graph.build(
            features[0], torch.cat([bonds, bonds.flip(0)], 1), features[1], sizes=sizes
        )
        data = _labelled(graph, dataset_row(name).task, torch.randn(count, 1, generator=rng), 0.8)
        return _plan(data, "gat", "molecule", **dataset_row(name).recipes["molecule"])

    return Workload(f"{dataset_row(name).title}-shaped epoch", build)


WORKLOADS = {
    **{name: _benchmark(name, "paper") for name in ("cora", "citeseer", "pubmed")},
    "ppi": Workload("PPI-shaped step, paper model", _ppi, validates=False),
    "large": Workload("Step on 170k nodes and 2.3M edges", partial(_large, "gat"), validates=False),
    "esol": _molecules("esol", 1128, 13),
    "lipophilicity": _molecules("lipophilicity", 4200, 27),
    **{name: _benchmark(name, "full") for name in ("tolokers", "photo", "coauthor_cs")},
    **{
        scorer: _benchmark("pubmed", "full", scorer)
        for scorer in ("gatv2", "dot", "uniform", "gcn")
    },
}
