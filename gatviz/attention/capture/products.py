"""Weights that are multiplied into values, element by element."""

from dataclasses import replace

import torch
from torch import Tensor

from gatviz.attention.capture.call import Call
from gatviz.attention.capture.propagation import result_tag
from gatviz.attention.capture.provenance import Product, Tag, tensors_in
from gatviz.attention.capture.trace import Trace


def weigh(trace: Trace, call: Call) -> Tensor | None:
    pair, tags = _factors(call), trace.tags
    if (roles := _roles(trace, pair)) is None:
        return None
    weights, values = roles
    step, used = trace.next_step(weights)
    of_weights, of_values = tags[weights], tags[values]
    # A product in place overwrites its first factor.
    kept = [each.clone() if call.in_place and each is pair[0] else each for each in (used, values)]
    result = (call.replacing(weights, used) if step in trace.edits else call).run()
    for softmax in of_weights.softmaxes:
        softmax.weigh()
    product = Product(step, kept[0], of_weights, kept[1], of_values)
    # Times one number for each edge and head, weights may still be on their way to the values.
    still = of_weights.softmaxes if result.numel() == weights.numel() else ()
    tag = result_tag(tags, call, pair, result)
    tags[result] = replace(tag, softmaxes=still, product=product, total=None)
    return result


def weigh_by_einsum(trace: Trace, call: Call) -> Tensor | None:
    """As in `einsum("eh,ehc->ehc", weights, values)`."""
    inputs, _, output = str(call.args[0]).replace(" ", "").partition("->")
    terms, operands = inputs.split(","), tensors_in(call.args[1:])
    if len(terms) != 2 or output not in terms or not all(map(output.startswith, terms)):
        return None
    most = max(each.dim() for each in operands)
    pair = tuple(each[(..., *[None] * (most - each.dim()))] for each in operands)
    for view, operand in zip(pair, operands, strict=True):
        trace.tags[view] = trace.tags[operand]
    return weigh(trace, Call(torch.mul, pair, {}))


def scale(trace: Trace, call: Call) -> Tensor | None:
    """Weighted messages times, or over, one more number for each edge: part of its weight."""
    pair, tags, divides = _factors(call), trace.tags, call.name == "div"
    for messages, factor in (pair, pair[::-1])[: 2 - divides] if pair else ():
        product = tags[messages].product
        if product and _is_factor(factor, tags[factor], messages, product):
            flat = factor.reshape(len(factor), -1)
            flat = flat.reciprocal() if divides else flat
            scaled = product._replace(
                factor=flat if product.factor is None else flat * product.factor,
                learned_factor=product.learned_factor or tags[factor].learned,
            )
            result = call.run()
            tags[result] = replace(result_tag(tags, call, pair, result), product=scaled)
            return result
    return None


def _factors(call: Call) -> list[Tensor]:
    """Both operands, if they are arrays."""
    pair = [call.get(0, "input"), call.get(1, "other")]
    return pair if all(isinstance(each, Tensor) and each.dim() for each in pair) else []


def _is_factor(factor: Tensor, tag: Tag, messages: Tensor, product: Product) -> bool:
    edges, weights = len(factor), product.weights
    if not product.values_tag.rows or edges < 2 or edges != len(weights):
        return False
    if factor.numel() not in (edges, weights.numel()) or tag.softmaxes or tag.total:
        return bool(tag.total) and messages.numel() > factor.numel() == weights.numel()
    return messages.numel() > weights.numel() or not _gathers(tag, factor)


def _roles(trace: Trace, pair: list[Tensor]) -> tuple[Tensor, Tensor] | None:
    """Which factor holds weights, and which values."""
    if not pair or not all(each.is_floating_point() for each in pair):
        return None
    for rule in (_is_softmax, _is_per_edge):
        for weights, values in (pair, pair[::-1]):
            if rule(weights, trace.tags[weights], values, trace.tags[values]):
                return weights, values
    return None


def _is_softmax(weights: Tensor, of_weights: Tag, values: Tensor, of_values: Tag) -> bool:
    if of_weights.softmaxes and of_values.softmaxes:
        # The values are probabilities themselves, as in label propagation.
        return _are_grouped(of_weights) and not _are_grouped(of_values)
    return bool(of_weights.softmaxes) and not (
        _is_per_edge(values, of_values, weights, of_weights) and not _are_grouped(of_weights)
    )


def _are_grouped(tag: Tag) -> bool:
    return any(each.groups is not None for each in tag.softmaxes)


def _is_per_edge(weights: Tensor, of_weights: Tag, values: Tensor, of_values: Tag) -> bool:
    """Numbers for each edge, fixed or learned, times values that were gathered for the edges."""
    gathers = _gathers(of_values, values)
    if not gathers or len(weights) != len(values) or weights.numel() > values.numel():
        return False
    if not of_weights.learned:
        return weights.numel() == len(weights)
    # A gate comes from both ends of its edge, and a value from one.
    return weights.numel() < values.numel() or _gathers(of_weights, weights) > gathers


def _gathers(tag: Tag, tensor: Tensor) -> int:
    return sum(rows.index is not None and rows.length == len(tensor) for rows in tag.rows)
