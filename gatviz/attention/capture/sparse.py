"""Attention along a list of edges: a softmax by index, and a weighted sum by index."""

import weakref
from collections.abc import Iterator
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from gatviz.attention.capture.call import Call
from gatviz.attention.capture.indexing import flat_index
from gatviz.attention.capture.normalising import LearnedSum, learned_sum
from gatviz.attention.capture.provenance import (
    BLANK,
    Product,
    Rows,
    Tag,
    Total,
    merged,
    plain,
    same_values,
    virtual_rows,
)
from gatviz.attention.capture.trace import Trace
from gatviz.attention.capture.weighted_sums import End, WeightedSum, after_sum, by_edge, depth_of

_BY_INDEX = ("scatter_add", "scatter_reduce", "index_add", "index_reduce", "scatter")
_ADDING = ("sum", "add", "mean")
# torch_scatter's own operators, which take the source first.
_EXTENSIONS = ("scatter_max", "scatter_min", "scatter_mul")


@dataclass(frozen=True, eq=False)
class Scatter:
    """Rows of `source`, combined where they share an index."""

    source: Tensor
    index: Tensor
    size: int
    axis: int = 0
    adds: bool = True  # false if it takes the largest, or the like


def scatter_in(call: Call, result: Tensor) -> Scatter | None:
    name = call.name
    if name.startswith("segment_"):
        return _segments(call)
    if name in _EXTENSIONS:
        source, index, axis = call.args[:3]
    elif name in _BY_INDEX:
        axis, index, source = call.get(1, "dim"), call.get(2, "index"), call.get(3, "src", "source")
    else:
        return None
    if not isinstance(source, Tensor) or not result.dim():
        return None
    flat = flat_index(plain(index), axis % result.dim())
    if flat is None:
        return None
    adds = name.endswith("_add") or call.get(4, "reduce") in _ADDING
    return Scatter(source, flat, result.shape[axis], axis % result.dim(), adds)


def scattered(trace: Trace, scatter: Scatter, operands: list[Tensor]) -> Tag:
    """The tag of the result, which may start from the numbers in the first operand."""
    tag = trace.tags[scatter.source]
    before = BLANK if operands[0] is scatter.source else trace.tags[operands[0]]
    table = before.axis(scatter.size) or _destination(scatter, tag, trace.typed)
    indices = (trace.tags[each] for each in operands if not each.is_floating_point())
    if scatter.size == len(scatter.index) == 1 and any(i.ids(1) is not None for i in indices):
        # A single node is added up by something that it has, such as its graph.
        table = virtual_rows(1)
    if tag.product and scatter.adds:
        after = _weighted(trace, tag.product, scatter, table)
    else:
        after = _after(scatter, tag, table, attention=False)
    if before.learned or before.hops or before.all_paths != -1:
        after = merged([after, before])
    return replace(after, total=Total(weakref.ref(scatter.source), scatter.index))


def _weighted(trace: Trace, product: Product, scatter: Scatter, table: Rows | None) -> Tag:
    module, of_weights, shape = trace.module, product.weights_tag, scatter.source.shape
    index, axis, size = scatter.index, scatter.axis, scatter.size

    def describe(weights: Tensor, step: int) -> WeightedSum | None:
        return _weighted_sum(product._replace(weights=weights, step=step), scatter, table, module)

    def redo(weights: Tensor, values: Tensor) -> Tensor:
        messages = (weights * values).reshape(shape)
        sums = messages.new_zeros(*shape[:axis], size, *shape[axis + 1 :])
        return sums.index_add(axis, index, messages)

    def tag(attention: bool) -> Tag:
        after = _after(scatter, product.values_tag, table, attention)
        return replace(after, learned=after.learned or of_weights.learned)

    if not of_weights.softmaxes and (of_weights.learned or product.learned_factor):
        again = redo if product.factor is None else None
        learned = LearnedSum(product.weights, product.values, describe, again, tag)
        return learned_sum(trace, learned, product.step)
    if found := describe(product.weights, product.step):
        trace.add(found)
    return tag(bool(found and found.softmaxes))


def _after(scatter: Scatter, values: Tag, table: Rows | None, attention: bool) -> Tag:
    if attention or any(rows.length == len(scatter.index) for rows in values.rows):
        return after_sum(values, table, attention)
    # Counts, or edges' own features: nothing passes from node to node.
    return Tag((table,) if table else (), values.learned)


def _destination(scatter: Scatter, tag: Tag, typed: bool) -> Rows | None:
    """What the rows of a scatter's result stand for."""
    gathers = [rows for rows in tag.rows if rows.length == len(scatter.index)]
    for rows in gathers:
        alike = rows.table and rows.table.length == scatter.size
        if alike and rows.index is not None and same_values(rows.index, scatter.index):
            return rows.table
    # With one kind of node, both ends of an edge are counted in the same way.
    tables = (table for rows in gathers for table in _tables(rows) if not typed)
    if found := next((table for table in tables if table.length == scatter.size), None):
        return found
    pools = scatter.size == 1 and any(rows.are_nodes for rows in gathers)
    return virtual_rows(1) if pools else None


def _weighted_sum(
    product: Product, scatter: Scatter, table: Rows | None, module: str
) -> WeightedSum | None:
    edges, weights = len(scatter.index), product.weights
    softmaxes = product.weights_tag.softmaxes
    groups = softmaxes[0].groups if softmaxes else None
    if edges not in weights.shape or (softmaxes and (groups is None or len(groups) != edges)):
        return None
    senders = _senders(product.values_tag, scatter) or _senders(product.weights_tag, scatter)
    axis, factor = weights.shape.index(edges), product.factor
    if factor is not None and len(factor) != edges:
        return None

    def read(tensor: Tensor) -> Tensor:
        return by_edge(tensor, edges) if factor is None else by_edge(tensor, edges) * factor

    def write(old: Tensor, new: Tensor) -> Tensor:
        new = new if factor is None else new / factor.where(factor != 0, 1)
        return new.reshape(old.movedim(axis, 0).shape).movedim(0, axis).contiguous()

    return WeightedSum(
        module,
        # A learned factor would differ in another run, so its weights cannot be set beforehand.
        -1 if product.learned_factor else product.step,
        End(scatter.index, scatter.size, table),
        senders,
        read,
        write,
        read(weights),
        values=_values_by_row(product.values, senders, edges),
        softmaxes=softmaxes,
        depth=depth_of(product.values_tag),
        groups=groups,
    )


def _values_by_row(values: Tensor, senders: list[End], edges: int) -> Tensor | None:
    """Each sender's values, from one of its edges."""
    if len(senders) != 1 or not edges or edges not in values.shape:
        return None
    index, length = senders[0].index, senders[0].table_length
    places = torch.arange(edges, device=index.device)
    places = places.new_zeros(length).scatter_(0, index.long() % length, places)
    rows = values.detach().movedim(values.shape.index(edges), 0).index_select(0, places)
    return by_edge(rows, length)


def _senders(tag: Tag, scatter: Scatter) -> list[End]:
    """Each way in which rows were gathered, other than by their receivers."""
    edges, ends = len(scatter.index), list[End]()
    for rows in tag.rows:
        if rows.length != edges:
            continue
        if rows.index is None or (rows.table_length > edges and rows.are_nodes):
            own = torch.arange(edges, device=scatter.index.device)
            end = End(own, edges, rows)
        else:
            end = End(rows.index, rows.table_length, rows.table)
        if not any(
            same_values(end.index, other.index) and end.table is other.table for other in ends
        ):
            ends.append(end)
    others = [end for end in ends if not same_values(end.index, scatter.index)]
    return others or ends


def _tables(rows: Rows) -> Iterator[Rows]:
    while rows.table:
        rows = rows.table
        yield rows


def _segments(call: Call) -> Scatter | None:
    """torch's `segment_reduce`, or torch_scatter's `segment_sum_csr` and its kin."""
    source, by_offsets = call.get(0, "data"), call.name.endswith("_csr")
    offsets = call.args[1].flatten() if by_offsets else call.kwargs.get("offsets")
    lengths = call.kwargs.get("lengths") if offsets is None else plain(offsets).diff()
    if lengths is None or lengths.dim() != 1:
        return None
    adds = call.name.split("_")[1] in _ADDING if by_offsets else call.get(1, "reduce") in _ADDING
    return Scatter(source, torch.repeat_interleave(lengths.long()), len(lengths), adds=adds)
