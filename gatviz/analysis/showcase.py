"""A first look at a model: how flat it is, and which node is worth opening.

Both use validation examples only.
"""

import numpy as np
import torch
from torch import Tensor

from gatviz.attention.record import Attention
from gatviz.attention.recording import SURVEY_EDGES, record
from gatviz.data.dataset import Dataset
from gatviz.data.splits import get_split, split_names
from gatviz.nn.budget import affordable
from gatviz.nn.distance import head_distances
from gatviz.nn.model import Model

SAMPLE = 500
# Senders, the self-loop included, that make a picture both interesting and legible.
LEGIBLE = range(6, 13)


def validation_sample(data: Dataset, split: str, layers: int = 1) -> Tensor:
    """Up to `SAMPLE` examples, evenly spread over the validation set."""
    names = split_names(data)
    examples = get_split(data, split if split in names else names[0]).val
    examples = examples[:: -(-len(examples) // SAMPLE)]
    if data.task is None or data.task.level == "graph":
        return examples
    order = torch.from_numpy(np.random.default_rng(0).permutation(len(examples)))
    return affordable(data.graph, examples[order], layers, SURVEY_EDGES).sort().values


@torch.no_grad()
def layer_distances(model: Model, data: Dataset) -> list[float]:
    """Each layer's mean distance from uniform, over the validation sample's receptive field."""
    examples = validation_sample(data, model.provenance.split, len(model.heads)).to(model.device)
    batch = model.batch(model.adapt(data.graph), examples)
    layers = zip(model(batch).layers, batch.blocks, strict=True)
    return [float(head_distances(layer.weights, block.edges).mean()) for layer, block in layers]


def showcase_node(model: Model, twin: Model | None, data: Dataset, graph: int = 0) -> int:
    """A legible node with sharp attention; if there is one, where it is right and GCN is wrong."""
    span = data.node_range(graph)
    if data.task is None or data.labels is None or data.task.level == "graph":
        return sharpest_node(record(model, data, graph=graph))
    pool = (
        validation_sample(data, model.provenance.split, len(model.heads))
        if len(data) == 1
        else data.labelled()
    )
    nodes = (pool[(pool >= span.start) & (pool < span.stop)] - span.start).tolist() or [0]
    attention = record(model, data, graph=graph, nodes=nodes)
    if data.task.objective != "classes":
        return sharpest_node(attention)
    classes = data.labels.numpy()[span.start : span.stop]
    right = attention.outputs.argmax(1) == classes[nodes]
    merit = _merit(attention, classes) + right
    if twin:
        guesses = record(twin, data, graph=graph, nodes=nodes).outputs.argmax(1)
        merit += right & (guesses != classes[nodes])
    return int(attention.nodes[merit.argmax()])


def sharpest_node(attention: Attention) -> int:
    """The recorded node, legible if any is, that most favours some of its neighbours."""
    return int(attention.nodes[_merit(attention).argmax()])


def plain_node(data: Dataset, split: str) -> tuple[int, int]:
    """A graph and a legible node in it, chosen before there is a model."""
    assert data.task
    sample, parts = validation_sample(data, split), data.graph.ptr
    nodes = data.graph.nodes_of(sample)[1] if data.task.level == "graph" else sample
    node = nodes[(data.graph.edges.degrees[nodes] - sum(LEGIBLE) // len(LEGIBLE)).abs().argmin()]
    graph = int(torch.bucketize(node, parts[1:], right=True))
    return graph, int(node - parts[graph])


def _merit(attention: Attention, classes: np.ndarray | None = None) -> np.ndarray:
    """For each recorded node: the most that a head favours its neighbours, plus 3 if it is legible.

    Weight that moves to the self-loop does not count, since it makes a dull picture. Given
    classes, only that head's favour to the node's own class counts.
    """
    size, favours, merits = attention.num_nodes, [], []
    for layer in attention.layers:
        senders, receivers = layer.senders, layer.receivers
        degrees = np.bincount(receivers, minlength=size)
        alike = True if classes is None else classes[senders] == classes[receivers]
        for weights in layer.weights.T:
            excess = np.maximum(weights - 1 / degrees[receivers], 0) * (senders != receivers)
            favours.append(np.bincount(receivers, excess, size))
            merits.append(
                np.bincount(receivers, excess * alike, size) + 3 * np.isin(degrees, LEGIBLE)
            )
    return np.array(merits)[np.argmax(favours, 0), np.arange(size)][attention.nodes]
