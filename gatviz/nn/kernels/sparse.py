"""Differentiable operations over an edge list.

A receiver's senders are a "bag" of rows, which `embedding_bag` weighs and adds up in one pass. So
no message of shape [edges, heads, channels] is ever built, on the CPU or on CUDA.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function
from torch.nn.functional import embedding_bag

from gatviz.core.edges import Edges, moved_to
from gatviz.nn.kernels.first_order import first_order

# Heads go together while their numbers are this few, and else one by one, to stay in the cache.
TOGETHER = 2**20


def pair_sums(of_receivers: Tensor, of_senders: Tensor, edges: Edges) -> Tensor:
    """out[j→i] = of_receivers[i] + of_senders[j], of shape [edges, ...]."""
    return _PairSums.apply(of_receivers, of_senders, edges)


def softmax(scores: Tensor, edges: Edges) -> Tensor:
    """Turn scores [edges, heads] into weights that sum to 1 at each receiver."""
    return _Softmax.apply(scores, edges)


def weighted_sum(weights: Tensor, values: Tensor, edges: Edges) -> Tensor:
    """out[i, h] = Σ_j weights[j→i, h] · values[j, h], of shape [receivers, heads, channels]."""
    return _WeightedSum.apply(weights, values, edges)


def edge_dot(queries: Tensor, keys: Tensor, edges: Edges) -> Tensor:
    """out[j→i, h] = queries[i, h] · keys[j, h], of shape [edges, heads]."""
    return _EdgeDot.apply(queries, keys, edges)


def receiver_totals(rows: Tensor, edges: Edges) -> Tensor:
    """Add up each receiver's edges, without a gradient: [edges, k] to [receivers, k]."""
    return _add_up(rows, edges.places, edges.offsets)


class _PairSums(Function):
    @staticmethod
    def forward(ctx: Any, of_receivers: Tensor, of_senders: Tensor, edges: Edges) -> Tensor:
        ctx.edges = edges
        sums = of_receivers.contiguous().index_select(0, edges.receivers)
        return sums.add_(of_senders.contiguous().index_select(0, edges.senders))

    @staticmethod
    @first_order
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None]:
        flipped, order = ctx.edges.flipped
        return receiver_totals(grad, ctx.edges), _add_up(grad, order, flipped.offsets), None


class _Softmax(Function):
    @staticmethod
    def forward(ctx: Any, scores: Tensor, edges: Edges) -> Tensor:
        # Each receiver has its own maximum: one for the whole graph would underflow.
        peaks = torch.segment_reduce(scores, "max", offsets=edges.offsets, unsafe=True)
        weights = (scores - peaks.index_select(0, edges.receivers)).exp_()
        weights /= receiver_totals(weights, edges).index_select(0, edges.receivers)
        ctx.edges = edges
        ctx.save_for_backward(weights)
        return weights

    @staticmethod
    @first_order
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        (weights,) = ctx.saved_tensors
        pulls = weights * grad
        means = receiver_totals(pulls, ctx.edges).index_select(0, ctx.edges.receivers)
        return pulls.addcmul_(weights, means, value=-1), None


class _WeightedSum(Function):
    @staticmethod
    def forward(ctx: Any, weights: Tensor, values: Tensor, edges: Edges) -> Tensor:
        ctx.edges = edges
        ctx.save_for_backward(weights, values)
        return _sum_at_receivers(weights, values, edges)

    @staticmethod
    @first_order
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, Tensor | None, None]:
        weights, values = ctx.saved_tensors
        return (
            _dots(grad, values, ctx.edges) if ctx.needs_input_grad[0] else None,
            _sum_at_senders(weights, grad, ctx.edges) if ctx.needs_input_grad[1] else None,
            None,
        )


class _EdgeDot(Function):
    @staticmethod
    def forward(ctx: Any, queries: Tensor, keys: Tensor, edges: Edges) -> Tensor:
        ctx.edges = edges
        ctx.save_for_backward(queries, keys)
        return _dots(queries, keys, edges)

    @staticmethod
    @first_order
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None]:
        queries, keys = ctx.saved_tensors
        edges = ctx.edges
        return _sum_at_receivers(grad, keys, edges), _sum_at_senders(grad, queries, edges), None


def _add_up(rows: Tensor, picks: Tensor, offsets: Tensor, weights: Tensor | None = None) -> Tensor:
    """out[i] = Σ_k weights[k] · rows[picks[k]], for k from offsets[i] up to offsets[i + 1]."""
    shape = (len(offsets) - 1, *rows.shape[1:])
    if not len(picks):
        return rows.new_zeros(shape)
    table = rows.detach().flatten(1).contiguous()
    sums = embedding_bag(
        picks, table, offsets, mode="sum", per_sample_weights=weights, include_last_offset=True
    )
    return sums.view(shape)


def _sum_at_receivers(weights: Tensor, values: Tensor, edges: Edges) -> Tensor:
    shape = (edges.num_receivers, *values.shape[1:])
    if _one_by_one(weights, values):
        return _each_head(_sum_at_receivers, weights, values, edges, values.new_empty(shape))
    entries = weights.detach().flatten().contiguous()
    if shape[1] > 1:
        edges, places = edges.for_heads(shape[1])
        entries = moved_to(places, entries)
    return _add_up(values.flatten(0, 1), edges.senders, edges.offsets, entries).view(shape)


def _sum_at_senders(weights: Tensor, values: Tensor, edges: Edges) -> Tensor:
    flipped, order = edges.flipped
    # index_select is several times quicker on a vector than on a one-column matrix.
    reordered = weights.squeeze(1).index_select(0, order).view(weights.shape)
    return _sum_at_receivers(reordered, values, flipped)


def _dots(queries: Tensor, keys: Tensor, edges: Edges) -> Tensor:
    heads = keys.shape[1]
    dots = keys.new_empty(heads, len(edges)).t()
    if _one_by_one(dots, keys):
        return _each_head(_dots, queries, keys, edges, dots).contiguous()
    copies, places = edges.for_heads(heads) if heads > 1 else (edges, None)
    matrix = copies.matrix(keys.new_zeros(len(copies)))
    torch.sparse.sampled_addmm(matrix, queries.flatten(0, 1), keys.flatten(0, 1).t(), out=matrix)
    found = matrix.values() if places is None else matrix.values().index_select(0, places)
    return found.view(dots.shape)


def _one_by_one(of_edges: Tensor, of_nodes: Tensor) -> bool:
    return of_edges.shape[1] > 1 and max(of_edges.numel(), of_nodes.numel()) > TOGETHER


def _each_head(
    operation: Callable[[Tensor, Tensor, Edges], Tensor],
    left: Tensor,
    right: Tensor,
    edges: Edges,
    out: Tensor,
) -> Tensor:
    for one, other, part in zip(left.split(1, 1), right.split(1, 1), out.split(1, 1), strict=True):
        part.copy_(operation(one.contiguous(), other.contiguous(), edges))
    return out
