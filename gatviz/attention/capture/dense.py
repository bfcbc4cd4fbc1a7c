"""Attention as a matrix of weights, multiplied into the nodes' values."""

from typing import NamedTuple

import torch
from torch import Tensor

from gatviz.attention.capture.call import Call
from gatviz.attention.capture.provenance import Rows, Tag, virtual_rows
from gatviz.attention.capture.weighted_sums import End, WeightedSum, depth_of

# Past this many weights with a value, a matrix is not recorded.
MAX_PAIRS = 12_000_000


class Contraction(NamedTuple):
    """`weights` times `values`, added up along one axis of each."""

    weights: Tensor
    values: Tensor
    senders_axis: int  # of the weights
    values_axis: int


def contractions(call: Call) -> list[Contraction]:
    """Each way to see a product of two tensors as weights and values."""
    if call.name == "einsum":
        return _einsum(call)
    left, right = call.get(0, "input"), call.get(1, "other", "mat2", "vec")
    if call.name == "rmatmul":
        left, right = right, left
    if not (left.dim() and right.dim()):
        return []
    inner = (left.dim() - 1, max(right.dim() - 2, 0))
    return [Contraction(left, right, *inner), Contraction(right, left, *inner[::-1])]


def weighted_sum(
    found: Contraction, weights_tag: Tag, values_tag: Tag, step: int, module: str
) -> WeightedSum | None:
    """Other axes of the weights are heads; so are the queries, if they are no nodes."""
    weights, count = found.weights, found.weights.shape[found.senders_axis]
    senders = values_tag.axis(count)
    axis, receivers = _receivers(found, weights_tag, senders)
    if weights.layout != torch.strided:
        return None
    moved = [found.senders_axis] if axis is None else [axis, found.senders_axis]
    last = list(range(-len(moved), 0))

    def matrices(tensor: Tensor) -> Tensor:
        return tensor.movedim(moved, last).reshape(
            -1, 1 if axis is None else tensor.shape[axis], count
        )

    stack = matrices(weights.detach())
    if axis is None and not torch.allclose(stack.sum(2), stack.new_ones(()), atol=0.02):
        return None
    present = stack[0] if len(stack) == 1 else (stack != 0).any(0)
    if int(present.count_nonzero()) > MAX_PAIRS:
        return None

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
            on_pairs=on_pairs,
            pairwise=weights_tag.pairwise,
        )

    return on_pairs(*present.nonzero().unbind(1))


def _receivers(
    found: Contraction, tag: Tag, senders: Rows | None
) -> tuple[int | None, Rows | None]:
    """The axis of the weights that runs over receivers; None if they pool into one."""
    shape, count = found.weights.shape, found.weights.shape[found.senders_axis]
    others = [axis for axis in reversed(range(len(shape))) if axis != found.senders_axis]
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
    axes = [
        (term.index(summed[0]) - len(term) * ("..." in term[: term.index(summed[0])])) % each.dim()
        for term, each in zip(terms, operands, strict=True)
    ]
    left, right = operands
    return [Contraction(left, right, axes[0], axes[1]), Contraction(right, left, axes[1], axes[0])]
