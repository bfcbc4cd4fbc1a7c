"""Each method's answer to: which neighbours, or atoms, decide this prediction?"""

from collections.abc import Sequence

import numpy as np

from gatviz.analysis.attribution.contributions import contributions_to, direction
from gatviz.analysis.attribution.masks import (
    Case,
    gnn_explainer,
    integrated_gradients,
    masked_groups,
)
from gatviz.analysis.statistics.flow import edge_flows
from gatviz.analysis.statistics.shares import Shares
from gatviz.attention.recording import record, rerun
from gatviz.core.interventions import Change
from gatviz.core.progress import Progress
from gatviz.data.dataset import Dataset
from gatviz.data.naming import Naming
from gatviz.nn.model import Model

BY_GRADIENT = {"integrated gradients": integrated_gradients, "GNNExplainer": gnn_explainer}
# Each formula that reads the attention, and the same formula with uniform weights.
UNIFORM_CONTROLS = {"raw attention": "uniform attention", "flow": "uniform flow"}
RANDOM = "random"
MAX_NEIGHBOURS = 12


class Prediction:
    """One example, recorded alone, with the candidates that might explain it."""

    def __init__(
        self, model: Model, data: Dataset, example: int, output: int | None = None
    ) -> None:
        self.model, self.example, self.node = model, example, None
        graph = example
        if model.config.task.level == "node":
            graph, self.node = map(int, Naming(data, None).locate(np.array(example)))
        self.attention = record(
            model, data, graph=graph, nodes=None if self.node is None else [self.node]
        )
        self.contributions = contributions_to(self.attention, self.node, output)
        self.aim = direction(model.config.task, self.contributions.output)
        self.candidates = self.contributions.nodes
        if self.node is not None:
            edges = data.graph.select(graph).edges
            heard = edges.senders[edges.offsets[self.node] : edges.offsets[self.node + 1]].numpy()
            chosen = np.random.default_rng(example).permutation(heard[heard != self.node])
            self.candidates = np.sort(chosen[:MAX_NEIGHBOURS])

    @property
    def case(self) -> Case:
        return Case(self.example, self.candidates + self.attention.naming.span.start, self.aim)

    def effects(self) -> np.ndarray:
        """What really happens: the fall in the output when each edge, or atom, is removed."""
        changes = [
            Change.remove_node(each) if self.node is None else Change.remove_edge(each, self.node)
            for each in self.candidates.tolist()
        ]
        after = np.concatenate([rerun(self.attention, change).outputs for change in changes])
        return (self.attention.outputs - after) @ self.aim

    def read_off(self) -> dict[str, np.ndarray]:
        """The methods that need no more than the record."""
        found = {
            "contribution": self.contributions.amounts[
                np.searchsorted(self.contributions.nodes, self.candidates)
            ]
        }
        for uniform, (raw, flow) in enumerate((UNIFORM_CONTROLS, UNIFORM_CONTROLS.values())):
            layers = [
                (s.layer.senders, s.layer.receivers, (s.uniform if uniform else s.mean)[:, 0])
                for s in map(Shares, self.attention.layers)
            ]
            found[raw] = np.sum([self._given(*layer) for layer in layers], 0)
            found[flow] = self._given(*edge_flows(self.attention, self.node, bool(uniform)))
        return found | {RANDOM: np.random.default_rng(self.example).random(len(self.candidates))}

    def _given(self, senders: np.ndarray, receivers: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """What each candidate gets from the node, or from all the graph's nodes."""
        counted = amounts if self.node is None else amounts * (receivers == self.node)
        return np.bincount(senders, counted, self.attention.num_nodes)[self.candidates]


def attributions(
    predictions: Sequence[Prediction],
    progress: Progress | None = None,
    gradients: Sequence[str] = tuple(BY_GRADIENT),
) -> list[dict[str, np.ndarray]]:
    """For each prediction, every method's number for each candidate."""
    found = {each.example: each.read_off() for each in predictions}
    first = predictions[0]
    groups = masked_groups(first.model, first.attention.data, [each.case for each in predictions])
    for done, (cases, masked) in enumerate(groups):
        for step, name in enumerate(gradients):
            if progress:
                progress(f"Running {name}", (done + step / 3) / len(groups))
            for case, values in zip(cases, BY_GRADIENT[name](masked), strict=True):
                found[case.example][name] = values
    return list(found.values())
