"""Each method's answer to: which neighbours, or atoms, decide this prediction?"""

from collections.abc import Sequence

import numpy as np
import torch

from gatviz.analysis.attribution.contributions import contributions_to
from gatviz.analysis.attribution.gradients import gnn_explainer, integrated_gradients
from gatviz.analysis.statistics.flow import edge_flows
from gatviz.analysis.statistics.shares import Shares
from gatviz.attention.adapters.adapter import Adapter, rerun
from gatviz.attention.adapters.masked import Case
from gatviz.core.progress import Progress
from gatviz.data.naming import Naming

BY_GRADIENT = {"integrated gradients": integrated_gradients, "GNNExplainer": gnn_explainer}
# Each formula that reads the attention, and the same formula with uniform weights.
UNIFORM_CONTROLS = {"raw attention": "uniform attention", "flow": "uniform flow"}
RANDOM = "random"
MAX_NEIGHBOURS = 12


class Prediction:
    """One example, recorded alone, with the candidates that might explain it."""

    def __init__(self, adapter: Adapter, example: int, output: int | None = None) -> None:
        data, task = adapter.data, adapter.config.task
        self.adapter, self.example, self.level = adapter, example, task.level
        first = self.level.nodes_of(data.graph, torch.from_numpy(np.array([example])))[:1].numpy()
        graph, within = (int(each[0]) for each in Naming(data, None).locate(first))
        self.node = self.level.target(within)
        self.attention = adapter.run(graph, np.array([within]))
        self.contributions = contributions_to(self.attention, self.node, output)
        self.direction = task.objective.direction(task, self.contributions.output)
        self.candidates = self.contributions.nodes
        if self.node is not None:
            edges = data.graph.select(graph).edges
            senders = edges.senders[edges.offsets[self.node] : edges.offsets[self.node + 1]].numpy()
            chosen = np.random.default_rng(example).permutation(senders[senders != self.node])
            self.candidates = np.sort(chosen[:MAX_NEIGHBOURS])

    @property
    def case(self) -> Case:
        return Case(
            self.example, self.candidates + self.attention.naming.span.start, self.direction
        )

    def effects(self) -> np.ndarray:
        """What really happens: the fall in the output when each edge, or atom, is removed."""
        changes = [self.level.removal(each, self.node) for each in self.candidates.tolist()]
        after = np.concatenate([rerun(self.attention, change).outputs for change in changes])
        return (self.attention.outputs - after) @ self.direction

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
    groups = predictions[0].adapter.masked([each.case for each in predictions])
    for done, masked in enumerate(groups):
        for step, name in enumerate(gradients):
            if progress:
                progress(f"Running {name}", (done + step / 3) / len(groups))
            for case, values in zip(masked.cases, BY_GRADIENT[name](masked), strict=True):
                found[case.example][name] = values
    return list(found.values())
