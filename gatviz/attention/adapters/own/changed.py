"""A user's model on one graph under what-if changes, ready to run with further edits."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from gatviz.attention.adapters.own.outputs import Meaning, Output
from gatviz.attention.adapters.own.reweighing import reweighings
from gatviz.attention.adapters.own.runs import Reweigh
from gatviz.attention.adapters.own.setting import Running, Setting, after_removal
from gatviz.attention.capture.placement import Placed
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.interventions import Changes, check_changes
from gatviz.nn.interventions import surviving


@dataclass(frozen=True, eq=False)
class Changed:
    """Outputs have a row for each of `nodes`, or one for the graph."""

    setting: Setting  # without what the changes remove
    meaning: Meaning
    graph: Graph  # likewise
    changes: Changes  # those that alter anything
    reweighings: list[tuple[Placed, Reweigh]]
    used: dict[Placed, Tensor]  # the weights that the reweighings last gave

    @staticmethod
    def of(whole: Setting, meaning: Meaning, graph: Graph, changes: Changes) -> "Changed":
        heads = [layer.heads for layer in whole.capture.layers]
        check_changes(changes, graph.num_nodes, heads)
        changes, setting = tuple(filter(whole.is_altered_by, changes)), whole
        if removals := tuple(change for change in changes if change.removes):
            setting = after_removal(whole, removals, meaning.task.level.pooled)
            graph = graph.with_only(surviving(removals, *graph.edge_index))
        if removals != changes and [layer.heads for layer in setting.capture.layers] != heads:
            raise GatvizError("The removal changes the model's layers, so they cannot be altered.")
        used: dict[Placed, Tensor] = {}
        edits = list(reweighings(setting.capture, setting.graph.ids, graph, changes, used))
        return Changed(setting, meaning, graph, changes, edits, used)

    @cached_property
    def nodes(self) -> Tensor:
        return self.setting.graph.ids.sort().values

    @torch.no_grad()
    def run(self) -> tuple[Tensor, dict[Placed, Tensor]]:
        """The outputs, and the weights of each part if any was edited."""
        if not self.reweighings:
            return self._read(self.setting.outputs), {}
        tracer, outputs = self.setting.running.watch(self.reweighings)
        # Later layers see other inputs, and a model may scale the weights that it is handed.
        now, weights = {found.step: found for found in tracer.sums}, dict(self.used)
        for part, _ in self.reweighings:
            if not part.sum.on_pairs:
                weights[part] = part.of_edges(now[part.sum.step].weights)
        return self._read(outputs), weights

    def outputs(
        self, edits: Iterable[tuple[Placed, Reweigh]] = (), running: Running | None = None
    ) -> Tensor:
        """With further edits of the weights, or on other features."""
        running, every = running or self.setting.running, [*self.reweighings, *edits]
        if every:
            return self._read(running.watch(every).outputs)
        pairs = zip(self.setting.outputs, running.unwatched(), strict=True)
        return self._read(
            [old._replace(values=new.values.reshape(old.values.shape)) for old, new in pairs]
        )

    def _read(self, found: list[Output]) -> Tensor:
        graph = self.setting.graph
        outputs = self.meaning.outputs(found, graph).cpu()
        return outputs if self.meaning.task.level.pooled else outputs[graph.ids.argsort()]
