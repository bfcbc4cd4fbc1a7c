"""Running a user's own model."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gatviz.attention.adapters.adapter import Ability, Adapter, LiveAttention
from gatviz.attention.adapters.pyg_layers import CapturedLayer, ModelCall
from gatviz.attention.record import EdgeOrigin, LayerAttention, ModelSummary, frozen
from gatviz.catalogue.scorers import SCORERS
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.interventions import Changes, check_changes
from gatviz.core.levels import GRAPH, NODE
from gatviz.core.objectives import REGRESSION
from gatviz.core.tasks import Task
from gatviz.data.dataset import Dataset
from gatviz.data.pyg.convert import as_dataset, one_pyg_graph
from gatviz.nn.interventions import surviving

_NEEDS = {"head": Ability.SWITCH_OFF, "gcn": Ability.FORCE_GCN}


class TorchAdapter(Adapter):
    """Its edges are kept as they are: duplicates stay, and self-loops are the layers' own."""

    abilities = frozenset[Ability]()

    def __init__(
        self, model: nn.Module, data: Any, args: Sequence[Any] | None, kwargs: Mapping[str, Any]
    ) -> None:
        self.model, self.given, self.args, self.kwargs = model, data, args, kwargs
        self.data = as_dataset(data)

    @cached_property
    def config(self) -> ModelSummary:
        return self.run().config

    def run(
        self, graph: int = 0, nodes: np.ndarray | None = None, changes: Changes = ()
    ) -> LiveAttention:
        for change in changes:
            if change.kind in _NEEDS:
                self.require(_NEEDS[change.kind])
        call = ModelCall(self.model, one_pyg_graph(self.given, graph), self.args, self.kwargs)
        output, layers = call.run(changes)
        one, heads = self.data.graph.select(graph), tuple(each.weights.shape[1] for each in layers)
        check_changes(changes, one.num_nodes, heads)
        one = one.with_only(surviving(changes, *one.edge_index))
        task, outputs = _read_output(output, self.data, one.num_nodes)
        unknown = torch.full((one.num_nodes, outputs.shape[1]), torch.nan)
        title, edge_features = SCORERS[layers[0].scorer].title, bool(self.data.schema.edge_width)
        return LiveAttention(
            self.data,
            graph,
            ModelSummary(title, task, heads, uses_edge_features=edge_features),
            tuple(_layer(each, one) for each in layers),
            np.arange(one.num_nodes),
            frozen(unknown if task.level.pooled else outputs),
            frozen(outputs),
            changes,
            adapter=self,
        )


def _layer(call: CapturedLayer, graph: Graph) -> LayerAttention:
    senders, receivers = call.senders.cpu().long(), call.receivers.cpu().long()
    order = (receivers * graph.num_nodes + senders).argsort(stable=True)
    senders, receivers = senders[order], receivers[order]
    places = graph.edges.find(senders, receivers)
    return LayerAttention(
        senders=frozen(senders),
        receivers=frozen(receivers),
        scores=frozen(torch.full(call.weights.shape, torch.nan)),
        weights=frozen(call.weights.float().cpu()[order]),
        gcn=frozen(graph.gcn[places].where(places >= 0, torch.nan)),
        origin=frozen((places < 0).to(torch.int8) * EdgeOrigin.MODEL),
        nodes=np.arange(graph.num_nodes),
        values=frozen(call.values.float()),
    )


def _read_output(output: Any, data: Dataset, nodes: int) -> tuple[Task, Tensor]:
    """The first tensor returned. It means what the labels do, if it has their shape."""
    while isinstance(output, Mapping | tuple | list) and output:
        output = next(iter(output.values() if isinstance(output, Mapping) else output))
    if not isinstance(output, Tensor):
        raise GatvizError(f"The model returned {type(output).__name__}, and not a tensor.")
    output, task = output.float().cpu(), data.task
    on_nodes = output.shape[:1] == (nodes,) and not (
        task and task.level == "graph" and output.dim() == 1
    )
    rows = output.reshape(nodes if on_nodes else 1, -1)
    width = rows.shape[1]
    if task and (task.level == "node") == on_nodes:
        chances = bool(((rows >= 0) & (rows <= 1)).all())
        if task.objective == "classes" and (width, len(task.outputs)) == (1, 2):
            return task, torch.cat([0 * rows, rows.logit(1e-7) if chances else rows], 1)
        if task.objective == "classes" and width == len(task.outputs):
            summed = chances and bool((rows.sum(1) - 1).abs().max() < 1e-4)
            return task, rows.clamp(min=1e-30).log() if summed else rows
        if width == len(task.outputs):
            return task, rows.logit(1e-7) if chances and task.objective == "multilabel" else rows
    names = tuple(f"Output {k}" for k in range(width))
    return Task(NODE if on_nodes else GRAPH, REGRESSION, "rmse", names), rows
