"""Attention along a list of edges: a softmax by index, and a weighted sum by index."""

import weakref
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from gatviz.attention.capture.call import Call
from gatviz.attention.capture.indexing import flat_index
from gatviz.attention.capture.provenance import (
    Product,
    Rows,
    Tag,
    Total,
    plain,
    same_values,
    virtual_rows,
)
from gatviz.attention.capture.weighted_sums import End, WeightedSum, after_sum, depth_of

_BY_INDEX = ("scatter_add", "scatter_reduce", "index_add", "index_reduce", "scatter")
# torch_scatter's own operators, which take the source first.
_EXTENSIONS = ("scatter_max", "scatter_min", "scatter_mul")


class Scatter(NamedTuple):
    """Rows of `source`, combined where they share an index."""

    source: Tensor
    index: Tensor
    size: int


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
    return None if flat is None else Scatter(source, flat, result.shape[axis])


def scattered_tag(scatter: Scatter, tag: Tag, table: Rows | None, attention: bool) -> Tag:
    values = tag.product.values_tag if tag.product else tag
    total = Total(weakref.ref(scatter.source), scatter.index)
    if not any(rows.length == len(scatter.index) for rows in values.rows) and not attention:
        # Counts, or edges' own features: nothing passes from node to node.
        return Tag((table,) if table else (), tag.learned, total=total)
    return replace(after_sum(values, table, attention), total=total)


def destination(scatter: Scatter, tag: Tag, typed: bool) -> Rows | None:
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


def sums_to_one(quotient: Tensor, total: Total) -> bool:
    """Whether each number was divided by the sum of its own group."""
    index, shares = total.index, quotient.detach().float()
    if not shares.numel():
        return True
    if index is None:
        sums = shares.sum(total.axis) if total.axis < shares.dim() else shares.new_zeros(1)
    elif len(index) in shares.shape:
        rows = by_edge(shares, len(index))
        sums = rows.new_zeros(int(index.max()) + 1, rows.shape[1]).index_add_(0, index, rows)
    else:
        return False
    # A group may fall short, where a tiny sum was kept from being 0.
    return abs(float(sums.nan_to_num().max()) - 1) < 0.02 and not bool((shares < 0).any())


def weighted_sum(
    product: Product, scatter: Scatter, table: Rows | None, module: str
) -> WeightedSum | None:
    edges, weights = len(scatter.index), product.weights
    softmaxes = product.weights_tag.softmaxes
    groups = softmaxes[0].groups if softmaxes else None
    if edges not in weights.shape or (softmaxes and (groups is None or len(groups) != edges)):
        return None
    senders = _senders(product.values_tag, scatter) or _senders(product.weights_tag, scatter)
    axis = weights.shape.index(edges)

    def write(old: Tensor, new: Tensor) -> Tensor:
        return new.reshape(old.movedim(axis, 0).shape).movedim(0, axis).contiguous()

    used = by_edge(weights, edges)
    return WeightedSum(
        module,
        product.step,
        End(scatter.index, scatter.size, table),
        senders,
        read=lambda tensor: by_edge(tensor, edges),
        write=write,
        weights=used if product.factor is None else used * by_edge(product.factor, edges),
        values=_values_by_row(product.values, senders, edges),
        softmaxes=softmaxes,
        depth=depth_of(product.values_tag),
        groups=groups,
    )


def by_edge(tensor: Tensor, edges: int) -> Tensor:
    return tensor.movedim(tensor.shape.index(edges), 0).unsqueeze(-1).flatten(1)


def _values_by_row(values: Tensor, senders: list[End], edges: int) -> Tensor | None:
    """Each sender's values, from one of its edges."""
    if len(senders) != 1 or not edges or edges not in values.shape:
        return None
    index, length, _ = senders[0]
    places = index.new_zeros(length).index_put_((index,), torch.arange(edges, device=index.device))
    return values.detach().movedim(values.shape.index(edges), 0)[places].unsqueeze(-1).flatten(1)


def _senders(tag: Tag, scatter: Scatter) -> list[End]:
    """Each way in which rows were gathered, other than by their receivers."""
    edges, ends = len(scatter.index), list[End]()
    for rows in tag.rows:
        if rows.length != edges:
            continue
        if rows.index is None or (rows.are_nodes and rows.table_length > edges):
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
    return Scatter(source, torch.repeat_interleave(lengths.long()), len(lengths))
