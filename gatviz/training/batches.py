"""Cutting labelled examples into batches."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from gatviz.core.edges import offsets_of, spans
from gatviz.core.graph import Graph
from gatviz.nn.blocks import Sampling
from gatviz.nn.model import Batch, Model


class Batches:
    """Some examples of an adapted graph, `size` graphs at a time, with their labels."""

    def __init__(
        self, model: Model, graph: Graph, examples: Tensor, labels: Tensor, size: int | None = None
    ) -> None:
        self.model, self.graph = model, graph
        self.examples, self.labels = examples.to(graph.device), labels.to(graph.device)
        graphs = model.config.task.level.graphs_of(graph, self.examples)
        self.counts = graphs.unique_consecutive(return_counts=True)[1]
        self.starts = offsets_of(self.counts)[:-1]
        self.size = size or len(self.counts)

    def __len__(self) -> int:
        return -(-len(self.counts) // self.size)

    @cached_property
    def fixed(self) -> list[tuple[Batch, Tensor]]:
        """The batches in order, built once."""
        return list(self._cut(np.arange(len(self.counts))))

    def shuffled(self, rng: np.random.Generator) -> Iterator[tuple[Batch, Tensor]]:
        return iter(self.fixed) if len(self) == 1 else self._cut(rng.permutation(len(self.counts)))

    def _cut(self, order: np.ndarray) -> Iterator[tuple[Batch, Tensor]]:
        for chunk in np.array_split(order, len(self)):
            graphs = torch.from_numpy(np.sort(chunk)).to(self.graph.device)
            examples = self.examples[spans(self.starts[graphs], self.counts[graphs])[1]]
            yield self.model.batch(self.graph, examples), self.labels[examples]


class SampledBatches:
    """Nodes of a large graph, a batch at a time, each hearing a sample of its senders."""

    NODES, MOST_BATCHES, WALKS = 1024, 20, 200

    def __init__(
        self,
        model: Model,
        graph: Graph,
        examples: Tensor,
        labels: Tensor,
        generator: torch.Generator,
    ) -> None:
        self.model, self.graph = model, graph
        self.examples, self.labels = examples.to(graph.device), labels.to(graph.device)
        self.sampling = Sampling(max(round(self.WALKS ** (1 / len(model.heads))), 3), generator)

    def __len__(self) -> int:
        return min(-(-len(self.examples) // self.NODES), self.MOST_BATCHES)

    @cached_property
    def fixed(self) -> list[tuple[Batch, Tensor]]:
        """Up to four batches, drawn once, to compare epochs on."""
        return list(islice(self.shuffled(np.random.default_rng(0)), 4))

    def shuffled(self, rng: np.random.Generator) -> Iterator[tuple[Batch, Tensor]]:
        count = len(self.examples)
        drawn = rng.choice(count, min(count, len(self) * self.NODES), replace=False)
        for chunk in np.array_split(drawn, len(self)):
            nodes = self.examples[torch.from_numpy(np.sort(chunk)).to(self.graph.device)]
            yield self.model.batch(self.graph, nodes, self.sampling), self.labels[nodes]
