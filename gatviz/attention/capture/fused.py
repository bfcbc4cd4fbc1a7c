"""torch's fused attention keeps its weights to itself, so they are computed beside it."""

import math
from collections.abc import Callable
from inspect import signature
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import linear

from gatviz.attention.capture.call import Call
from gatviz.attention.capture.dense import Contraction, add_sum
from gatviz.attention.capture.provenance import Rows, Tag, tensors_in, virtual_rows
from gatviz.attention.capture.trace import Trace


class Opened(NamedTuple):
    """A fused call, taken apart."""

    query: Tensor
    key: Tensor
    value: Tensor
    weights: Tensor  # [..., queries, keys]
    values: Tensor  # [..., keys, channels]
    result: Callable[[Tensor], Any]  # what the call returns, given these weights or others


def attend(trace: Trace, call: Call) -> Any:
    tags, softmax = trace.tags, trace.new_softmax(None, weighed=True)
    if (opened := FUSED[call.name](call)) is None:
        return None
    queries, of_query = opened.weights.shape[-2], tags[opened.query]
    asking = of_query.axis(queries)
    if asking is None and not of_query.hops and tags[opened.key].rows:
        asking = virtual_rows(queries)
    of_weights = Tag((asking or Rows(queries),), True, pairwise=True, softmaxes=(softmax,))
    tags[opened.weights] = of_weights
    step, used = trace.next_step(opened.weights)
    result = opened.result(used)
    found = Contraction(
        used, opened.values, used.dim() - 1, opened.values.dim() - 2, (used.dim() - 2,)
    )
    tag = add_sum(trace, found, of_weights, tags[opened.value], step)
    tags[tensors_in(result)[0]] = tag or Tag((Rows(queries),), True)
    return result


def scaled_dot_product(call: Call) -> Opened:
    query, key, value = (call.get(k, name) for k, name in enumerate(("query", "key", "value")))
    keys, values = key, value
    if call.kwargs.get("enable_gqa"):
        shared = query.shape[-3] // key.shape[-3]
        keys, values = (each.repeat_interleave(shared, -3) for each in (key, value))
    scale = call.kwargs.get("scale")
    scores = query @ keys.mT * (query.shape[-1] ** -0.5 if scale is None else scale)
    mask = call.get(3, "attn_mask")
    if call.get(5, "is_causal"):
        mask = scores.new_ones(scores.shape[-2:], dtype=torch.bool).tril()
    if mask is not None:
        scores = scores.masked_fill(~mask, -math.inf) if mask.dtype == torch.bool else scores + mask
    weights = scores.softmax(-1).nan_to_num()

    def result(used: Tensor) -> Tensor:
        return call.run() if used is weights else used @ values

    return Opened(query, key, value, weights, values, result)


def multi_head(call: Call) -> Opened | None:
    """None with keys of its own, which belong to no node."""
    bound = signature(call.function).bind(*call.args, **call.kwargs)
    bound.apply_defaults()
    given = bound.arguments
    if given["bias_k"] is not None or given["add_zero_attn"] or given["static_v"] is not None:
        return None
    output, weights = call.function(**given | {"need_weights": True, "average_attn_weights": False})
    packed, bias = given["in_proj_weight"], given["in_proj_bias"]
    projection = given["v_proj_weight"] if given["use_separate_proj_weight"] else packed.chunk(3)[2]
    values = linear(given["value"], projection, None if bias is None else bias.chunk(3)[2])
    # [keys, ..., heads, channels] to [..., heads, keys, channels].
    values = values.unflatten(-1, (given["num_heads"], -1)).movedim(0, -2)

    def result(used: Tensor) -> tuple[Tensor, Tensor | None]:
        out = output
        if used is not weights:
            merged = (used @ values).movedim(-2, 0).flatten(-2)
            out = linear(merged, given["out_proj_weight"], given["out_proj_bias"])
        returned = used.mean(-3) if given["average_attn_weights"] else used
        return out, returned if given["need_weights"] else None

    return Opened(given["query"], given["key"], given["value"], weights, values, result)


FUSED: dict[str, Callable[[Call], Opened | None]] = {
    "scaled_dot_product_attention": scaled_dot_product,
    "multi_head_attention_forward": multi_head,
}
