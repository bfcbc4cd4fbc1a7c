"""A weighted sum written as a sparse matrix times the nodes' values."""

import torch
from torch import Tensor

from gatviz.attention.capture.call import Call
from gatviz.attention.capture.dense import Contraction
from gatviz.attention.capture.provenance import Tag, plain
from gatviz.attention.capture.weighted_sums import End, WeightedSum, after_sum, depth_of

# For each, the place of the entries among its arguments.
SPARSE_CONSTRUCTORS = {"sparse_coo_tensor": 1, "sparse_csr_tensor": 2}


def entries_of(matrix: Tensor) -> tuple[Tensor, Tensor]:
    """Rows and columns [2, entries], and the entries."""
    pairs = matrix.to_sparse_coo().coalesce()
    return pairs.indices(), pairs.values()


def sparse_product(
    found: Contraction, of_weights: Tag, of_values: Tag, module: str
) -> tuple[WeightedSum | None, Tag]:
    matrix, count = found.weights, found.weights.shape[1]
    rows = of_values.axis(count) if matrix.shape[0] == count else None
    tag, made = after_sum(of_values, rows, bool(of_weights.softmaxes)), of_weights.product
    for softmax in of_weights.softmaxes:
        softmax.weighed = True
    if (of_weights.learned and made is None) or found.senders_axis != 1:
        return None, tag
    pairs, entries = entries_of(matrix.detach()) if made is None else (made.values, made.weights)
    if entries.dim() != 1:
        return None, tag
    result = WeightedSum(
        module,
        made.step if made else -1,
        End(pairs[0], matrix.shape[0], rows),
        [End(pairs[1], count, of_values.axis(count))],
        read=lambda tensor: tensor[:, None],
        write=lambda old, new: new[:, 0],
        weights=entries[:, None],
        values=found.values.detach().unsqueeze(-1).flatten(1),
        softmaxes=of_weights.softmaxes,
        depth=depth_of(of_values),
        groups=of_weights.softmaxes[0].groups if of_weights.softmaxes else None,
    )
    return result, tag


def pairs_given(call: Call) -> Tensor:
    """A constructor's rows and columns, in the order of its entries."""
    if call.name == "sparse_coo_tensor":
        return plain(torch.as_tensor(call.get(0, "indices")))
    offsets, columns = call.get(0, "crow_indices"), call.get(1, "col_indices")
    return torch.stack([torch.repeat_interleave(offsets.diff()), columns])
