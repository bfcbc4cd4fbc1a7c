"""Run a model for one node, and keep every number that one layer computes for it."""

import torch
from torch import Tensor

from gatviz.attention.layer_trace import Aggregation, LayerTrace
from gatviz.core.errors import check_index
from gatviz.core.graph import Graph
from gatviz.core.interventions import Changes
from gatviz.nn.interventions import intervention_for
from gatviz.nn.model import Model
from gatviz.nn.scorers import GCN
from gatviz.nn.terms import Incoming, to_numpy

ACTIVATION_NAMES = {"elu": "ELU", "relu": "ReLU"}


@torch.no_grad()
def trace_layer(model: Model, graph: Graph, changes: Changes, node: int, layer: int) -> LayerTrace:
    """`graph` is one graph as the data has it, before `model.adapt`."""
    stage = model.stage(check_index(layer, len(model.heads), "layer"))
    graph = model.adapt(graph, changes)
    example = model.config.task.level.examples_of(graph, torch.tensor([node], device=graph.device))
    batch = model.batch(graph, example)
    block, scorer = batch.blocks[layer], stage.layer.scorer
    cache = model(batch, intervene=intervention_for(changes)).layers[layer]
    row = int((block.keep_receivers(block.nodes) == node).nonzero())
    span = slice(*block.edges.offsets[row : row + 2].tolist())
    places = block.edges.senders[span]
    senders, values = block.nodes[places], cache.values[places]
    skip = None if cache.skip is None else cache.skip[row]
    gcn_weights = block.gcn[span, None].expand(-1, values.shape[1])
    degrees = _degrees(model, graph)
    incoming = Incoming(
        cache.queries,
        cache.keys,
        row,
        places,
        None if block.edge_features is None else block.edge_features[span],
        cache.scores[span],
    )

    def aggregate(weights: Tensor) -> Aggregation:
        sums = (weights[:, :, None] * values).sum(0)
        output = stage.finish(stage.layer.merge(sums[None]) + stage.layer.bias, skip)[0]
        return Aggregation(*map(to_numpy, (weights, sums, output)))

    return LayerTrace(
        node=node,
        layer=layer,
        senders=senders.cpu().numpy(),
        degrees=degrees[senders].cpu().numpy(),
        values=to_numpy(values),
        scores=to_numpy(incoming.scores),
        scoring=scorer.describe(incoming),
        softmax=scorer.has_softmax,
        own=aggregate(cache.weights[span]),
        gcn=aggregate(gcn_weights),
        gcn_weighting=GCN.describe_weights(int(degrees[node]), degrees[senders], gcn_weights),
        bias=to_numpy(stage.layer.bias),
        skip=None if skip is None else to_numpy(skip),
        activation=ACTIVATION_NAMES[stage.architecture.activation],
        norm=stage.architecture.norm,
        final=stage.final,
        encoder=stage.encoder,
    )


def _degrees(model: Model, graph: Graph) -> Tensor:
    """In the data's graph: a pair that only a Transformer joins has no GCN weight."""
    edges = graph.edges.only(graph.gcn > 0) if model.config.architecture.all_pairs else graph.edges
    return edges.degrees
