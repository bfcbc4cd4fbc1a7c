"""Given layers on a graph, as the record's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from gatviz.attention.given.layer import GivenLayer, miss_of, sums_by
from gatviz.attention.record import EdgeOrigin, LayerAttention
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.data.dataset import Dataset, schema_of
from gatviz.data.pyg.convert import GIVEN
from gatviz.data.pyg.viewing import MAX_NODE_ID


def dataset_of(layers: Sequence[GivenLayer], edges: np.ndarray | None, size: int) -> Dataset:
    """The graph of `edges`; or else of what the layers use, as far as they keep to a graph."""
    if size > MAX_NODE_ID:
        raise GatvizError(
            f"The nodes are numbered up to {size - 1:,}, and the limit is {MAX_NODE_ID:,}. "
            "Count them from 0, and give their own ids as node_names."
        )
    if edges is None:
        local = [each for each in layers if not each.all_pairs or each.gcn is not None] or layers
        edges = np.hstack([np.empty((2, 0), np.int64), *map(_own_edges, local)])
    graph = Graph.build(torch.zeros(size, 0), torch.from_numpy(edges.copy()))
    return Dataset(GIVEN, graph, schema_of(GIVEN, graph))


def _own_edges(layer: GivenLayer) -> np.ndarray:
    ends = np.stack([layer.senders, layer.receivers])
    return ends if layer.gcn is None else ends[:, layer.gcn > 0]


def renumbered(layer: GivenLayer, ids: np.ndarray) -> GivenLayer:
    return replace(layer, senders=ids[layer.senders], receivers=ids[layer.receivers])


def layer_attention(layer: GivenLayer, graph: Graph, nodes: np.ndarray) -> LayerAttention:
    order = layer.order
    senders, receivers, weights = layer.senders[order], layer.receivers[order], layer.weights[order]
    places = graph.edges.find(torch.from_numpy(senders), torch.from_numpy(receivers)).numpy()
    gcn = np.where(places < 0, 0 if layer.all_pairs else np.nan, graph.gcn.numpy()[places])
    beyond = EdgeOrigin.FILLER if layer.all_pairs else EdgeOrigin.MODEL
    relations = None if layer.relations is None else layer.relations[order]
    arrays = {
        "senders": senders,
        "receivers": receivers,
        "scores": np.full_like(weights, np.nan) if layer.scores is None else layer.scores[order],
        "weights": weights,
        "gcn": gcn.astype(np.float32) if layer.gcn is None else layer.gcn[order],
        "origin": np.where(places < 0, beyond, EdgeOrigin.DATA).astype(np.int8),
        "nodes": nodes,
        "values": np.zeros((len(nodes), 1, 1), np.float32),
        "uniform": _uniform_by_relation(receivers, relations, weights),
        "relations": relations,
    }
    for array in arrays.values():
        if array is not None:
            array.flags.writeable = False
    return LayerAttention(**arrays)


def _uniform_by_relation(
    receivers: np.ndarray, relations: np.ndarray | None, weights: np.ndarray
) -> np.ndarray | None:
    """If that is where the weights sum to 1, and not over all that a receiver hears."""
    if relations is None or miss_of(sums_by(receivers, weights)) < np.inf:
        return None
    groups = np.unique(receivers * (relations.max() + 2) + relations + 1, return_inverse=True)[1]
    if miss_of(sums_by(groups, weights)) == np.inf:
        return None
    return (1 / np.bincount(groups)[groups]).astype(np.float32)


def remarks(index: int, layer: LayerAttention) -> list[str]:
    """What a reader would not expect of a layer's weights."""
    found, sums = [], sums_by(layer.receivers, layer.weights)
    if not sums.any():
        raise GatvizError(f"Layer {index}'s weights are all 0.")
    if layer.uniform is None and miss_of(sums) == np.inf:
        found.append(
            f"Layer {index}'s weights do not sum to 1 at each receiver, but to between "
            f"{sums[sums > 0].min():.3g} and {sums.max():.3g}. They are kept as they were given."
        )
    if strays := int(np.count_nonzero(layer.origin == EdgeOrigin.MODEL)):
        found.append(f"Layer {index} has weights on {strays:,} pair(s) that are no edge.")
    return found
