"""The first three steps, from the senders' inputs to their weights."""

import math

import numpy as np

from gatviz.scene.steps.lines import Column, TracedHead, line, number, step
from gatviz.scene.types import Line, Step, Term

# Past this, a score's exponential is too long to print, so the largest is taken off first.
LARGE_SCORE = 6


def project_step(head: TracedHead) -> Step:
    z = head.values
    lines = [
        line(name, "W h =", number(z[j], "sender"), sender=k, vector=z[j])
        for k, j, name in head.shown
    ]
    says = (
        f"One matrix turns each sender's input into a value: {z.shape[1]} channels, drawn as bars."
    )
    gcn = Column("GCN projects in the same way.", "", [])
    return step("Project", Column(says, "z_j = W h_j", lines), gcn)


def score_step(head: TracedHead) -> Step:
    scoring, degrees = head.trace.scoring, head.trace.degrees
    own = [
        line(
            name,
            *head.filled_in(scoring, j),
            sender=k,
            vector=None if scoring.by_channel is None else scoring.by_channel[j, head.index],
        )
        for k, j, name in head.shown
    ]
    gcn = [line(name, f"degree {degrees[j]}", sender=k) for k, j, name in head.shown]
    return step(
        "Score",
        Column(scoring.says, scoring.formula, own),
        Column("GCN only counts how many senders each node has.", "d_j", gcn),
    )


def softmax_step(head: TracedHead) -> Step:
    gcn = _gcn_weights(head)
    return step("Softmax", _softmax(head) if head.trace.softmax else gcn, gcn)


def _gcn_weights(head: TracedHead) -> Column:
    rule, weights = head.trace.gcn_weighting, head.trace.gcn.weights[:, head.index]
    lines = [
        line(name, *head.filled_in(rule, j), sender=k, bar=weights[j]) for k, j, name in head.shown
    ]
    return Column(rule.says, rule.formula, lines + _totals(head, weights))


def _softmax(head: TracedHead) -> Column:
    scores, used = head.trace.scores[:, head.index], head.trace.own.weights[:, head.index]
    peak = max(scores, default=0.0)
    shift = peak * (abs(peak) > LARGE_SCORE)
    total = np.exp(scores - shift).sum()
    lines = []
    for k, j, name in head.shown:
        weight = math.exp(scores[j] - shift) / total
        terms: list[str | Term] = ["exp(", number(scores[j], "edge")]
        terms += ["−", number(shift)] if shift else []
        terms += [") /", number(total, "centre"), "=", number(weight, "edge")]
        terms += ["changed to", number(used[j], "edge")] if abs(weight - used[j]) > 1e-4 else []
        lines.append(line(name, *terms, sender=k, bar=used[j]))
    return Column(
        "Softmax makes the scores positive, and makes them sum to 1.",
        "α_ij = exp(e_ij) / Σ_k exp(e_ik)",
        lines + _totals(head, used),
    )


def _totals(head: TracedHead, weights: np.ndarray) -> list[Line]:
    rest = weights[head.rest].sum()
    return [*head.rest_lines(number(rest), bar=rest), line("Sum", number(weights.sum(), "centre"))]
