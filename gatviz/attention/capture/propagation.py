"""The tag of a call's result, for every call that is no weighted sum."""

from dataclasses import replace

from torch import Tensor

from gatviz.attention.capture.call import Call
from gatviz.attention.capture.indexing import joined, padded, selected, selections
from gatviz.attention.capture.provenance import (
    BLANK,
    GLOBAL,
    Rows,
    Tag,
    Tags,
    merged,
    virtual_rows,
)

# Their results hold the same numbers in another shape, place or precision.
_RESHAPING = frozenset(
    "view view_as reshape reshape_as flatten unflatten squeeze unsqueeze expand expand_as permute "
    "transpose movedim moveaxis swapaxes t get contiguous clone detach to float double half type "
    "type_as cpu cuda dropout broadcast_to bfloat16".split()
)
_SQUASHING = frozenset(("softmax", "log_softmax", "sigmoid"))
_UNDONE = {("exp", "log_softmax"): "softmax", ("log", "softmax"): "log_softmax"}
_REDUCING = frozenset("sum mean max min amax amin std var norm logsumexp prod median".split())
_REORDERING = frozenset("flip flipud roll sort argsort topk unique msort randperm gather".split())
_FRESH = ("new_", "zeros", "ones", "empty", "full", "rand", "arange", "eye", "nonzero", "argwhere")
_CONTRACTING = frozenset("linear matmul addmm einsum bilinear conv1d conv2d embedding cat".split())


def result_tag(tags: Tags, call: Call, operands: list[Tensor], result: Tensor) -> Tag:
    name = call.name
    if name.startswith(_FRESH) or (name == "where" and len(call.args) == 1):
        return BLANK
    if name in _RESHAPING:
        return tags[operands[0]]
    if chosen := selections(call):
        return _fitted(selected(tags, operands[0], chosen), result)
    if name == "getitem" and len(operands) == 1:
        return _fitted(tags[operands[0]], result)
    if name == "pad":
        return _fitted(padded(merged([tags[operands[0]]]), operands[0], call.get(1, "pad")), result)
    if name == "cat":
        axis = call.get(1, "dim", "axis", default=0) % result.dim()
        return _fitted(joined(tags, operands, axis, result), result)
    own = [tags[operand] for operand in operands]
    tag = merged(own)
    if name in _REORDERING:
        return _reordered(tag, call, operands[0], result)
    if name in _REDUCING and len(operands) == 1:
        tag = _reduced(tag, call, operands[0])
    if name not in _CONTRACTING and result.is_floating_point():
        tag = _still_weights(tag, own)
    if name in ("matmul", "einsum") and len(operands) == 2:
        tag = _contracted(tag, operands, result)
    squashed = name if name in _SQUASHING else _UNDONE.get((name, own[0].squashed), "")
    pairwise = tag.pairwise or _makes_pairs(name, own, operands, result)
    learned = tag.learned or name == "exp"
    if (squashed, pairwise, learned) != (tag.squashed, tag.pairwise, tag.learned):
        tag = replace(tag, squashed=squashed, pairwise=pairwise, learned=learned)
    return _fitted(tag, result)


def reduced_axes(call: Call, source: Tensor) -> list[int]:
    given = call.get(2 if call.name == "norm" else 1, "dim", "axis")
    if given is None or not source.dim():
        return list(range(source.dim()))
    return [axis % source.dim() for axis in ([given] if isinstance(given, int) else given)]


def _still_weights(tag: Tag, own: list[Tag]) -> Tag:
    softmaxes = tuple(dict.fromkeys(each for one in own for each in one.softmaxes))
    product = next((one.product for one in own if one.product), None)
    if product and not product.weights_tag.softmaxes:
        # Only a softmax shows that numbers are weights, whatever becomes of the messages.
        product = None
    total = next((one.total for one in own if one.total), None)
    if not (softmaxes or product or total):
        return tag
    return replace(tag, softmaxes=softmaxes, product=product, total=total)


def _reduced(tag: Tag, call: Call, source: Tensor) -> Tag:
    """Adding up the nodes gives one row, for the whole graph."""
    shape = source.shape
    gone = {shape[k] for k in reduced_axes(call, source) if shape.index(shape[k]) == k}
    kept = tuple(rows for rows in tag.rows if rows.length not in gone)
    return tag if len(kept) == len(tag.rows) else replace(tag, rows=(*kept, virtual_rows(1)))


def _contracted(tag: Tag, operands: list[Tensor], result: Tensor) -> Tag:
    """A product along the nodes, as in linear attention, gives numbers for the whole graph."""
    gone = (set(operands[0].shape) & set(operands[1].shape)) - {1, *result.shape}
    kept = tuple(rows for rows in tag.rows if rows.length not in gone)
    return tag if len(kept) == len(tag.rows) else replace(tag, rows=(*kept, virtual_rows(1)))


def _reordered(tag: Tag, call: Call, source: Tensor, result: Tensor) -> Tag:
    if not result.is_floating_point() or not source.dim():
        return replace(tag, rows=())
    place = 2 if call.name in ("topk", "roll") else 1
    given = call.get(place, "dim", "dims", default=0 if call.name == "flipud" else -1)
    moved = {result.shape[axis] for axis in ([given] if isinstance(given, int) else given)}
    rows = (Rows(each.length) if each.length in moved else each for each in tag.rows)
    return _fitted(replace(tag, rows=tuple(rows)), result)


def _makes_pairs(name: str, own: list[Tag], operands: list[Tensor], result: Tensor) -> bool:
    """Whether two tensors over nodes meet, so that the result has an axis for each."""
    over_nodes = [(tag, each) for tag, each in zip(own, operands, strict=True) if tag.rows]
    if len(over_nodes) < 2:
        return False
    lengths = {rows.length for tag, _ in over_nodes for rows in tag.rows} - {1}

    def axes(tensor: Tensor) -> int:
        return sum(length in lengths for length in tensor.shape)

    if name in ("matmul", "einsum", "cdist", "outer", "baddbmm"):
        return axes(result) > 1
    return axes(result) > max(axes(each) for _, each in over_nodes)


def _fitted(tag: Tag, result: Tensor) -> Tag:
    """Without what no axis of the result could run over."""
    count = result.numel()
    rows = tuple(
        each for each in tag.rows if (count % each.length == 0 if each.length else not count)
    )
    pooled = [each for each in rows if each.length == 1 and each.are_virtual]
    if pooled and any(each.length > 1 and each.length in result.shape for each in rows):
        # A number for the whole graph has come back to its nodes.
        kept = tuple(each for each in rows if each not in pooled)
        return replace(tag, rows=kept, hops=GLOBAL, mixed=True)
    return tag if len(rows) == len(tag.rows) else replace(tag, rows=rows)
