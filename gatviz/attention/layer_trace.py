"""Every number that one layer computes for one node."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from gatviz.attention.record import Attention
from gatviz.attention.recording import own_model
from gatviz.core.errors import check_index
from gatviz.nn.interventions import intervention_for
from gatviz.nn.scorers import Additive, Multiplicative, Scorer


class Route(NamedTuple):
    """From one set of weights to the layer's output."""

    weights: np.ndarray  # [senders, heads]
    sums: np.ndarray  # [heads, channels]
    output: np.ndarray  # [width]


class LayerTrace(NamedTuple):
    scorer: Scorer
    senders: np.ndarray
    degrees: np.ndarray  # [senders]
    degree: int
    values: np.ndarray  # [senders, heads, channels]
    query: np.ndarray | None  # [heads, ...]
    keys: np.ndarray | None  # [senders, heads, ...]
    edge_terms: np.ndarray | None  # [senders, heads, ...]
    by_channel: np.ndarray | None  # [senders, heads, channels], what a score adds up
    scores: np.ndarray  # [senders, heads]
    bias: np.ndarray  # [width]
    skip: np.ndarray | None  # [width]
    own: Route
    gcn: Route  # the same values under GCN's weights


@torch.no_grad()
def walk(attention: Attention, node: int, layer: int) -> LayerTrace:
    model = own_model(attention, "Step by step")
    stage = model.stage(check_index(layer, len(model.heads), "layer"))
    graph = model.adapt(attention.whole_graph, attention.changes)
    example = node if model.config.task.level == "node" else 0
    batch = model.batch(graph, torch.tensor([example], device=graph.device))
    block = batch.blocks[layer]
    found = model(batch, intervene=intervention_for(attention.changes)).layers[layer]
    row = int((block.keep_receivers(block.nodes) == node).nonzero())
    span = slice(*block.edges.offsets[row : row + 2].tolist())
    places, scorer = block.edges.senders[span], stage.layer.scorer
    values, skip = found.values[places], None if found.skip is None else found.skip[row]

    def route(weights: Tensor) -> Route:
        sums = (weights[:, :, None] * values).sum(0)
        output = stage.finish(stage.layer.merge(sums[None]) + stage.layer.bias, skip)[0]
        return Route(*map(_array, (weights, sums, output)))

    query = keys = edge_terms = None
    if len(found.keys):
        query, keys = found.queries[row], found.keys[places]
    if (project := getattr(scorer, "edge", None)) and block.edge_features is not None:
        edge_terms = project(block.edge_features[span]).unflatten(1, (values.shape[1], -1))
    optional = (query, keys, edge_terms, _by_channel(scorer, query, keys, edge_terms), skip)
    *sides, skipped = (None if each is None else _array(each) for each in optional)
    degrees = graph.edges.degrees
    if model.config.architecture.all_pairs and graph.added is not None:
        degrees = graph.edges.only(~graph.added).degrees
    senders = block.nodes[places]
    return LayerTrace(
        scorer,
        senders.cpu().numpy(),
        _array(degrees[senders]),
        int(degrees[node]),
        _array(values),
        sides[0],
        sides[1],
        sides[2],
        sides[3],
        _array(found.scores[span]),
        _array(stage.layer.bias),
        skipped,
        route(found.weights[span]),
        route(block.gcn[span, None].expand(-1, values.shape[1])),
    )


def _by_channel(
    scorer: Scorer, query: Tensor | None, keys: Tensor | None, edge_terms: Tensor | None
) -> Tensor | None:
    if query is None or keys is None:
        return None
    if isinstance(scorer, Additive):
        return scorer.a * scorer.activation(
            query + keys + (0 if edge_terms is None else edge_terms)
        )
    return query * keys if isinstance(scorer, Multiplicative) else None


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().double().cpu().numpy()
