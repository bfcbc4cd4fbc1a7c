"""The public `from_weights`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gatviz.attention.adapters.own.outputs import Returns
from gatviz.attention.given.arrays import by_layer, shared_edges
from gatviz.attention.given.assembly import dataset_of, layer_attention, remarks, renumbered
from gatviz.attention.given.layer import GivenLayer
from gatviz.attention.given.prediction import predicted
from gatviz.attention.given.readings import Axis, Flow, Told
from gatviz.attention.given.settling import settled_layers
from gatviz.attention.given.table import read_table
from gatviz.attention.record import Attention, ModelSummary, NodeWeights
from gatviz.core.errors import GatvizError
from gatviz.data.dataset import Dataset
from gatviz.data.naming import Naming
from gatviz.data.pyg.renaming import with_class_names, with_node_names
from gatviz.data.pyg.viewing import PygGraphs


class _Placed(NamedTuple):
    """Weights on the nodes of one graph of `data`."""

    data: Dataset
    ids: np.ndarray  # the number of each of the user's rows
    layers: list[GivenLayer]
    notes: list[str]
    pooling: Sequence[NodeWeights] = ()
    covered: np.ndarray | None = None  # if the last layer has only some nodes


def from_weights(
    edge_index: Any,
    weights: Any = None,
    data: Any = None,
    prediction: Any = None,
    *,
    graph: int | None = None,
    returns: Returns | None = None,
    node_names: Any = None,
    class_names: Sequence[str] | None = None,
    flow: Flow | None = None,
    axes: Sequence[Axis] | None = None,
) -> Attention:
    """A record of weights that were computed elsewhere, in any framework.

    `weights` has an item for each layer: an array over the edges, PyG's `(edge_index, alpha)`, or
    matrices over the nodes. A table from `to_frame` can be given alone. Who hears whom, and which
    axis is heads, follow from where the weights sum to 1; if that leaves it open, `flow` (as in
    PyG) or `axes` says. `data` adds labels, and `graph` picks one of its graphs. `returns` says
    what `prediction` is.
    """
    graphs = None if data is None else PygGraphs(data)
    if graph is None and graphs and len(graphs.dataset) > 1:
        raise GatvizError(
            f"data has {len(graphs.dataset):,} graphs. Give the weights of one, with its nodes "
            "counted from 0, and say which with graph=."
        )
    index = graph or 0
    if isinstance(edge_index, str | os.PathLike):
        raise GatvizError("Read the file first, with pandas.read_csv or numpy.load.")
    if isinstance(edge_index, pd.DataFrame) and weights is None:
        placed = _from_table(edge_index, graphs, index)
    else:
        edge_index, weights = (None, edge_index) if weights is None else (edge_index, weights)
        placed = _from_arrays(edge_index, weights, graphs, index, Told(None, flow, axes))
    placed = placed._replace(data=with_class_names(placed.data, class_names))
    named = with_node_names(placed.data, node_names, placed.ids.tolist() if graphs else ())
    return _record(placed._replace(data=named), index, prediction, returns, class_names)


def _from_arrays(
    edge_index: Any, weights: Any, graphs: PygGraphs | None, graph: int, told: Told
) -> _Placed:
    if graphs is None:
        edges = shared_edges(edge_index)
        layers, notes = settled_layers(by_layer(edge_index, weights), told)
        size = max(_size(layers), 0 if edges is None else int(edges.max(initial=0)) + 1)
        data = dataset_of(layers, _as_heard(edges, layers), size)
        return _Placed(data, np.arange(size), layers, notes)
    given = graphs[graph]
    if given.typed:
        raise GatvizError(
            "Arrays do not say which type each node has. Give a table with the columns of "
            "attention.to_frame(), or use gatviz.record on the model."
        )
    ids, listed = given.ids.numpy(), given.edge_index if edge_index is None else edge_index
    layers, notes = settled_layers(by_layer(listed, weights), told._replace(nodes=len(ids)))
    _check_size(_size(layers), len(ids))
    return _Placed(graphs.dataset, ids, [renumbered(each, ids) for each in layers], notes)


def _as_heard(edges: np.ndarray | None, layers: Sequence[GivenLayer]) -> np.ndarray | None:
    """Weights on edges have settled which way those run. Only a matrix needs them said."""
    return edges if any(each.size for each in layers) else None


def _from_table(frame: pd.DataFrame, graphs: PygGraphs | None, graph: int) -> _Placed:
    naming = Naming(graphs.dataset, graph) if graphs else None
    layers, pooling, domain, names, notes = read_table(frame, naming)
    size = max([_size(layers), *(int(each.nodes.max()) + 1 for each in pooling)])
    if graphs and naming:
        _check_size(size, len(naming.span))
        data, ids = graphs.dataset, graphs[graph].ids.numpy()
        if domain.relation_names:
            data = replace(data, domain=replace(data.domain, relation_names=domain.relation_names))
    else:
        data = replace(dataset_of(layers, None, size), domain=domain)
        data, ids = with_node_names(data, names or None), np.arange(size)
    return _Placed(data, ids, layers, notes, pooling, _covered(layers))


def _covered(layers: Sequence[GivenLayer]) -> np.ndarray | None:
    """Where every receiver hears itself, a node that hears nothing was not recorded."""
    if not layers:
        return None
    senders, receivers = layers[-1].senders, layers[-1].receivers
    heard = np.unique(receivers)
    return heard if np.isin(heard, receivers[senders == receivers]).all() else None


def _size(layers: Sequence[GivenLayer]) -> int:
    sizes = (max(each.size, each.senders.max() + 1, each.receivers.max() + 1) for each in layers)
    return int(max(sizes, default=0))


def _check_size(size: int, nodes: int) -> None:
    if size > nodes:
        raise GatvizError(f"The weights reach node {size - 1:,}, and data has {nodes:,} nodes.")


def _record(
    placed: _Placed,
    graph: int,
    prediction: Any,
    returns: Returns | None,
    class_names: Sequence[str] | None,
) -> Attention:
    data, present = placed.data, np.sort(placed.ids)
    data.node_range(graph)
    one = data.graph.select(graph)
    layers = tuple(layer_attention(each, one, present) for each in placed.layers)
    task, outputs, note = predicted(prediction, returns, class_names, data, len(present))
    nodes = present if placed.covered is None else np.intersect1d(placed.covered, present)
    rows = np.argsort(placed.ids)[np.searchsorted(present, nodes)]
    pooled = task.level.pooled
    node_outputs = np.full((len(nodes), outputs.shape[1]), np.nan) if pooled else outputs[rows]
    config = ModelSummary(
        "Given weights",
        task,
        tuple(layer.heads for layer in layers),
        all_pairs=any(each.all_pairs for each in placed.layers),
    )
    notes = [*placed.notes, *(n for k, each in enumerate(layers) for n in remarks(k, each)), note]
    return Attention(
        data,
        graph,
        config,
        layers,
        nodes,
        node_outputs,
        outputs if pooled else node_outputs,
        pooling=tuple(placed.pooling),
        notes=tuple(filter(None, dict.fromkeys(notes))),
    )
