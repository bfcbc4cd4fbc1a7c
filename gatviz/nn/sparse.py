"""Differentiable operations over an edge list.

Sums over edges are CSR matrix products, so no message of shape [edges, heads, channels] is
ever built, and the same code runs on the CPU and on CUDA.
"""

from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function

from gatviz.edges import Edges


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
    return _add_up(edges.receiver_incidence, rows)


class _PairSums(Function):
    @staticmethod
    def forward(ctx: Any, of_receivers: Tensor, of_senders: Tensor, edges: Edges) -> Tensor:
        ctx.edges = edges
        sums = of_receivers.index_select(0, edges.receivers)
        return sums.add_(of_senders.index_select(0, edges.senders))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None]:
        edges = ctx.edges
        return _add_up(edges.receiver_incidence, grad), _add_up(edges.sender_incidence, grad), None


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
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None]:
        queries, keys = ctx.saved_tensors
        edges = ctx.edges
        return _sum_at_receivers(grad, keys, edges), _sum_at_senders(grad, queries, edges), None


def _add_up(incidence: Tensor, rows: Tensor) -> Tensor:
    totals = rows.new_empty(incidence.shape[0], *rows.shape[1:])
    _multiply(incidence.to(rows.dtype), rows.flatten(1), totals.flatten(1))
    return totals


def _sum_at_receivers(weights: Tensor, values: Tensor, edges: Edges) -> Tensor:
    sums = values.new_empty(edges.num_receivers, *values.shape[1:])
    heads = zip(
        weights.t().contiguous(), values.contiguous().unbind(1), sums.unbind(1), strict=True
    )
    for head_weights, head_values, head_sums in heads:
        _multiply(edges.matrix(head_weights), head_values, head_sums)
    return sums


def _sum_at_senders(weights: Tensor, values: Tensor, edges: Edges) -> Tensor:
    flipped, order = edges.flipped
    # index_select is several times quicker on a vector than on a one-column matrix.
    reordered = weights.squeeze(1).index_select(0, order).view(weights.shape)
    return _sum_at_receivers(reordered, values, flipped)


def _dots(queries: Tensor, keys: Tensor, edges: Edges) -> Tensor:
    pattern = edges.matrix(keys.new_zeros(len(edges)))
    heads = zip(queries.unbind(1), keys.permute(1, 2, 0), strict=True)
    return torch.stack([torch.sparse.sampled_addmm(pattern, q, k).values() for q, k in heads], 1)


def _multiply(sparse: Tensor, dense: Tensor, out: Tensor) -> None:
    if dense.numel():
        torch.addmm(out, sparse, dense, beta=0, out=out)
    else:
        out.zero_()
