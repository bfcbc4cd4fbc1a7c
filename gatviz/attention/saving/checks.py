"""Whether a record's parts fit one another, so that nothing that reads it goes astray."""

from typing import Any

import numpy as np

from gatviz.attention.record import Attention, EdgeOrigin, LayerAttention
from gatviz.attention.saving.data_checks import check_data
from gatviz.attention.saving.requirements import check_array, check_indices, require
from gatviz.catalogue.metrics import METRICS
from gatviz.core.interventions import check_changes

# A picture has a view for each head of each layer.
MAX_HEADS = 4096


def check_record(attention: Attention) -> None:
    """Raises a ValueError that names the first part that does not."""
    data, config, card = attention.data, attention.config, attention.card
    check_data(data)
    require(attention.graph is None or 0 <= attention.graph < len(data), "its graph is not there")
    require(card is None or card.metrics["metric"] in METRICS, "its card has an unknown metric")
    size = attention.num_nodes
    check_indices(attention.nodes, size, "the recorded nodes", rising=True)
    require(len(attention.nodes) and (attention.layers or attention.pooling), "it is empty")
    _check_outputs(attention)
    require(len(config.heads) == len(attention.layers), "it states another number of layers")
    for index, (layer, heads) in enumerate(zip(attention.layers, config.heads, strict=True)):
        _check_layer(layer, heads, size, len(data.domain.relation_names), f"layer {index}'s")
    for pooled in attention.pooling:
        check_indices(pooled.nodes, size, "the pooled nodes", rising=True)
        check_array(pooled.weights, "f", (len(pooled.nodes), None), "the pooling weights")
    counts = [*config.heads, *(pooled.weights.shape[1] for pooled in attention.pooling)]
    require(min(counts) > 0, "a layer has no heads")
    require(sum(counts) <= MAX_HEADS, f"it has {sum(counts):,} heads; the limit is {MAX_HEADS:,}")
    check_changes(attention.changes, size, config.heads)
    if attention.layers:
        valued = np.isin(attention.nodes, attention.layers[-1].nodes).all()
        require(valued, "a recorded node has no value in the last layer")
    if data.held is not None:
        require(np.isin(attention.graphs, data.held).all(), "it lacks a graph that it recorded")


def _check_outputs(attention: Attention) -> None:
    task, count = attention.config.task, len(attention.nodes)
    require(task.outputs or not task.objective.predicts, "it predicts nothing")
    width = len(task.outputs)
    check_array(attention.node_outputs, "f", (count, width), "the nodes' outputs")
    check_array(attention.outputs, "f", (len(attention.examples), width), "the outputs")
    if attention.skip is not None:
        check_array(attention.skip, "f", (count, None), "the skip connection")


def _check_layer(layer: LayerAttention, heads: int, size: int, relations: int, whose: str) -> None:
    check_indices(layer.senders, size, f"{whose} senders")
    check_indices(layer.receivers, size, f"{whose} receivers", len(layer.senders))
    edges = len(layer.senders)
    keys = layer.receivers.astype(np.int64) * size + layer.senders
    require((np.diff(keys) >= 0).all(), f"{whose} edges are out of order")
    check_indices(layer.nodes, size, f"{whose} nodes", rising=True)
    shapes: dict[str, Any] = {
        "scores": (edges, heads),
        "weights": (edges, heads),
        "gcn": (edges,),
        "uniform": (edges,),
        "values": (len(layer.nodes), None, None),
    }
    for name, shape in shapes.items():
        if (array := getattr(layer, name)) is not None:
            check_array(array, "f", shape, f"{whose} {name}")
    require(np.isfinite(layer.weights).all(), f"{whose} weights are not all finite")
    require(layer.uniform is None or (layer.uniform > 0).all(), f"{whose} equal shares are not > 0")
    check_indices(layer.origin, len(EdgeOrigin), f"{whose} origins", edges, narrow=True)
    if layer.relations is not None:
        what = f"{whose} relations"
        check_indices(layer.relations, relations, what, edges, lowest=-1, narrow=True)
