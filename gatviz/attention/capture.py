"""Recording a gatviz model."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gatviz.attention.record import Attention, LayerAttention
from gatviz.config import ModelConfig, Schema
from gatviz.data.dataset import Dataset
from gatviz.data.from_pyg import GIVEN, as_dataset
from gatviz.errors import GatvizError, check_index
from gatviz.graph import Graph
from gatviz.nn.blocks import Block
from gatviz.nn.layer import Workings
from gatviz.nn.model import Model


@torch.no_grad()
def record(
    model: Model, data: Any, *, graph: int = 0, nodes: Iterable[int] | None = None
) -> Attention:
    """Run `model` on one graph of `data`, without dropout, on the model's device.

    `nodes` limits the work to those nodes' receptive field, and changes none of their numbers.
    A graph task always needs its whole graph.
    """
    if not isinstance(model, Model):
        raise GatvizError(
            f"Expected a gatviz model, not {type(model).__name__}. "
            "Get one from gatviz.load_model or gatviz.train."
        )
    dataset = as_dataset(data)
    check_features(model.config, dataset)
    size = len(dataset.node_range(graph))
    chosen = _chosen_nodes(nodes, size)
    on_nodes = model.config.task.level == "node"
    seen = model.adapt(dataset.graph.part(graph))
    batch = model.batch(
        seen, torch.from_numpy(chosen if on_nodes else np.array([0])).to(seen.device)
    )
    result = model(batch)
    layers = tuple(_layer(seen, *pair) for pair in zip(batch.blocks, result.layers, strict=True))
    return Attention(
        dataset,
        int(graph),
        model.config,
        model.card,
        layers,
        chosen if on_nodes else np.arange(size),
        _frozen(result.node_outputs),
        _frozen(result.outputs),
    )


def record_around(model: Model, data: Dataset, node: int, graph: int = 0) -> Attention:
    """Record all that a picture of `node` shows: what it hears, and what its neighbours hear."""
    index = check_index(node, len(data.node_range(graph)), "node")
    if model.config.design.all_pairs:
        return record(model, data, graph=graph)
    return record(model, data, graph=graph, nodes=data.graph.part(graph).neighbours(index).tolist())


def check_features(config: ModelConfig, data: Dataset) -> None:
    """Refuse data whose features are not the ones that a model learned from."""
    wanted, found = config.schema, data.schema
    named = GIVEN not in (wanted.name, found.name)
    same_kind = (wanted.name, wanted.version) == (found.name, found.version)
    same_edges = wanted.edge_width in (0, found.edge_width)
    if wanted.node_width != found.node_width or not same_edges or (named and not same_kind):
        raise GatvizError(
            f"The model was made for other features. It expects {_describe(wanted)}, and this "
            f"data has {_describe(found)}. Choose a model trained on this data, or train one."
        )


def _describe(schema: Schema) -> str:
    edges = f" and {schema.edge_width} for each edge" if schema.edge_width else ""
    kind = "" if schema.name == GIVEN else f" ({schema.name}, version {schema.version})"
    return f"{schema.node_width:,} for each node{edges}{kind}"


def _chosen_nodes(nodes: Iterable[int] | None, size: int) -> np.ndarray:
    if nodes is None:
        return np.arange(size)
    listed = list(nodes) if isinstance(nodes, Iterable) else [nodes]
    if not listed:
        raise GatvizError("nodes is empty. Name at least one node, or leave it out for all.")
    return np.unique([check_index(node, size, "node") for node in listed])


def _layer(graph: Graph, block: Block, workings: Workings) -> LayerAttention:
    ids = block.edge_ids
    return LayerAttention(
        senders=_frozen(block.nodes[block.edges.senders]),
        receivers=_frozen(block.keep_receivers(block.nodes)[block.edges.receivers]),
        scores=_frozen(workings.scores),
        weights=_frozen(workings.weights),
        gcn=_frozen(block.gcn),
        added=np.zeros(len(ids), bool) if graph.added is None else _frozen(graph.added[ids]),
        nodes=_frozen(block.nodes),
        values=_frozen(workings.values),
    )


def _frozen(tensor: Tensor) -> np.ndarray:
    array = tensor.cpu().numpy()
    array.flags.writeable = False
    return array
