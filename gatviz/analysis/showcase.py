"""Which node is worth opening first. It is chosen among validation examples only."""

import numpy as np
import torch
from torch import Tensor

from gatviz.analysis.statistics.shares import find_sorted
from gatviz.analysis.statistics.sharpest import LEGIBLE, merit, sharpest_node
from gatviz.attention.adapters.adapter import Adapter
from gatviz.core.config import Card
from gatviz.data.dataset import Dataset, Split
from gatviz.data.splits import split_for

SAMPLE = 500


def showcase_node(adapter: Adapter, twin: Adapter | None, graph: int = 0) -> int:
    """A legible node with sharp attention; if there is one, where it is right and GCN is wrong."""
    data, span = adapter.data, adapter.data.node_range(graph)
    if data.task is None or data.task.level.pooled or adapter.config.task.level.pooled:
        return sharpest_node(adapter.run(graph))
    pool = _validation_nodes(adapter, adapter.config.card) if len(data) == 1 else data.labelled()
    nodes = (pool[(pool >= span.start) & (pool < span.stop)] - span.start).tolist() or [0]
    attention = adapter.run(graph, np.array(nodes))
    if not attention.fits_labels:
        return sharpest_node(attention)
    right = data.task.objective.correct(attention.outputs, attention.labels)
    if right is None:
        return sharpest_node(attention)
    merits = merit(attention, attention.naming.classes) + right
    if twin and (rival := twin.run(graph, attention.nodes)).fits_labels:
        rows = find_sorted(rival.nodes, attention.nodes)
        beats = right > data.task.objective.correct(rival.outputs[rows], attention.labels)
        merits += beats & (rows >= 0)
    # A user's model is run on its whole graph.
    candidates = np.isin(attention.nodes, nodes) & attention.predicted
    if not candidates.any():
        return sharpest_node(attention)
    return int(attention.nodes[candidates][merits[candidates].argmax()])


def plain_node(data: Dataset, split: Split) -> tuple[int, int]:
    """A graph and a legible node in it, chosen before there is a model."""
    assert data.task
    nodes = data.task.level.nodes_of(data.graph, _evenly_spread(split.val))
    node = nodes[(data.graph.edges.degrees[nodes] - sum(LEGIBLE) // len(LEGIBLE)).abs().argmin()]
    graph = int(data.graph.graph_of(node))
    return graph, int(node - data.graph.ptr[graph])


def _validation_nodes(adapter: Adapter, card: Card | None) -> Tensor:
    split = split_for(adapter.data, card)
    sample = _evenly_spread(
        split.val if split and len(split.val) else adapter.data.labelled()
    ).numpy()
    return torch.from_numpy(
        np.sort(adapter.affordable(np.random.default_rng(0).permutation(sample)))
    )


def _evenly_spread(examples: Tensor) -> Tensor:
    return examples[:: max(-(-len(examples) // SAMPLE), 1)]
