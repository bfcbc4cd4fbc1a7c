"""A weighted sum written as a sparse matrix times the nodes' values."""

import torch
from torch import Tensor

from gatviz.attention.capture.call import Call
from gatviz.attention.capture.normalising import LearnedSum, learned_sum
from gatviz.attention.capture.provenance import BLANK, Product, Tag, plain
from gatviz.attention.capture.trace import Trace
from gatviz.attention.capture.weighted_sums import End, WeightedSum, after_sum, depth_of

# For each, the place of the entries among its arguments.
CONSTRUCTORS = {"sparse_coo_tensor": 1, "sparse_csr_tensor": 2}


def construct(trace: Trace, call: Call) -> Tensor:
    """The entries are kept as given, since gradients may not reach those of the matrix."""
    entries, result = call.get(CONSTRUCTORS[call.name], "values"), call.run()
    tag = trace.tags[entries]
    made = Product(-1, entries, tag, _pairs_given(call), BLANK) if tag.learned else None
    trace.tags[result] = Tag(learned=tag.learned, softmaxes=tag.softmaxes, product=made)
    return result


def multiply(trace: Trace, call: Call) -> Tensor | None:
    matrix, values = call.get(0, "input"), call.get(1, "other", "mat2", "vec")
    if matrix.layout == torch.strided or values.layout != torch.strided:
        return None
    of_weights, of_values = trace.tags[matrix], trace.tags[values]
    count, module = matrix.shape[-1], trace.module
    is_plain = matrix.dim() == 2 and values.dim() < 3 and len(call.args) < 3
    is_adjacency = matrix.shape[0] == count and not of_weights.rows
    # Sparse features times a parameter pass no messages, even if they are square.
    if not is_plain or not (of_values.rows or of_weights.softmaxes or is_adjacency):
        return None
    senders = of_values.axis(count)
    receivers = senders if matrix.shape[0] == count else None
    pairs, entries = _entries(matrix, of_weights.product)

    def describe(weights: Tensor, step: int) -> WeightedSum:
        return WeightedSum(
            module,
            step,
            End(pairs[0], matrix.shape[0], receivers),
            [End(pairs[1], count, senders)],
            read=lambda tensor: tensor[:, None],
            write=lambda old, new: new[:, 0],
            weights=weights[:, None],
            values=values.detach().unsqueeze(-1).flatten(1),
            softmaxes=of_weights.softmaxes,
            depth=depth_of(of_values),
            groups=_groups(of_weights, entries),
        )

    def redo(weights: Tensor, rows: Tensor) -> Tensor:
        return _times(pairs, weights, rows, matrix.shape[0])

    def tag(attention: bool) -> Tag:
        return after_sum(of_values, receivers, attention, learned=of_weights.learned)

    step, used = trace.next_step(entries)
    result = redo(used, values) if step in trace.edits else call.run()
    for softmax in of_weights.softmaxes:
        softmax.weigh()
    if of_weights.learned and not of_weights.softmaxes:
        learned = LearnedSum(used, values, describe, redo, tag)
        counts = not (of_values.rows or of_values.learned)
        trace.tags[result] = Tag(learned=True) if counts else learned_sum(trace, learned, step)
    else:
        trace.add(describe(used, step))
        trace.tags[result] = tag(bool(of_weights.softmaxes))
    return result


def _groups(tag: Tag, entries: Tensor) -> Tensor | None:
    as_given = tag.softmaxes and tag.product and tag.product.weights is entries
    return tag.softmaxes[0].groups if as_given else None


def _entries(matrix: Tensor, made: Product | None) -> tuple[Tensor, Tensor]:
    """Rows and columns [2, entries], and the entries. Since it was made, it may have changed."""
    own = matrix.to_sparse_coo().coalesce()
    if made and made.weights.dim() == 1 and matrix.shape[0] == matrix.shape[1]:
        probe = torch.arange(len(matrix), device=own.device).sin().to(own.dtype)
        wanted = _times(own.indices(), own.values(), probe, len(matrix))
        for pairs in (made.values, made.values.flip(0)):
            if torch.allclose(_times(pairs, made.weights, probe, len(matrix)), wanted, atol=1e-5):
                return pairs, made.weights
    return own.indices(), own.values()


def _times(pairs: Tensor, entries: Tensor, values: Tensor, size: int) -> Tensor:
    messages = values[pairs[1]] * entries.view(-1, *[1] * (values.dim() - 1))
    return messages.new_zeros(size, *values.shape[1:]).index_add(0, pairs[0], messages)


def _pairs_given(call: Call) -> Tensor:
    """A constructor's rows and columns, in the order of its entries."""
    if call.name == "sparse_coo_tensor":
        device = call.get(1, "values").device
        return plain(torch.as_tensor(call.get(0, "indices"), device=device))
    offsets, columns = call.get(0, "crow_indices"), call.get(1, "col_indices")
    return torch.stack([torch.repeat_interleave(offsets.diff()), columns])
