"""Following rows through the operations that select, join, move or add them up."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from torch import Tensor

from gatviz.attention.capture.call import Call
from gatviz.attention.capture.provenance import (
    GLOBAL,
    VIRTUAL,
    Rows,
    Softmax,
    Tag,
    Tags,
    merged,
    plain,
    same_values,
    virtual_rows,
)


class Selection(NamedTuple):
    """Some rows of one axis."""

    axis: int
    length: int
    rows: Tensor


def selections(call: Call) -> list[Selection] | None:
    """What a call takes from its first argument; None if it is no selection."""
    rule = _SELECTORS.get(call.name)
    if rule is None or not (source := call.get(0, "input")).dim() or source.layout != torch.strided:
        return None
    return list(rule(call, source))


def selected(tags: Tags, source: Tensor, chosen: list[Selection]) -> Tag:
    tag = tags[source]
    for axis, length, index in chosen:
        # Of two axes that are equally long, the first is taken to be the one over nodes.
        first = length not in source.shape or source.shape.index(length) == axis
        table, by = tag.axis(length) if first else None, tags[index]
        kept = tuple(rows for rows in tag.rows if rows.length != length or not first)
        if by.ids(len(index)) is not None and (table is None or table.are_virtual):
            # A lookup by something that each node has, such as its type or its graph.
            tag = replace(tag, rows=(*kept, *by.rows))
            tag = replace(tag, hops=GLOBAL, mixed=True) if table else tag
        elif first:
            gathered = Rows(len(index), index=plain(index), table_length=length, table=table)
            tag = replace(tag, rows=(*kept, gathered))
        if axis == 0 and tag.softmaxes:
            tag = replace(tag, softmaxes=tuple(_taken(tag.softmaxes, length, index)), product=None)
    return tag


def joined(tags: Tags, parts: list[Tensor], axis: int, result: Tensor) -> Tag:
    """Of `cat`. Among nodes, a part that comes from no node is virtual."""
    tag = merged(tags[part] for part in parts)
    parts = [part for part in parts if part.dim() == result.dim()]
    axes = [_along(tags[part], part, axis) for part in parts]
    if not any(axes) or len(parts) == 1:
        return tag
    ids = [_ids(tags[part], part.shape[axis], rows) for part, rows in zip(parts, axes, strict=True)]
    known = [each for each in ids if each is not None]
    whole = Rows(result.shape[axis], torch.cat(known) if len(known) == len(ids) else None)
    others = (
        rows for rows in tag.rows if rows.length in result.shape[:axis] + result.shape[axis + 1 :]
    )
    return replace(tag, rows=(whole, *others))


def padded(tag: Tag, source: Tensor, widths: Sequence[int]) -> Tag:
    """Of `pad`, whose widths come in pairs, from the last axis back."""
    for axis, before, after in zip(
        range(source.dim())[::-1], widths[::2], widths[1::2], strict=False
    ):
        rows = _along(tag, source, axis)
        if rows and rows.ids is not None and (before or after):
            ids = torch.nn.functional.pad(rows.ids, (before, after), value=VIRTUAL)
            others = (each for each in tag.rows if each.length != rows.length)
            tag = replace(tag, rows=(Rows(len(ids), ids), *others))
    return tag


def written(tags: Tags, target: Tensor, chosen: list[Selection], value: Any) -> Tag:
    """Of `target[index] = value`."""
    old, new = tags[target], tags[value]
    if chosen and new.undivided and value.shape == target.shape and _are_all_rows(chosen):
        return new
    tag = replace(merged((old, new)), softmaxes=old.softmaxes or new.softmaxes)
    for axis, length, index in chosen:
        moved, there = new.axis(len(index)), old.axis(length)
        if target.shape.index(length) != axis or (there and not there.has_virtual):
            continue
        rows = tuple(each for each in tag.rows if each.length not in (length, len(index)))
        if moved and moved.ids is not None:
            before = (there or virtual_rows(length)).ids
            assert before is not None
            rows += (Rows(length, before.index_put((index.cpu(),), moved.ids)),)
        tag = replace(tag, rows=rows)
    if chosen and new.softmaxes and chosen[0].axis == 0:
        tag = replace(tag, softmaxes=_filled(old.softmaxes, new.softmaxes[0], chosen[0]))
    return tag


def written_places(call: Call) -> tuple[list[Selection], Any] | None:
    """Where a call writes into its first argument, and what."""
    if call.name in ("setitem", "index_put"):
        return list(_subscripted(call, call.args[0])), call.get(2, "values")
    if call.name == "index_copy":
        return list(_index_selected(call, call.args[0])), call.get(3, "source", "tensor")
    return None


def flat_index(index: Tensor, axis: int) -> Tensor | None:
    """`scatter` and `gather` take an index that repeats along every other axis."""
    if index.dim() == 1:
        return index
    if not index.numel():
        return index.new_empty(0)
    line = index[tuple(slice(None) if k == axis else slice(1) for k in range(index.dim()))]
    repeats = all(index.stride(k) == 0 or n == 1 for k, n in enumerate(index.shape) if k != axis)
    return line.flatten() if repeats or bool((index == line).all()) else None


def _are_all_rows(chosen: list[Selection]) -> bool:
    return all(same_values(each.rows, _count(each.length, each.rows)) for each in chosen)


def _along(tag: Tag, tensor: Tensor, axis: int) -> Rows | None:
    length = tensor.shape[axis]
    return tag.axis(length) if tensor.shape.index(length) == axis else None


def _ids(tag: Tag, length: int, rows: Rows | None) -> Tensor | None:
    if rows is None:
        return None if tag.hops else virtual_rows(length).ids
    return rows.ids


def _taken(softmaxes: tuple[Softmax, ...], length: int, index: Tensor) -> Iterator[Softmax]:
    for each in softmaxes:
        if each.groups is not None and len(each.groups) == length:
            yield Softmax(each.module, each.groups[index], sources=(each,))


def _filled(old: tuple[Softmax, ...], new: Softmax, place: Selection) -> tuple[Softmax, ...]:
    """Softmaxes over parts of the edges, such as one relation's, written into one tensor."""
    if new.groups is None or len(new.groups) != len(place.rows):
        return ()
    before = old[0].groups if old else None
    groups = new.groups.new_zeros(place.length) if before is None else before
    shifted = new.groups + groups.max() + 1
    return (Softmax(new.module, groups.index_put((place.rows,), shifted), sources=(*old, new)),)


def _index_selected(call: Call, source: Tensor) -> Iterator[Selection]:
    axis = call.get(1, "dim") % source.dim()
    yield Selection(axis, source.shape[axis], torch.atleast_1d(call.get(2, "index")))


def _gathered(call: Call, source: Tensor) -> Iterator[Selection]:
    places = (1, 2) if call.name == "gather" else (2, 1)
    axis = (call.get(places[0], "dim") or 0) % source.dim()
    index = call.get(places[1], "index", "indices")
    if (flat := flat_index(index, axis)) is not None:
        yield Selection(axis, source.shape[axis], flat)


def _repeated(call: Call, source: Tensor) -> Iterator[Selection]:
    repeats, axis = call.get(1, "repeats"), call.get(2, "dim")
    if isinstance(repeats, Tensor) and (axis is not None or source.dim() == 1):
        axis = (axis or 0) % source.dim()
        length = source.shape[axis]
        yield Selection(axis, length, _count(length, source).repeat_interleave(repeats))


def _narrowed(call: Call, source: Tensor) -> Iterator[Selection]:
    axis, start, count = call.get(1, "dim"), call.get(2, "start"), call.get(3, "length")
    length = source.shape[axis]
    yield Selection(axis % source.dim(), length, _count(length, source).narrow(0, start, count))


def _subscripted(call: Call, source: Tensor) -> Iterator[Selection]:
    given = call.get(1, "indices")
    items = [item for item in (given if isinstance(given, tuple) else (given,)) if item is not None]
    spans = [_axes_of(item) for item in items]
    axis = 0
    for item, span in zip(items, spans, strict=True):
        if item is Ellipsis:
            axis += source.dim() - sum(spans)
            continue
        if span and (found := _one_subscript(item, source, axis, span)):
            yield found
        axis += span


def _axes_of(item: Any) -> int:
    if isinstance(item, Tensor) and item.dtype == torch.bool:
        return item.dim()
    return int(item is not Ellipsis and not isinstance(item, bool))


def _one_subscript(item: Any, source: Tensor, axis: int, span: int) -> Selection | None:
    length = source.shape[axis]
    if isinstance(item, slice):
        whole = item.indices(length) == (0, length, 1)
        return None if whole else Selection(axis, length, _count(length, source)[item])
    index = item if isinstance(item, Tensor) else torch.as_tensor(item, device=source.device)
    if index.dtype == torch.bool:
        # A mask over [1, nodes] is a mask over the nodes.
        last = axis + span - 1
        alone = index.numel() == source.shape[last]
        return Selection(last, index.numel(), index.flatten().nonzero()[:, 0]) if alone else None
    if index.dim() == 0 and length == 1:
        return None
    return Selection(axis, length, index if index.dim() == 1 else index.flatten())


def _count(length: int, like: Tensor) -> Tensor:
    return torch.arange(length, device=like.device)


_SELECTORS: dict[str, Callable[[Call, Tensor], Iterator[Selection]]] = {
    "getitem": _subscripted,
    "index_select": _index_selected,
    "gather": _gathered,
    "take_along_dim": _gathered,
    "repeat_interleave": _repeated,
    "narrow": _narrowed,
}
