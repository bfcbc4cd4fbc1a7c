"""The last three steps, from the weights to the layer's output."""

from collections.abc import Callable

import numpy as np

from gatviz.attention.layer_trace import Aggregation, LayerTrace
from gatviz.scene.steps.lines import Column, TracedHead, line, number, step
from gatviz.scene.types import Line, Step, Term

Writer = Callable[[TracedHead, Aggregation], list[Line]]


def sum_step(head: TracedHead) -> Step:
    says = "Each value is scaled by its weight, and the centre adds them up."
    return _under_both_weights("Weighted sum", says, "s_i = Σ_j α_ij z_j", head, _sum_lines)


def activation_step(head: TracedHead) -> Step:
    trace = head.trace
    if trace.final:
        says = "The last layer has no nonlinearity, since its numbers are the outputs."
        formula = "s_i"
    elif trace.encoder:
        says = "Here only a bias is added. The nonlinearity is in the block that follows the merge."
        formula = "s_i + bias"
    else:
        says = (
            f"After a bias, {trace.activation} squashes what is negative. Without it, layers "
            "would add nothing."
        )
        opening, closing = _brackets(trace)
        formula = f"{opening}s_i + bias{'' if trace.skip is None else ' + skip'}{closing}"
    return _under_both_weights("Nonlinearity", says, formula, head, _activation_lines)


def merge_step(head: TracedHead) -> Step:
    if head.trace.final:
        says = "The heads are averaged. Each channel is one of the model's outputs."
        formula = "h′_i = mean of heads + bias"
    elif head.trace.encoder:
        says = "The heads are set side by side, and pass a skip connection and a small network."
        formula = "h′_i = block(head_0 ‖ head_1 ‖ …)"
    else:
        says = "The heads are set side by side, as the next layer's input."
        formula = "h′_i = head_0 ‖ head_1 ‖ …"
    return _under_both_weights("Merge heads", says, formula, head, _merge_lines)


def _under_both_weights(
    title: str, says: str, formula: str, head: TracedHead, write: Writer
) -> Step:
    return step(
        title,
        Column(says, formula, write(head, head.trace.own)),
        Column("The same values, under GCN's weights.", formula, write(head, head.trace.gcn)),
    )


def _sum_lines(head: TracedHead, aggregation: Aggregation) -> list[Line]:
    weights, total = aggregation.weights[:, head.index], aggregation.sums[head.index]
    messages = weights[:, None] * head.values
    rest = messages[head.rest].sum(0)
    lines = [
        line(
            name,
            number(weights[j], "edge"),
            "×",
            number(head.values[j], "sender"),
            "=",
            number(messages[j], "edge"),
            sender=k,
            vector=messages[j],
        )
        for k, j, name in head.shown
    ]
    return [*lines, *head.rest_lines(number(rest), vector=rest), _centre_line("Sum", total)]


def _activation_lines(head: TracedHead, aggregation: Aggregation) -> list[Line]:
    trace, total = head.trace, aggregation.sums[head.index]
    if trace.final:
        return [_centre_line("Sum", total)]
    terms: list[str | Term] = [number(total, "centre"), "+", number(head.channels_of(trace.bias))]
    if trace.encoder:
        terms.append("=")
    else:
        opening, closing = _brackets(trace)
        terms += [] if trace.skip is None else ["+", number(head.channels_of(trace.skip))]
        terms = [opening, *terms, f"{closing} ="]
    result = _head_results(trace, aggregation)[head.index]
    return [_centre_line("Sum", total), _centre_line("Result", result, *terms)]


def _merge_lines(head: TracedHead, aggregation: Aggregation) -> list[Line]:
    trace, output = head.trace, aggregation.output
    results = _head_results(trace, aggregation)
    heads = [_centre_line(f"Head {index}", row) for index, row in enumerate(results)]
    if trace.final:
        terms: list[str | Term] = ["mean", number(results.mean(0)), "+ bias", number(trace.bias)]
        terms += [] if trace.skip is None else ["+ skip", number(trace.skip)]
        return [*heads, _centre_line("Output", output, *terms, "=")]
    where = f"{len(output)} channels; in this head's place"
    own = number(head.channels_of(output), "centre")
    return [*heads, line("Output", where, own, vector=output)]


def _centre_line(label: str, vector: np.ndarray, *leading: str | Term) -> Line:
    return line(label, *leading, number(vector, "centre"), vector=vector)


def _brackets(trace: LayerTrace) -> tuple[str, str]:
    return (f"{trace.activation}(norm(", "))") if trace.norm else (f"{trace.activation}(", ")")


def _head_results(trace: LayerTrace, aggregation: Aggregation) -> np.ndarray:
    """What each head hands to the merge."""
    sums = aggregation.sums
    if trace.final:
        return sums
    if trace.encoder:
        return sums + trace.bias.reshape(sums.shape)
    return aggregation.output.reshape(sums.shape)
