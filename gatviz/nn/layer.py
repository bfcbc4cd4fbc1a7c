"""The one graph attention layer."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from gatviz.core.edges import Features
from gatviz.nn.blocks import Block
from gatviz.nn.kernels.dropout import Generator, dropout
from gatviz.nn.kernels.sparse import weighted_sum
from gatviz.nn.projection import Projection
from gatviz.nn.scorers import Scorer


class LayerCache(NamedTuple):
    """What a layer computed on the way to its output."""

    scores: Tensor  # [edges, heads]
    weights: Tensor  # [edges, heads]
    values: Tensor  # [senders, heads, channels]
    queries: Tensor  # [receivers, heads, ...]
    keys: Tensor  # [senders, heads, ...]
    skip: Tensor | None = None  # [receivers, width], what a skip connection carries past the layer


# Replaces a layer's weights, to ask "what if".
Reweigh = Callable[[Tensor, Block], Tensor] | None


class AttentionLayer(nn.Module):
    """Each receiver i takes a weighted sum over its senders j, once for each head:

        z_j  = W h_j                 project     [senders, heads, channels]
        e_ij = scorer(i, j)          score       [edges, heads]
        α_ij = softmax_j(e_ij)       normalise   [edges, heads]
        h'_i = Σ_j α_ij z_j          aggregate   [receivers, heads, channels]

    The heads are then set side by side, or averaged. The caller adds the nonlinearity.
    """

    def __init__(
        self,
        scorer: Scorer,
        concat: bool = True,
        weight_dropout: float = 0.0,
        value_dropout: float = 0.0,
    ) -> None:
        super().__init__()
        sizes = scorer.sizes
        self.project = Projection(sizes.inputs, sizes.width, bias=scorer.value_bias)
        self.scorer = scorer
        self.bias = nn.Parameter(torch.zeros(sizes.width if concat else sizes.channels))
        self.concat = concat
        self.weight_dropout = weight_dropout
        self.value_dropout = value_dropout

    def forward(
        self, h: Features, block: Block, generator: Generator = None, reweigh: Reweigh = None
    ) -> tuple[Tensor, LayerCache]:
        values = self.scorer.by_head(self.project(h))
        queries, keys = self.scorer.queries_and_keys(h, values, block)
        scores = self.scorer(queries, keys, block)
        weights = self.scorer.normalise(scores, block)
        weights = reweigh(weights, block) if reweigh else weights
        heads = weighted_sum(
            dropout(weights, self.weight_dropout, generator),
            dropout(values, self.value_dropout, generator),
            block.edges,
        )
        return self.merge(heads) + self.bias, LayerCache(scores, weights, values, queries, keys)

    def merge(self, heads: Tensor) -> Tensor:
        return heads.flatten(1) if self.concat else heads.mean(1)
