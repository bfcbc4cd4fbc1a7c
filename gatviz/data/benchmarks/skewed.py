"""A large generated graph, with a few great hubs and many small nodes."""

import torch

from gatviz.catalogue.datasets import DatasetRow
from gatviz.core.graph import Graph
from gatviz.data.dataset import Dataset, Split, schema_of

NODES, MEAN_DEGREE, FEATURES = 1_000_000, 20, 16
# The share of edges that stay within a class by design, and the noise on a node's own features.
HOMOPHILY, NOISE = 0.6, 2.0


def skewed(name: str, row: DatasetRow, nodes: int = NODES) -> Dataset:
    """The k-th node's expected degree falls as 1 / √k. Node k has class k modulo their number."""
    rng, classes = torch.Generator().manual_seed(0), len(row.task.outputs)
    count, labels = nodes * MEAN_DEGREE // 2, torch.arange(nodes) % classes
    ends = (torch.rand(2, count, generator=rng, dtype=torch.float64).square_() * nodes).long()
    alike = torch.rand(count, generator=rng) < HOMOPHILY
    ends[1] += alike * (ends[0] % classes - ends[1] % classes)
    ends.clamp_(max=nodes - 1)
    centres = torch.randn(classes, FEATURES, generator=rng) / 2
    features = centres[labels] + NOISE * torch.randn(nodes, FEATURES, generator=rng)
    graph = Graph.build(features, torch.cat([ends, ends.flip(0)], 1))
    parts = torch.randperm(nodes, generator=rng).tensor_split([nodes * 8 // 10, nodes * 9 // 10])
    splits = {row.split: Split(*(part.sort().values for part in parts))}
    return Dataset(name, graph, schema_of(name, graph), row.task, labels, splits)
