"""Running a user's own model, on a whole graph at a time."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gatviz.attention.adapters.adapter import Ability, Adapter, LiveAttention
from gatviz.attention.adapters.masked import Case, MaskedModel
from gatviz.attention.adapters.own import gradients
from gatviz.attention.adapters.own.calling import Calling, unwrapped
from gatviz.attention.adapters.own.frozen import FrozenModel
from gatviz.attention.adapters.own.outputs import Meaning, Returns, meaning_of
from gatviz.attention.adapters.own.reweighing import reweighings
from gatviz.attention.adapters.own.setting import Setting, set_up
from gatviz.attention.adapters.own.to_record import layer_attention, node_weights, why_no_flow
from gatviz.attention.capture.placement import Placed
from gatviz.attention.joining import joined
from gatviz.attention.record import Attention, ModelSummary, frozen
from gatviz.core.errors import GatvizError
from gatviz.core.interventions import Changes, check_changes
from gatviz.data.pyg.renaming import NodeNames, with_class_names, with_node_names
from gatviz.data.pyg.viewing import PygGraphs
from gatviz.nn.interventions import surviving

# Unchanged runs are kept for further questions, up to this many edges in all.
KEPT_EDGES = 3_000_000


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
        self._meaning: Meaning | None = None
        self._kept: dict[int, Setting] = {}

    @cached_property
    def config(self) -> ModelSummary:
        return self.run(next(iter(self._kept), 0)).config

    @torch.no_grad()
    def run(
        self, graph: int = 0, nodes: np.ndarray | None = None, changes: Changes = ()
    ) -> LiveAttention:
        setting = self.setting(graph, changes)
        capture, ids, outputs = setting.capture, setting.graph.ids, setting.outputs
        one = self.data.graph.select(graph)
        check_changes(changes, one.num_nodes, [layer.heads for layer in capture.layers])
        one = one.with_only(surviving(changes, *one.edge_index)) if changes else one
        used: dict[Placed, Tensor] = {}
        if changes:
            outputs = setting.again(reweighings(capture, ids, one, changes, used))
        meaning = self.meaning(graph)
        values, tag = meaning.outputs(outputs, setting.graph).cpu(), outputs[meaning.place].tag
        skipped = [
            not capture.fixed and not tag.all_paths >> each.depth & 1 for each in capture.layers
        ]
        recorded, order = ids.sort()
        pooled = meaning.task.level.pooled
        config = ModelSummary(
            "GCN"
            if capture.fixed and not capture.pooling
            else type(unwrapped(self.model.model)).__name__,
            meaning.task,
            tuple(layer.heads for layer in capture.layers),
            softmax=not capture.fixed,
            all_pairs=any(layer.parts[0].all_pairs for layer in capture.layers),
            residual=any(skipped),
            why_no_flow=why_no_flow(capture, tag),
        )
        return LiveAttention(
            self.data,
            graph,
            config,
            tuple(
                layer_attention(layer, ids, one, used, changes, skip)
                for layer, skip in zip(capture.layers, skipped, strict=True)
            ),
            frozen(recorded),
            frozen(
                values.new_full((len(ids), values.shape[1]), torch.nan) if pooled else values[order]
            ),
            frozen(values if pooled else values[order]),
            changes,
            pooling=tuple(node_weights(part, ids, used) for part in capture.pooling),
            notes=tuple(filter(None, (*capture.notes, meaning.note))),
            adapter=self,
        )

    def run_on(self, examples: np.ndarray, changes: Changes = ()) -> LiveAttention:
        if len(self.data) > 1 and any(change.kind in ("edge", "node") for change in changes):
            raise GatvizError("To remove an edge or a node, record one graph with gatviz.record.")
        level, whole = self.config.task.level, self.data.graph
        graphs = level.graphs_of(whole, torch.from_numpy(examples.copy())).unique().tolist()
        nodes = level.nodes_of(whole, torch.from_numpy(examples.copy())).numpy()
        return joined([self.run(graph, None, changes) for graph in graphs], nodes)

    def contributions(
        self, attention: Attention, row: int, direction: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        return gradients.contributions(self._differentiable, attention, row, direction)

    def masked(self, cases: Sequence[Case]) -> list[MaskedModel]:
        return gradients.masked_models(self._differentiable, self.data, self.config.task, cases)

    def can(self, ability: Ability) -> bool:
        explains = ability in (Ability.CONTRIBUTIONS, Ability.MASKS)
        return super().can(ability) and not (explains and not self.config.task.objective.predicts)

    def lacks(self, ability: Ability) -> GatvizError:
        if ability is Ability.STEPS:
            return GatvizError(
                f"{ability.value} is unavailable for your own model, since it needs to know how "
                "each score is made. Train a gatviz model on the same data, with gatviz.train."
            )
        return GatvizError(
            f"{ability.value} is unavailable, since this model gives no prediction. Say what it "
            "gives, with returns= in gatviz.record."
        )

    def meaning(self, graph: int) -> Meaning:
        if self._meaning is None:
            setting, data = self.setting(graph), self.data
            nodes = setting.graph.ids + data.node_range(graph).start
            has_label = torch.isin(nodes, data.labelled())
            self._meaning = meaning_of(
                setting.outputs, self.returns, data.task, has_label, self.class_names
            )
        return self._meaning

    def setting(self, graph: int, changes: Changes = ()) -> Setting:
        """The graph without what the changes remove, and the model's attention on it."""
        removals = tuple(change for change in changes if change.kind in ("edge", "node"))
        if removals:
            pooled = self.meaning(graph).task.level.pooled
            return set_up(self.model, self.calling, self.graphs[graph], removals, pooled)
        if (found := self._kept.get(graph)) is None:
            found = set_up(self.model, self.calling, self.graphs[graph])
            while self._kept and sum(each.size for each in self._kept.values()) > KEPT_EDGES:
                self._kept.pop(next(iter(self._kept)))
            self._kept[graph] = found
        return found

    def _differentiable(self, graph: int, changes: Changes) -> gradients.Differentiable:
        setting, one = self.setting(graph, changes), self.data.graph.select(graph)
        one = one.with_only(surviving(changes, *one.edge_index)) if changes else one
        before = (
            list(reweighings(setting.capture, setting.graph.ids, one, changes, {}))
            if changes
            else []
        )
        return gradients.Differentiable(setting, self.meaning(graph), before)
