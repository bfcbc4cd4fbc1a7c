"""Cutting labelled examples into batches."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from gatviz.edges import offsets_of, spans
from gatviz.graph import Graph
from gatviz.nn.model import Batch, Model


class Batches:
    """Some examples of an adapted graph, `size` graphs at a time, with their labels."""

    def __init__(
        self, model: Model, graph: Graph, examples: Tensor, labels: Tensor, size: int | None = None
    ) -> None:
        self.model, self.graph = model, graph
        self.examples, self.labels = examples.to(graph.device), labels.to(graph.device)
        parts = self.examples
        if model.config.task.level == "node":
            parts = torch.bucketize(self.examples, graph.parts[1:], right=True)
        self.parts, self.counts = parts.unique_consecutive(return_counts=True)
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
            parts = torch.from_numpy(np.sort(chunk)).to(self.graph.device)
            examples = self.examples[spans(self.starts[parts], self.counts[parts])[1]]
            yield self.model.batch(self.graph, examples), self.labels[examples]
