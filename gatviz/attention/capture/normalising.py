"""Scores that become weights: by a softmax, or by a division before or after the weighted sum."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from gatviz.attention.capture.call import Call
from gatviz.attention.capture.propagation import reduced_axes, result_tag
from gatviz.attention.capture.provenance import Cause, Softmax, Tag, Total, merged
from gatviz.attention.capture.trace import Trace
from gatviz.attention.capture.weighted_sums import WeightedSum, by_edge

SOFTMAXES = ("softmax", "softmax_csr", "sparse_softmax", "softmin", "gumbel_softmax")
# How far from 1 the sum of normalised weights may be, in half precision or with a guard against 0.
TOLERANCE = 0.02


@dataclass(eq=False)
class LearnedSum:
    """A sum by learned weights that came from no softmax."""

    weights: Tensor
    values: Tensor
    describe: Callable[[Tensor, int], WeightedSum | None]  # given weights, and their step
    redo: Callable[[Tensor, Tensor], Tensor] | None  # the sum, given weights and values
    tag: Callable[[bool], Tag]  # of the sum, given whether it is attention
    softmax: Softmax | None = None  # stands for it among what is left out


def softmax(trace: Trace, call: Call, scores: Tensor) -> Tag:
    tag = trace.tags[scores]
    found = trace.new_softmax(_groups(call, scores))
    if scores.dim() == 1 and all(rows.are_virtual for rows in tag.rows):
        found.cause = Cause.NOT_OVER_NODES
    return replace(merged([tag]), softmaxes=(found,), squashed="softmax")


def total(trace: Trace, call: Call, source: Tensor, result: Tensor) -> Tag | None:
    """Of a sum along one axis, which `source` may yet be divided by."""
    axes = reduced_axes(call, source)
    if not trace.tags[source].learned or len(axes) != 1:
        return None
    tag = result_tag(trace.tags, call, [source], result)
    return replace(tag, total=Total(weakref.ref(source), axis=axes[0]))


def quotient(trace: Trace, numerator: Tensor, denominator: Tensor, result: Tensor) -> Tag | None:
    """Of a softmax that is written out."""
    tag, sums = trace.tags[numerator], trace.tags[denominator].total
    if not (tag.learned and sums and sums.is_of(numerator) and _are_shares(result, sums)):
        return None
    groups = sums.groups
    if groups is None and sums.axis == 0:
        groups = result.new_zeros(len(result), dtype=torch.long)
    # A softmax by index has no other use than to weigh, even where that goes unseen.
    found = trace.new_softmax(groups, weighed=sums.groups is not None)
    return replace(merged([tag]), softmaxes=(found,), squashed="softmax")


def learned_sum(trace: Trace, learned: LearnedSum, step: int) -> Tag:
    """It is attention if each receiver's weights add up to 1, now or after a division."""
    learned.softmax = trace.new_softmax(None, weighed=True)
    found = learned.describe(learned.weights, step)
    if found is None or bool((found.weights < 0).any()):
        learned.softmax.cause = Cause.NO_SOFTMAX if found is None else Cause.SIGNED
        return learned.tag(False)
    # Without edges, PyG's layers skip their softmax, and this holds as well.
    if bool(((_totals(found) - 1).abs() < TOLERANCE / 20).all()):
        return _as_attention(trace, learned, found)
    learned.softmax.cause = Cause.NO_SOFTMAX
    return replace(learned.tag(False), undivided=learned)


def divide_sum(trace: Trace, call: Call) -> Tensor | None:
    """A weighted sum over the sum of its weights."""
    numerator, denominator = call.get(0, "input"), call.get(1, "other")
    learned = trace.tags[numerator].undivided
    if not (learned and learned.redo and trace.tags[denominator].learned):
        return None
    weights, values = learned.weights, learned.values
    sums = learned.redo(weights, torch.ones_like(values))
    if sums.shape != numerator.shape or not _is_nearly(denominator, sums):
        return None
    raw = learned.describe(weights, -1)
    assert raw
    totals = _totals(raw).to(weights.dtype)
    totals = raw.write(torch.ones_like(weights), totals.where(totals > 0, 1))
    step, used = trace.next_step(weights / totals)
    if step in trace.edits:
        call = call.replacing(numerator, learned.redo(used * totals, values))
    result, found = call.run(), learned.describe(used, step)
    trace.tags[result] = _as_attention(trace, learned, found) if found else learned.tag(False)
    return result


def _as_attention(trace: Trace, learned: LearnedSum, found: WeightedSum) -> Tag:
    assert learned.softmax
    learned.softmax.cause = Cause.UNPLACED
    trace.add(found.with_softmax(learned.softmax))
    return learned.tag(True)


def _totals(found: WeightedSum) -> Tensor:
    """[edges, heads], the sum of the weights into each edge's receiver."""
    index, weights = found.receivers.index, found.weights
    sums = weights.new_zeros(found.receivers.table_length, weights.shape[1])
    return sums.index_add(0, index, weights)[index]


def _is_nearly(denominator: Tensor, sums: Tensor) -> bool:
    """A node that hears no other may be divided by anything."""
    if torch.broadcast_shapes(denominator.shape, sums.shape) != sums.shape:
        return False
    return bool((((denominator - sums).abs() <= TOLERANCE * sums) | (sums == 0)).all())


def _are_shares(result: Tensor, sums: Total) -> bool:
    """Whether each number was divided by the sum of its own group."""
    groups, shares = sums.groups, result.detach()
    if not shares.numel():
        return True
    if groups is None and sums.axis < shares.dim():
        added = shares.sum(sums.axis, dtype=torch.float32)
    elif groups is not None and len(groups) in shares.shape:
        shares = by_edge(shares, len(groups))[:, 0].float()  # One head shows it.
        added = shares.new_zeros(int(groups.max()) + 1).scatter_add_(0, groups.long(), shares)
    else:
        return False
    # A group may fall short, where a tiny sum was kept from being 0.
    return abs(float(added.nan_to_num().max()) - 1) < TOLERANCE and not bool(shares.min() < 0)


def _groups(call: Call, scores: Tensor) -> Tensor | None:
    """Which rows sum to 1 together, if the softmax runs along the rows."""
    if call.name == "softmax_csr":
        return torch.repeat_interleave(call.args[1].diff())
    axis = call.get(4 if call.name == "gumbel_softmax" else 1, "dim", default=-1)
    if not scores.dim() or axis is None or axis % scores.dim() or scores.layout != torch.strided:
        return None
    return scores.new_zeros(len(scores), dtype=torch.long)
