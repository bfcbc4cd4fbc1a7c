"""Attention as a matrix of weights, multiplied into the nodes' values."""

from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from gatviz.attention.capture.call import Call
from gatviz.attention.capture.normalising import TOLERANCE, LearnedSum, learned_sum
from gatviz.attention.capture.propagation import reduced_axes, result_tag
from gatviz.attention.capture.provenance import Cause, Rows, Tag, virtual_rows
from gatviz.attention.capture.trace import Trace
from gatviz.attention.capture.weighted_sums import End, WeightedSum, after_sum, depth_of

# Past this many weights with a value, a matrix is not recorded.
MAX_PAIRS = 12_000_000


class Contraction(NamedTuple):
    """`weights` times `values`, added up along one axis of each."""

    weights: Tensor
    values: Tensor
    senders_axis: int  # of the weights
    values_axis: int
    own_axes: tuple[int, ...] = ()  # of the weights, where the values have none to match


def contract(trace: Trace, call: Call) -> Tensor | None:
    tags, options = trace.tags, _contractions(call)
    found = next((each for each in options if _is_attention(trace, each)), None)
    if found is None and options and _mixes_nodes(trace, options[0]):
        found = options[0]
    if found is None:
        if options and _is_along_nodes(trace, options[0]):
            trace.leave_out(Cause.LINEAR)
        return None
    of_weights, of_values = tags[found.weights], tags[found.values]
    step, used = trace.next_step(found.weights)
    result, tag = call.replacing(found.weights, used).run(), None
    if of_weights.softmaxes or not of_weights.learned:
        tag = add_sum(trace, found._replace(weights=used), of_weights, of_values, step)
    elif of_weights.pairwise or not of_weights.rows or not bool((used < 0).any()):
        tag = learned_sum(trace, _learned(trace, call, found, used), step)
    else:
        # Queries that happen to have as many channels as there are nodes.
        tag = after_sum(of_values, of_values.axis(len(found.values)), False, True, learned=True)
        tag = replace(tag, pairwise=True)
    if tag is None:
        tag = result_tag(tags, call, [found.weights, found.values], result)
        # Nodes were added up into something else, such as clusters, however many there are.
        count = found.values.shape[found.values_axis]
        if of_values.axis(count) and count > 1 and count in result.shape:
            tag = replace(tag, rows=(*tag.rows, Rows(count)))
    tags[result] = tag
    return result


def summed(trace: Trace, call: Call, source: Tensor) -> Tag | None:
    """Of `(weights * values).sum(axis)`."""
    product, axes = trace.tags[source].product, reduced_axes(call, source)
    if not (product and product.weights_tag.softmaxes) or len(axes) != 1:
        return None
    weights, values, back = product.weights, product.values, axes[0] - source.dim()
    if min(weights.dim(), values.dim()) < -back or weights.shape[back] != values.shape[back]:
        return None
    shape = (*[1] * weights.dim(), *values.shape)[-weights.dim() :]
    own = tuple(axis for axis, length in enumerate(shape) if length == 1)
    found = Contraction(weights, values, back % weights.dim(), back % values.dim(), own)
    return add_sum(trace, found, product.weights_tag, product.values_tag, product.step)


def add_sum(
    trace: Trace, found: Contraction, of_weights: Tag, of_values: Tag, step: int
) -> Tag | None:
    """The tag of the result, unless the sum is plainly over something other than nodes."""
    for softmax in of_weights.softmaxes:
        softmax.weigh()
    result = _weighted_sum(found, of_weights, of_values, step, trace.module)
    if result is None:
        return None
    receivers, senders = result.receivers, result.senders[0]
    if senders.table is None and receivers.table and receivers.table.are_virtual:
        return None
    trace.add(result)
    everyone = 2 * len(result.weights) > receivers.table_length * senders.table_length
    return after_sum(of_values, receivers.table, bool(result.softmaxes), everyone)


def _learned(trace: Trace, call: Call, found: Contraction, used: Tensor) -> LearnedSum:
    of_weights, of_values, module = (
        trace.tags[found.weights],
        trace.tags[found.values],
        trace.module,
    )
    rows = of_values.axis(found.values.shape[found.values_axis])
    return LearnedSum(
        used,
        found.values,
        lambda weights, step: _weighted_sum(
            found._replace(weights=weights), of_weights, of_values, step, module
        ),
        lambda weights, values: (
            call.replacing(found.weights, weights).replacing(found.values, values).run()
        ),
        lambda attention: after_sum(of_values, rows, attention, everyone=True, learned=True),
    )


def _is_attention(trace: Trace, found: Contraction) -> bool:
    """Of a fixed adjacency times probabilities, it is the adjacency that weighs."""
    if not trace.tags[found.weights].softmaxes:
        return False
    other = Contraction(found.values, found.weights, found.values_axis, found.senders_axis)
    return trace.tags[found.values].learned or not (
        _mixes_nodes(trace, other) and not trace.tags[found.weights].pairwise
    )


def _is_along_nodes(trace: Trace, found: Contraction) -> bool:
    """As the keys meet the values in linear attention."""
    count = found.values.shape[found.values_axis]
    return count > 1 and all(
        tag.learned and each.shape.count(count) == 1 and tag.ids(count) is not None
        for each in (found.weights, found.values)
        for tag in [trace.tags[each]]
    )


def _mixes_nodes(trace: Trace, found: Contraction) -> bool:
    """As `adjacency @ x` does."""
    count = found.values.shape[found.values_axis]
    is_first = found.values.shape.index(count) == found.values_axis
    is_square = found.weights.shape.count(count) > 1
    over_nodes = trace.tags[found.values].ids(count) is not None
    return (
        count > 1 and is_square and over_nodes and (is_first or trace.tags[found.weights].learned)
    )


def _contractions(call: Call) -> list[Contraction]:
    """Each way to see a product of two tensors as weights and values."""
    if call.name == "einsum":
        return _einsum(call)
    left, right = call.get(0, "input"), call.get(1, "other", "mat2", "vec")
    if call.name == "rmatmul":
        left, right = right, left
    if not all(each.dim() and each.layout == torch.strided for each in (left, right)):
        return []
    inner = (left.dim() - 1, max(right.dim() - 2, 0))
    return [
        Contraction(left, right, inner[0], inner[1], (left.dim() - 2,)),
        Contraction(right, left, inner[1], inner[0], (right.dim() - 1,)),
    ]


def _weighted_sum(
    found: Contraction, weights_tag: Tag, values_tag: Tag, step: int, module: str
) -> WeightedSum | None:
    """Other axes of the weights are heads; so are the queries, if they are no nodes."""
    weights, count = found.weights, found.weights.shape[found.senders_axis]
    senders = values_tag.axis(count)
    axis, receivers = _receivers(found, weights_tag, senders)
    moved = [found.senders_axis] if axis is None else [axis, found.senders_axis]
    last = list(range(-len(moved), 0))

    def matrices(tensor: Tensor) -> Tensor:
        return tensor.movedim(moved, last).reshape(
            -1, 1 if axis is None else tensor.shape[axis], count
        )

    is_square = count > 1 and weights.shape.count(count) > 1
    if axis is None and (is_square or any(map(_is_one_node, weights_tag.rows))):
        return None
    stack = matrices(weights.detach())
    if axis is None and not torch.allclose(stack.sum(2), stack.new_ones(()), atol=TOLERANCE):
        return None
    present = stack[0] if len(stack) == 1 else (stack != 0).any(0)
    if int(present.count_nonzero()) > MAX_PAIRS:
        return None

    # A softmax along the other axis shares out what each node sends.
    by_sender = axis is not None and not _sums_to_one(stack[0], 1) and _sums_to_one(stack[0], 0)

    def on_pairs(rows: Tensor, columns: Tensor) -> WeightedSum:
        def read(tensor: Tensor) -> Tensor:
            return matrices(tensor)[:, rows, columns].t()

        def write(old: Tensor, new: Tensor) -> Tensor:
            copy = matrices(old).clone()
            copy[:, rows, columns] = new.t()
            return copy.reshape(old.movedim(moved, last).shape).movedim(last, moved)

        return WeightedSum(
            module,
            step,
            End(rows, stack.shape[1], receivers),
            [End(columns, count, senders)],
            read,
            write,
            read(weights),
            found.values.detach().movedim(found.values_axis, 0).unsqueeze(-1).flatten(1),
            weights_tag.softmaxes,
            depth_of(values_tag),
            groups=columns if by_sender else None,
            on_pairs=on_pairs,
            pairwise=weights_tag.pairwise,
        )

    return on_pairs(*present.nonzero().unbind(1))


def _is_one_node(rows: Rows) -> bool:
    """Weights that one node asked for, as in a loop over the nodes, are no pooling."""
    return rows.length == 1 < rows.table_length and rows.known and not rows.are_virtual


def _sums_to_one(matrix: Tensor, axis: int) -> bool:
    sums = matrix.sum(axis)
    return bool((((sums - 1).abs() < TOLERANCE) | (sums == 0)).all())


def _receivers(
    found: Contraction, tag: Tag, senders: Rows | None
) -> tuple[int | None, Rows | None]:
    """The axis of the weights that runs over receivers; None if they pool into one."""
    shape, count = found.weights.shape, found.weights.shape[found.senders_axis]
    others = [axis for axis in reversed(range(len(shape))) if axis != found.senders_axis]
    if shape.count(count) > 2:
        # There are as many heads as nodes, and the values have an axis for the heads.
        others = [axis for axis in others if axis in found.own_axes]
    if tag.pairwise:
        for axis in sorted(others, key=lambda axis: shape[axis] == 1):
            if rows := tag.axis(shape[axis]):
                return axis, rows
    square = next((axis for axis in others if shape[axis] == count), None)
    # A square that is not known to be over pairs counts only if its zeros match the graph's.
    if square is not None and (count == 1 or bool((found.weights == 0).any())):
        return square, senders
    return None, virtual_rows(1)


def _einsum(call: Call) -> list[Contraction]:
    equation, *rest = call.args
    operands = rest[0] if len(rest) == 1 and not isinstance(rest[0], Tensor) else rest
    inputs, arrow, output = str(equation).replace(" ", "").partition("->")
    terms = inputs.split(",")
    if len(operands) != 2 or len(terms) != 2:
        return []
    summed = [c for c in terms[0] if c.isalpha() and c in terms[1] and not (arrow and c in output)]
    if len(summed) != 1:
        return []
    left, right = operands
    return [
        _by_letters(left, right, terms[0], terms[1], summed[0]),
        _by_letters(right, left, terms[1], terms[0], summed[0]),
    ]


def _by_letters(weights: Tensor, values: Tensor, own: str, other: str, letter: str) -> Contraction:
    alone = tuple(_axis(weights, own, each) for each in own if each.isalpha() and each not in other)
    return Contraction(
        weights, values, _axis(weights, own, letter), _axis(values, other, letter), alone
    )


def _axis(tensor: Tensor, term: str, letter: str) -> int:
    place = term.index(letter)
    return tensor.dim() + place - len(term) if "..." in term[:place] else place
