"""Scores that need a vector for each edge, without ever holding a large graph's worth of them."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function

from gatviz.nn.blocks import Block
from gatviz.nn.kernels.first_order import first_order
from gatviz.nn.kernels.sparse import pair_sums

# Numbers held at once. Past the first, edges go by in chunks that fit the processor's cache.
WHOLE, CHUNK = 2**22, 2**18

# From query + key [edges, heads, channels], edge features and learned weights, to scores.
PairScore = Callable[..., Tensor]


def over_pairs(
    score: PairScore, block: Block, queries: Tensor, keys: Tensor, *weights: Tensor
) -> Tensor:
    width = keys.shape[1:].numel()
    if len(block.edges) * width <= WHOLE:
        return score(pair_sums(queries, keys, block.edges), block.edge_features, *weights)
    return _InChunks.apply(score, block, max(CHUNK // width, 1), queries, keys, *weights)


class _InChunks(Function):
    """The backward pass computes each chunk again, in place of keeping it."""

    @staticmethod
    def forward(ctx: Any, score: PairScore, block: Block, size: int, *tensors: Tensor) -> Tensor:
        ctx.score, ctx.block, ctx.size = score, block, size
        ctx.save_for_backward(*tensors)
        queries, keys, *weights = tensors
        scores = keys.new_empty(len(block.edges), keys.shape[1])
        for span, pairs, features in _chunks(block, size, queries, keys):
            scores[span] = score(pairs, features, *weights)
        return scores

    @staticmethod
    @first_order
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        queries, keys, *weights = ctx.saved_tensors
        totals, edges = [torch.zeros_like(each) for each in ctx.saved_tensors], ctx.block.edges
        weights = [each.detach().requires_grad_() for each in weights]
        for span, pairs, features in _chunks(ctx.block, ctx.size, queries, keys):
            with torch.enable_grad():
                scores = ctx.score(pairs.requires_grad_(), features, *weights)
            of_pairs, *of_weights = torch.autograd.grad(scores, [pairs, *weights], grad[span])
            totals[0].index_add_(0, edges.receivers[span], of_pairs)
            totals[1].index_add_(0, edges.senders[span], of_pairs)
            for total, part in zip(totals[2:], of_weights, strict=True):
                total.add_(part)
        return None, None, None, *totals


def _chunks(
    block: Block, size: int, queries: Tensor, keys: Tensor
) -> Iterator[tuple[slice, Tensor, Tensor | None]]:
    edges, features = block.edges, block.edge_features
    for start in range(0, len(edges), size):
        span = slice(start, start + size)
        pairs = queries.index_select(0, edges.receivers[span])
        pairs += keys.index_select(0, edges.senders[span])
        yield span, pairs, None if features is None else features[span]
