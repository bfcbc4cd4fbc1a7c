"""What a user's own PyG model did, as an `Attention`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gatviz.attention.foreign import CapturedLayer, Foreign
from gatviz.attention.record import Attention, LayerAttention, frozen
from gatviz.core.config import Architecture, ModelConfig, Task
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.interventions import Changes
from gatviz.data.dataset import Dataset
from gatviz.nn.interventions import check_changes, surviving


def record_foreign(model: Foreign, data: Dataset, graph: int, changes: Changes) -> Attention:
    """Its edges are kept as they are: duplicates stay, and self-loops are the layers' own."""
    output, heard = model.run(changes)
    part = data.graph.select(graph)
    check_changes(changes, part.num_nodes, [call.weights.shape[1] for call in heard])
    part = part.with_only(surviving(changes, *part.edge_index))
    task, outputs = _read_output(output, data, part.num_nodes)
    heads, channels = heard[0].values.shape[1:]
    config = ModelConfig(
        heard[0].scorer, Architecture(len(heard), heads, channels), data.schema, task
    )
    shares = (
        outputs
        if task.level == "node"
        else torch.full((part.num_nodes, outputs.shape[1]), torch.nan)
    )
    return Attention(
        data,
        graph,
        config,
        None,
        tuple(_layer(call, part) for call in heard),
        np.arange(part.num_nodes),
        frozen(shares),
        frozen(outputs),
        model,
        changes,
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
        added=frozen(places < 0),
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
    return Task("node" if on_nodes else "graph", "regression", "rmse", names), rows
