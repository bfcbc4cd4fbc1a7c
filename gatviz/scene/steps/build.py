"""One layer and head as six steps, with the numbers filled in and GCN's rule alongside."""

import cmath
import math

from gatviz.attention.layer_trace import LayerTrace
from gatviz.data.naming import Naming
from gatviz.scene.layout.geometry import point
from gatviz.scene.steps.aggregation import activation_step, merge_step, sum_step
from gatviz.scene.steps.lines import TracedHead
from gatviz.scene.steps.weighting import project_step, score_step, softmax_step
from gatviz.scene.styles import scales
from gatviz.scene.types import Sender, Steps

STEPS = (project_step, score_step, softmax_step, sum_step, activation_step, merge_step)
RADIUS = 92


def build_steps(trace: LayerTrace, naming: Naming, head: int) -> Steps:
    traced = TracedHead.of(trace, naming, head)
    return Steps(
        layer=trace.layer,
        head=traced.index,
        channels=trace.values.shape[2],
        centre=naming.name(trace.node),
        senders=_ring_of_senders(traced),
        steps=[write(traced) for write in STEPS],
    )


def _ring_of_senders(head: TracedHead) -> list[Sender]:
    trace, rows = head.trace, [sender.row for sender in head.shown]
    nodes = trace.senders[rows].tolist()
    ring = [each for each in nodes if each != trace.node]
    turns = {each: (k + 0.5) / len(ring) - 0.25 for k, each in enumerate(ring)}
    widths = scales.widths(trace.own.weights[rows, head.index]) / 3
    return [
        Sender(
            node=each,
            name=head.shown[k].name[:9],
            colour=scales.COLOURS[scales.head_colour(k)],
            at=point(cmath.rect(RADIUS, math.tau * turns[each]) if each in turns else 0j),
            width=round(float(widths[k]), 1),
        )
        for k, each in enumerate(nodes)
    ]
