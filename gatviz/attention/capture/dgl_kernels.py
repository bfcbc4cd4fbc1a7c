"""DGL's kernels are closed to the tracer, so for one run they are written out in torch."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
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
            module = sys.modules.get(path)
            if kernel := getattr(module, name, None):
                undo.callback(setattr, module, name, kernel)
                setattr(module, name, opened(kernel, written_out))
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
    return messages.new_zeros(count, *messages.shape[1:]).index_add(0, _ends(graph)[1], messages)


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


def _from_mailboxes(trace: Trace, kernel: Kernel, *args: Any, **kwargs: Any) -> Any:
    """A function of the user's reduces the nodes of each degree apart: no such sum is a layer."""
    sums, softmaxes = len(trace.sums), len(trace.softmaxes)
    result = kernel(*args, **kwargs)
    del trace.sums[sums:]
    messages = merged(trace.tags[each] for each in tensors_in(dict(args[2])))
    for each in tensors_in(dict(result)):
        tables = merged([Tag((rows.table,)) for rows in messages.rows if rows.table])
        trace.tags[each] = after_sum(messages, tables.axis(len(each)), attention=False)
    for each in trace.softmaxes[softmaxes:]:
        each.cause = Cause.MAILBOX
    return result


_KERNELS: dict[tuple[str, str], Kernel] = {
    ("dgl.ops.sddmm", "gsddmm_internal"): _on_edges,
    ("dgl.ops.spmm", "gspmm_internal"): _into_nodes,
    ("dgl.ops.spmm", "gspmm_internal_hetero"): _closed,
    ("dgl.ops.edge_softmax", "edge_softmax_internal"): _edge_softmax,
    ("dgl.ops.edge_softmax", "edge_softmax_hetero_internal"): _over_relations,
    ("dgl.backend", "segment_reduce"): _into_segments,
    ("dgl.core", "invoke_udf_reduce"): _from_mailboxes,
}
