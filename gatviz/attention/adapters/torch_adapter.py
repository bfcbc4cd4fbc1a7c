"""Running a user's own model, on a whole graph at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gatviz.attention.adapters.adapter import Ability, Adapter, LiveAttention
from gatviz.attention.adapters.masked import Case, MaskedModel
from gatviz.attention.adapters.own import masks
from gatviz.attention.adapters.own.batches import GraphBatch
from gatviz.attention.adapters.own.calling import Calling
from gatviz.attention.adapters.own.changed import Changed
from gatviz.attention.adapters.own.contributions import neighbour_contributions, node_contributions
from gatviz.attention.adapters.own.frozen import FrozenModel
from gatviz.attention.adapters.own.outputs import Meaning, Returns, meaning_of
from gatviz.attention.adapters.own.recorded import recorded
from gatviz.attention.adapters.own.setting import Running, Setting, set_up
from gatviz.attention.joining import joined
from gatviz.attention.record import Attention, ModelSummary
from gatviz.core.errors import GatvizError
from gatviz.core.interventions import Change, Changes, check_changes, within
from gatviz.data.pyg.renaming import NodeNames, with_class_names, with_node_names
from gatviz.data.pyg.viewing import PygGraphs

# Unchanged runs are kept for further questions, up to this many edges in all.
KEPT_EDGES = 3_000_000
NODES_IN_A_BATCH = 2000


class TorchAdapter(Adapter):
    abilities = frozenset(Ability) - {Ability.STEPS}
    contribution_method = "from gradients"

    def __init__(
        self,
        model: nn.Module,
        data: Any,
        calling: Calling | None = None,
        returns: Returns | None = None,
        node_names: NodeNames | None = None,
        class_names: Sequence[str] | None = None,
    ) -> None:
        self.model, self.calling = FrozenModel(model), calling or Calling(None, None, {})
        self.returns, self.class_names = returns, class_names
        self.graphs = PygGraphs(data)
        dataset = self.graphs.dataset
        ids = self.graphs[0].ids.tolist() if node_names is not None and len(dataset) == 1 else ()
        self.data = with_class_names(with_node_names(dataset, node_names, ids), class_names)
        self._first: int | None = None  # the graph that was run first
        self._kept: dict[int, Setting] = {}
        self._kept_edges = 0
        self._latest: LiveAttention | None = None  # with no changes

    @cached_property
    def config(self) -> ModelSummary:
        return self.run(self._typical_graph).config

    def run(
        self, graph: int = 0, nodes: np.ndarray | None = None, changes: Changes = ()
    ) -> LiveAttention:
        if not changes and (latest := self._latest) and latest.graph == graph:
            return latest
        present = self._setting(graph).graph.ids.sort().values
        record = recorded(self, graph, self._changed(graph, changes), present, changes)
        self._latest = self._latest if changes else record
        return record

    def examples(self) -> np.ndarray:
        """Of a single graph, the nodes that are present and have a prediction, if any has."""
        if len(self.data) > 1 or self.config.task.level.pooled:
            return super().examples()
        record = self.run()
        return record.nodes[record.predicted] if record.predicted.any() else record.nodes

    def run_on(self, examples: np.ndarray, changes: Changes = ()) -> LiveAttention:
        level, whole, chosen = self.config.task.level, self.data.graph, torch.tensor(examples)
        check_changes(changes, whole.num_nodes, self.config.heads)
        records = [
            self.run(graph, None, within(changes, self.data.node_range(graph)))
            for graph in level.graphs_of(whole, chosen).unique().tolist()
        ]
        nodes = level.nodes_of(whole, chosen).numpy()
        return replace(joined(records, nodes, leave_out=not changes), changes=changes)

    @torch.no_grad()
    def outputs_of(self, graph: int) -> tuple[np.ndarray, np.ndarray]:
        """A graph's nodes; and their outputs, or its own. Nothing is recorded."""
        running, meaning = self._running(graph), self._meaning
        nodes, order = running.graph.ids.sort()
        pooled = meaning.task.level.pooled
        found = running.unwatched() if pooled else running.watch().outputs
        outputs = meaning.outputs(found, running.graph).cpu()
        return nodes.numpy(), (outputs if pooled else outputs[order]).numpy()

    def without_each_head(self, attention: Attention) -> Iterator[np.ndarray]:
        if attention.graph is not None or attention.changes or len(self.data) == 1:
            return super().without_each_head(attention)
        graphs = np.unique(attention.naming.locate(attention.nodes)[0])
        batch_of = self.data.graph.ptr.diff().numpy()[graphs].cumsum() // NODES_IN_A_BATCH
        found = [self._without_each_head(graphs[batch_of == k]) for k in np.unique(batch_of)]
        examples, outputs = (np.concatenate(each, -2) for each in zip(*found, strict=True))
        return iter(outputs[:, np.searchsorted(examples[:, 0], attention.examples)])

    def contributions(
        self, attention: Attention, row: int, direction: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        graph, node = (int(k[0]) for k in attention.naming.locate(attention.nodes[[row]]))
        shift, output = int(attention.nodes[row]) - node, float(attention.outputs[row] @ direction)
        span = range(shift, shift + len(self.data.node_range(graph)))
        model = self._changed(graph, within(attention.changes, span))
        if attention.config.task.level.pooled:
            return node_contributions(model, direction, output)
        senders, amounts = neighbour_contributions(model, node, direction, output)
        return senders + shift, amounts

    def masked(self, cases: Sequence[Case], changes: Changes = ()) -> list[MaskedModel]:
        models: list[MaskedModel] = []
        for graph, start, own in self._by_graph(cases):
            model = self._changed_further(graph, changes, ())
            if self.config.task.level.pooled:
                models.append(masks.MaskedNodes(model, own, start))
            else:
                models += masks.masked_edges(model, own, start)
        return models

    def removal_effects(
        self, cases: Sequence[Case], changes: Changes = ()
    ) -> Iterator[tuple[Case, np.ndarray]]:
        for graph, start, own in self._by_graph(cases):
            changed = partial(self._changed_further, graph, changes)
            if self.config.task.level.pooled:
                yield own[0], masks.node_effects(changed, own[0], start)
            else:
                yield from masks.edge_effects(changed, own, start)

    def can(self, ability: Ability) -> bool:
        return not self._obstacle(ability)

    def lacks(self, ability: Ability) -> GatvizError:
        return GatvizError(f"{ability.value} is unavailable {self._obstacle(ability)}")

    def _obstacle(self, ability: Ability) -> str:
        if ability is Ability.STEPS:
            return (
                "for your own model, since it needs to know how each score is made. Train a gatviz "
                "model on the same data, with gatviz.train."
            )
        explains = ability in (Ability.CONTRIBUTIONS, Ability.MASKS)
        if explains and not self._meaning.task.objective.predicts:
            return "with no prediction. Say what the model gives, with returns=."
        parts = self._setting(self._typical_graph).parts
        if ability is not Ability.SURVEY and any(part.sum.step < 0 for part in parts):
            return "for weights that come in a sparse matrix. Give the model an edge_index."
        return ""

    @cached_property
    def _typical_graph(self) -> int:
        """One with edges: a lone node would not show whether an output is its or the graph's."""
        whole, first = self.data.graph, self._first or 0
        edges = whole.edges.offsets[whole.ptr].diff() - whole.ptr.diff()
        return first if self.calling.args is not None or edges[first] else int(edges.argmax())

    @cached_property
    def _meaning(self) -> Meaning:
        setting, data = self._setting(self._typical_graph), self.data
        nodes = setting.graph.ids + data.node_range(self._typical_graph).start
        has_label = torch.isin(nodes, data.labelled())
        return meaning_of(setting.outputs, self.returns, data.task, has_label, self.class_names)

    def _running(self, graph: int) -> Running:
        self._first = graph if self._first is None else self._first
        if self.calling.args is not None and graph != self._first:
            raise GatvizError(
                "args= holds the inputs of one graph, and this needs others too. Say how to run "
                "the model on any of them: call=lambda model, data: model(...)."
            )
        return Running.of(self.model, self.calling, self.graphs[graph])

    def _setting(self, graph: int) -> Setting:
        if (found := self._kept.get(graph)) is None:
            found = set_up(self._running(graph))
            if self._kept_edges > KEPT_EDGES:
                self._kept, self._kept_edges = {}, 0
            self._kept[graph] = found
            self._kept_edges += found.size
        return found

    def _changed(self, graph: int, changes: Changes) -> Changed:
        setting = self._setting(graph)
        return Changed.of(setting, self._meaning, self.data.graph.select(graph), changes)

    def _changed_further(self, graph: int, overall: Changes, more: Changes) -> Changed:
        """`overall` numbers nodes over the data set, and `more` within the graph."""
        return self._changed(graph, (*within(overall, self.data.node_range(graph)), *more))

    def _by_graph(self, cases: Sequence[Case]) -> Iterator[tuple[int, int, list[Case]]]:
        """Each graph, its first node, and its cases."""
        ordered = sorted(cases, key=lambda case: case.example)
        for graph, own in groupby(ordered, lambda case: self.locate(case.example)[0]):
            yield graph, self.data.node_range(graph).start, list(own)

    @torch.no_grad()
    def _without_each_head(self, graphs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """These graphs' examples [rows, 1], and their outputs [heads, rows, outputs]."""
        batch = GraphBatch([self._changed(graph, ()) for graph in graphs.tolist()])

        def alone(change: Change, place: int) -> Tensor:
            return self._changed(int(graphs[place]), (change,)).run()[0]

        outputs = [
            batch.without_head(layer, head, partial(alone, Change.switch_off(layer, head))).numpy()
            for layer, head in self.config.every_head
        ]
        level, whole = self.config.task.level, self.data.graph
        nodes = [one.nodes + whole.ptr[k] for k, one in zip(graphs, batch.singles, strict=True)]
        examples = level.examples_of(whole, torch.cat(nodes)).unique()
        return examples.numpy()[:, None], np.array(outputs)
