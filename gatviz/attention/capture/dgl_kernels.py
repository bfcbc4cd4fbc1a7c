"""DGL's kernels are closed to the tracer, so for one run they are written out in torch."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import permutations
from typing import Any

import torch
from torch import Tensor
from torch_geometric.utils import scatter, softmax

from gatviz.attention.capture.provenance import Cause, Tag, merged, tensors_in
from gatviz.attention.capture.trace import Trace
from gatviz.attention.capture.weighted_sums import after_sum

Kernel = Callable[..., Any]

_OPERATIONS: dict[str, Kernel] = {
    "add": torch.add,
    "sub": torch.sub,
    "mul": torch.mul,
    "div": torch.div,
    "dot": lambda left, right: (left * right).sum(-1, keepdim=True),
    "copy_lhs": lambda left, right: left,
    "copy_rhs": lambda left, right: right,
}


@contextmanager
def opened_kernels(trace: Trace, is_known: Callable[[], bool]) -> Iterator[None]:
    """Only for this thread, and not while `is_known` says that a layer is recorded otherwise."""
    thread = threading.get_ident()

    def opened(kernel: Kernel, written_out: Kernel) -> Kernel:
        def run(*args: Any, **kwargs: Any) -> Any:
            if threading.get_ident() != thread or is_known():
                return kernel(*args, **kwargs)
            return written_out(trace, kernel, *args, **kwargs)

        return run

    with ExitStack() as undo:
        for (path, name), written_out in _KERNELS.items():
            module, _, inner = path.partition(":")
            owner = (
                getattr(sys.modules.get(module), inner, None) if inner else sys.modules.get(path)
            )
            if kernel := getattr(owner, name, None):
                undo.callback(setattr, owner, name, kernel)
                setattr(owner, name, opened(kernel, written_out))
        yield


def _ends(graph: Any) -> tuple[Tensor, Tensor]:
    senders, receivers, _ = graph.edges(0, "eid")
    return senders.long(), receivers.long()


def _on_edges(
    trace: Trace,
    kernel: Kernel,
    graph: Any,
    operation: str,
    left: Tensor | None,
    right: Tensor | None,
    left_of: str = "u",
    right_of: str = "v",
) -> Any:
    """Each operand belongs to the edges' senders (u), their receivers (v), or the edges (e)."""
    ends = dict(zip("uv", _ends(graph), strict=True))
    operands = (
        each if each is None or of == "e" else each.index_select(0, ends[of])
        for each, of in ((left, left_of), (right, right_of))
    )
    return _OPERATIONS[operation](*operands)


def _into_nodes(
    trace: Trace,
    kernel: Kernel,
    graph: Any,
    operation: str,
    reduce: str,
    nodes: Tensor | None,
    edges: Tensor | None,
) -> Any:
    if reduce != "sum" or not trace.tags[edges].learned:
        # DGL's GCNs scale the nodes before and after, so fixed numbers here are not their weights.
        return _closed(trace, kernel, graph, operation, reduce, nodes, edges)
    messages = _on_edges(trace, kernel, graph, operation, nodes, edges, "u", "e")
    count = graph.num_nodes(graph.metagraph.find_edge(0)[1])
    return _added_up(messages, _ends(graph)[1], count)


def _edge_softmax(
    trace: Trace, kernel: Kernel, graph: Any, scores: Tensor, eids: Any, norm_by: str
) -> Tensor:
    groups = _ends(graph)[norm_by == "dst"]
    result: Tensor = softmax(scores, groups if isinstance(eids, str) else groups[eids.long()])
    return result


def _into_segments(
    trace: Trace, kernel: Kernel, reduce: str, rows: Tensor, offsets: Tensor
) -> Tensor:
    """As a readout does, with a segment for each graph."""
    index, count = torch.repeat_interleave(offsets.long().diff()), len(offsets) - 1
    result: Tensor = scatter(rows, index, dim_size=count, reduce=reduce)
    return result


def _degrees(trace: Trace, kernel: Kernel, *args: Any, **kwargs: Any) -> Any:
    """Through these, an edge acts by more than its weight."""
    result = kernel(*args, **kwargs)
    for each in tensors_in(result):
        trace.tags[each] = Tag(mixed=True)
    return result


def _closed(trace: Trace, kernel: Kernel, *args: Any) -> Any:
    """It passes messages, with no weights to record."""
    result = kernel(*args)
    tag = merged(trace.tags[each] for each in tensors_in(args))
    for each in tensors_in(result):
        trace.tags[each] = after_sum(tag, tag.axis(len(each)), attention=False)
    return result


def _over_relations(trace: Trace, kernel: Kernel, *args: Any, **kwargs: Any) -> Any:
    trace.leave_out(Cause.UNPLACED)
    return kernel(*args, **kwargs)


def _into_relations(trace: Trace, kernel: Kernel, *args: Any) -> Any:
    """After the graph and the operations come a count of node tensors, those, and the edges'."""
    if any(trace.tags[each].learned for each in args[4 + args[3] :]):
        trace.leave_out(Cause.UNPLACED)
    return _closed(trace, kernel, *args)


def _from_mailboxes(
    trace: Trace, kernel: Kernel, graph: Any, reduce: Kernel, messages: Any, **options: Any
) -> Any:
    """A user's function reduces the nodes of each degree apart, so no sum of its own is a layer.

    If one softmax over all the edges gives the same result, that takes its place.
    """
    sums, softmaxes = len(trace.sums), len(trace.softmaxes)
    result, messages = dict(kernel(graph, reduce, messages, **options)), dict(messages)
    own, receivers = trace.softmaxes[softmaxes:], graph.edges(order="eid")[1].long()
    pair = _scores_and_values(messages, receivers, result) if own else None
    del trace.sums[sums:], trace.softmaxes[softmaxes:]
    if pair:
        return {name: _attended(*pair, receivers, len(out)) for name, out in result.items()}
    if any(each.weighed for each in own):
        trace.leave_out(Cause.MAILBOX)
    tag = merged(trace.tags[each] for each in messages.values())
    tables = Tag(tuple(rows.table for rows in tag.rows if rows.table))
    for out in result.values():
        trace.tags[out] = after_sum(tag, tables.axis(len(out)), attention=False)
    return result


def _scores_and_values(
    messages: dict[str, Tensor], receivers: Tensor, result: dict[str, Tensor]
) -> tuple[Tensor, Tensor] | None:
    if len(result) != 1:
        return None
    (out,) = result.values()
    for scores, values in permutations(messages.values(), 2):
        fits = scores.shape == (*values.shape[:-1], 1) and values.shape[1:] == out.shape[1:]
        if fits and scores.dtype == values.dtype == out.dtype:
            error = _attended(scores, values, receivers, len(out)) - out
            if error.abs().max() <= 1e-5 * out.abs().max():
                return scores, values
    return None


def _attended(scores: Tensor, values: Tensor, receivers: Tensor, count: int) -> Tensor:
    return _added_up(softmax(scores, receivers) * values, receivers, count)


def _added_up(messages: Tensor, receivers: Tensor, count: int) -> Tensor:
    return messages.new_zeros(count, *messages.shape[1:]).index_add(0, receivers, messages)


_KERNELS: dict[tuple[str, str], Kernel] = {
    ("dgl.ops.sddmm", "gsddmm_internal"): _on_edges,
    ("dgl.ops.spmm", "gspmm_internal"): _into_nodes,
    ("dgl.ops.spmm", "gspmm_internal_hetero"): _into_relations,
    ("dgl.ops.edge_softmax", "edge_softmax_internal"): _edge_softmax,
    ("dgl.ops.edge_softmax", "edge_softmax_hetero_internal"): _over_relations,
    ("dgl.backend", "segment_reduce"): _into_segments,
    ("dgl:DGLGraph", "in_degrees"): _degrees,
    ("dgl:DGLGraph", "out_degrees"): _degrees,
    ("dgl.core", "invoke_udf_reduce"): _from_mailboxes,
}
