"""What can be asked of a model on a data set, whoever wrote the model."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np
import torch

from gatviz.attention.adapters.masked import Case, MaskedModel
from gatviz.attention.layer_trace import LayerTrace
from gatviz.attention.record import Attention, ModelSummary
from gatviz.core.errors import GatvizError, check_index
from gatviz.core.interventions import Change, Changes, within
from gatviz.data.dataset import Dataset


class Ability(Enum):
    """What only some adapters can do, by the name that users know it by."""

    SURVEY = "A survey"
    CONTRIBUTIONS = "Contribution"
    SWITCH_OFF = "Switching off a head"
    FORCE_GCN = "Forcing GCN weights"
    MASKS = "Testing explanations"
    STEPS = "Step by step"


class Adapter(ABC):
    """Nodes are numbered within their graph, and examples over the whole data set."""

    data: Dataset
    abilities: frozenset[Ability]
    contribution_method = ""  # how they are found, unless they are exact
    first_graph = 0  # the one to open on

    @property
    @abstractmethod
    def config(self) -> ModelSummary: ...

    @abstractmethod
    def run(
        self, graph: int = 0, nodes: np.ndarray | None = None, changes: Changes = ()
    ) -> LiveAttention:
        """Record one graph: at least what these nodes' predictions depend on, or all of it."""

    def run_around(self, node: int, graph: int = 0, changes: Changes = ()) -> LiveAttention:
        """Record all that a picture of `node` shows."""
        index = check_index(node, len(self.data.node_range(graph)), "node")
        return self.run(graph, self.nodes_in_picture(index, graph), changes)

    def nodes_in_picture(self, node: int, graph: int) -> np.ndarray | None:
        return None

    def examples(self) -> np.ndarray:
        """Those that a survey can choose from."""
        return np.arange(self.config.task.level.num_examples(self.data.graph))

    def locate(self, example: int) -> tuple[int, int]:
        """An example's graph, and its first node there."""
        whole, level = self.data.graph, self.config.task.level
        node = level.nodes_of(whole, torch.from_numpy(np.array([example])))[:1]
        graph = int(whole.graph_of(node))
        return graph, int(node) - self.data.node_range(graph).start

    def affordable(self, examples: np.ndarray) -> np.ndarray:
        """As many of the first examples as one survey can take."""
        return examples

    def run_on(self, examples: np.ndarray, changes: Changes = ()) -> LiveAttention:
        """Record examples from any of the graphs, as a survey."""
        raise self.lacks(Ability.SURVEY)

    def contributions(
        self, attention: Attention, row: int, direction: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Nodes, and each one's part of `attention.outputs[row] @ direction`."""
        raise self.lacks(Ability.CONTRIBUTIONS)

    def output_scale(self, output: int) -> float:
        """The usual size of one node's part of an output."""
        return 1.0

    def masked(self, cases: Sequence[Case], changes: Changes = ()) -> list[MaskedModel]:
        """The model as functions of a mask on each case's candidates, for all the cases.

        Like the cases, `changes` number nodes over the whole data set.
        """
        raise self.lacks(Ability.MASKS)

    def removal_effects(
        self, cases: Sequence[Case], changes: Changes = ()
    ) -> Iterator[tuple[Case, np.ndarray]]:
        """For each case, in any order, how far its output falls when each candidate is removed."""
        level = self.config.task.level
        for case in cases:
            graph, node = self.locate(case.example)
            target, nodes = level.target(node), np.array([node])
            span = self.data.node_range(graph)
            candidates, made = case.candidates - span.start, within(changes, span)
            removals = [(level.removal(each, target),) for each in candidates.tolist()]
            records = (self.run(graph, nodes, (*made, *more)) for more in ((), *removals))
            before, *after = (each.outputs[each.row_of(target)] for each in records)
            yield case, (before - np.array(after).reshape(-1, len(before))) @ case.direction

    def without_each_head(self, attention: Attention) -> Iterator[np.ndarray]:
        """The record's outputs, with each of `config.every_head` switched off in turn."""
        for layer, head in attention.config.every_head:
            yield rerun(attention, Change.switch_off(layer, head)).outputs

    def trace(self, attention: Attention, node: int, layer: int) -> LayerTrace:
        raise self.lacks(Ability.STEPS)

    def can(self, ability: Ability) -> bool:
        return ability in self.abilities

    def require(self, ability: Ability) -> None:
        if not self.can(ability):
            raise self.lacks(ability)

    def lacks(self, ability: Ability) -> GatvizError:
        return GatvizError(
            f"{ability.value} is unavailable, since it needs more of the model than is at hand."
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LiveAttention(Attention):
    """A record that comes with the adapter that made it, so that it can be run again."""

    adapter: Adapter


def adapter_of(attention: Attention, ability: Ability | None = None) -> Adapter:
    if not isinstance(attention, LiveAttention):
        raise GatvizError("This needs to run the model again, and the record has only its numbers.")
    if ability:
        attention.adapter.require(ability)
    return attention.adapter


def rerun(
    attention: Attention, *changes: Change, nodes: Iterable[int] | None = None
) -> LiveAttention:
    """The same run with further changes, for the same nodes or for others."""
    adapter, stacked = adapter_of(attention), (*attention.changes, *changes)
    chosen = None if nodes is None else np.unique(list(nodes))
    if attention.graph is None:
        return adapter.run_on(attention.examples if chosen is None else chosen, stacked)
    return adapter.run(attention.graph, attention.nodes if chosen is None else chosen, stacked)
