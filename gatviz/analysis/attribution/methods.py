"""Each method's answer to: which neighbours, or atoms, decide this prediction?"""

from collections.abc import Sequence

import numpy as np
import torch

from gatviz.analysis.attribution.contributions import contributions_to
from gatviz.analysis.attribution.gradients import gnn_explainer, integrated_gradients
from gatviz.analysis.statistics.flow import edge_flows, why_no_flow
from gatviz.analysis.statistics.shares import Shares, find_sorted
from gatviz.attention.adapters.adapter import Adapter
from gatviz.attention.adapters.masked import Case
from gatviz.core.interventions import Changes, numbers_of, within
from gatviz.core.progress import Progress
from gatviz.nn.interventions import surviving

BY_GRADIENT = {"integrated gradients": integrated_gradients, "GNNExplainer": gnn_explainer}
# Each formula that reads the attention, and the same formula with uniform weights.
UNIFORM_CONTROLS = {"raw attention": "uniform attention", "flow": "uniform flow"}
RANDOM = "random"
MAX_NEIGHBOURS = 12


class Prediction:
    """One example, recorded alone, with the candidates that might explain it.

    `changes` number nodes over the whole data set. What they remove is no candidate.
    """

    def __init__(
        self, adapter: Adapter, example: int, output: int | None = None, changes: Changes = ()
    ) -> None:
        data, task = adapter.data, adapter.config.task
        self.adapter, self.example, self.level = adapter, example, task.level
        graph, first = adapter.locate(example)
        self.node, self.changes = self.level.target(first), changes
        made = within(changes, data.node_range(graph))
        self.attention = adapter.run(graph, np.array([first]), made)
        self.contributions = contributions_to(self.attention, self.node, output)
        self.direction = task.objective.direction(task, self.contributions.output)
        nodes = self.contributions.nodes
        self.candidates = nodes[~np.isin(nodes, numbers_of(made, "node"))]
        if self.node is not None:
            edges = data.graph.select(graph).edges
            senders = edges.senders[edges.offsets[self.node] : edges.offsets[self.node + 1]]
            left = surviving(made, senders, torch.full_like(senders, first)) & (senders != first)
            chosen = np.random.default_rng(example).permutation(senders[left].numpy())
            self.candidates = np.sort(chosen[:MAX_NEIGHBOURS])

    @property
    def case(self) -> Case:
        return Case(
            self.example, self.candidates + self.attention.naming.span.start, self.direction
        )

    def effects(self) -> np.ndarray:
        """What really happens: the fall in the output when each edge, or atom, is removed."""
        return next(self.adapter.removal_effects([self.case], self.changes))[1]

    def read_off(self) -> dict[str, np.ndarray]:
        """The methods that need no more than the record."""
        places = find_sorted(self.contributions.nodes, self.candidates)
        found = {"contribution": np.append(self.contributions.amounts, 0)[places]}
        for uniform, (raw, flow) in enumerate((UNIFORM_CONTROLS, UNIFORM_CONTROLS.values())):
            found[raw] = self._raw(bool(uniform))
            if not why_no_flow(self.attention):
                found[flow] = self._given(*edge_flows(self.attention, self.node, bool(uniform)))
        return found | {RANDOM: np.random.default_rng(self.example).random(len(self.candidates))}

    def _raw(self, uniform: bool) -> np.ndarray:
        """Summed over the layers. For a graph's prediction, a pooling counts as one more."""
        total = np.zeros(len(self.candidates))
        for whole in self.attention.layers:
            layer = whole if self.node is None else whole.only(whole.receivers == self.node)
            shares = Shares(layer)
            weights = shares.uniform if uniform else shares.mean
            total += self._given(layer.senders, layer.receivers, weights[:, 0])
        for pooling in self.attention.pooling if self.node is None else ():
            nodes, means = pooling.nodes, pooling.weights.mean(1)
            relative = np.ones(len(nodes)) if uniform else means / max(means.mean(), 1e-30)
            total += self._given(nodes, nodes, relative)
        return total

    def _given(self, senders: np.ndarray, receivers: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """What each candidate gets from the node, or from all the graph's nodes."""
        counted = amounts if self.node is None else amounts * (receivers == self.node)
        places = find_sorted(self.candidates, senders) + 1
        return np.bincount(places, counted, len(self.candidates) + 1)[1:]


def attributions(
    predictions: Sequence[Prediction],
    progress: Progress | None = None,
    gradients: Sequence[str] = tuple(BY_GRADIENT),
) -> list[dict[str, np.ndarray]]:
    """For each prediction, every method's number for each candidate."""
    found = {each.example: each.read_off() for each in predictions}
    first = predictions[0]
    groups = first.adapter.masked([each.case for each in predictions], first.changes)
    for done, masked in enumerate(groups):
        for step, name in enumerate(gradients):
            if progress:
                progress(f"Running {name}", (done + step / 3) / len(groups))
            for case, values in zip(masked.cases, BY_GRADIENT[name](masked), strict=True):
                found[case.example][name] = values
    return list(found.values())
