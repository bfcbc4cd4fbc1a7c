"""Views of the whole model, not of one head: contributions, and flow through all the layers."""

import math

import numpy as np

from gatviz.analysis.statistics.flow import SKIPS_LEFT_OUT, edge_flows
from gatviz.attention.contributions import Contributions
from gatviz.core.wording import counted
from gatviz.scene.aligned_edges import numbers, significant, take
from gatviz.scene.styles import scales
from gatviz.scene.styles.panel_styles import Painter
from gatviz.scene.styles.scales import push_text
from gatviz.scene.types import Column, Legend, PanelStyle, Spot

# More numbers than this on a molecule would hide it.
MAX_PRINTED_ATOMS = 40
# No scale ends below this share of the usual size, so that noise is not magnified.
NOISE = 0.01


def contribution(
    painter: Painter, parts: Contributions, focus: int, rows: np.ndarray
) -> tuple[PanelStyle, Legend]:
    field, attention = painter.field, painter.field.attention
    task, on_atoms = attention.config.task, attention.config.task.level.pooled
    noise = NOISE * parts.usual_size
    limit = _round_up(np.abs(parts.amounts).max(initial=0), noise)
    by_node = np.full(attention.num_nodes, np.nan)
    by_node[parts.nodes] = parts.amounts
    on_edges = np.where((field.receivers == focus) & (not on_atoms), by_node[field.senders], np.nan)
    total, what = parts.amounts.sum(), task.outputs[parts.output]
    caption = (
        f"{'Atoms' if attention.data.domain.drawn_whole else 'Senders'} {push_text(total)}, "
        f"{parts.rest_name} {push_text(parts.rest)}: {task.objective.explained_unit(task, parts.output)} "
        f"{push_text(total + parts.rest)}."
    )
    coat = painter.amounts(
        "Contribution",
        f"To {what}",
        caption,
        scales.signed_colours(on_edges / limit),
        np.abs(on_edges) / limit * 0.6,
        on_edges,
    )
    meaning = f"How far it pushes {what} up or down."
    coat |= {
        "signed": True,
        "values": significant(on_edges[painter.layout.drawn]),
        "column": Column(title="Push", help=meaning, values=significant(by_node[rows])),
    }
    if on_atoms:
        coat["spots"] = _spots(
            parts, limit, {node["id"] for node in painter.layout.drawing["nodes"]}
        )
    return coat, scales.contribution_legend(limit)


def flow(painter: Painter, focus: int, rows: np.ndarray) -> tuple[PanelStyle, Legend]:
    field, attention = painter.field, painter.field.attention
    start = attention.config.task.level.target(focus)
    senders, receivers, flows = edge_flows(attention, start)
    places = field.find(senders, receivers)
    on_edges = np.full(len(field), np.nan)
    on_edges[places[places >= 0]] = flows[places >= 0]
    limit, layers = _round_up(flows.max(initial=0), NOISE), len(attention.layers)
    goal = "the whole graph" if start is None else "the centre"
    caption = f"In view: {np.nansum(on_edges[painter.layout.drawn]):.2f} of {flows.sum():.2f}."
    coat = painter.amounts(
        "Flow",
        f"Through {counted(layers, 'layer')}, to {goal}",
        f"{caption} {SKIPS_LEFT_OUT * attention.config.residual}".strip(),
        scales.amount_colours(on_edges / limit),
        on_edges / limit * 0.6,
        on_edges,
    )
    meaning = "The attention that this edge carries, over all the layers."
    column = Column(
        title="Flow", help=meaning, values=numbers(take(on_edges, field.find(rows, focus)))
    )
    return coat | {"column": column}, scales.flow_legend(limit)


def _spots(parts: Contributions, limit: float, drawn: set[int]) -> list[Spot]:
    colours, sizes = scales.signed_colours(parts.amounts / limit), np.abs(parts.amounts) / limit
    printed = set(np.argsort(-sizes)[:MAX_PRINTED_ATOMS].tolist())
    return [
        Spot(
            node=node,
            colour=int(colours[k]),
            radius=round(14 + 22 * math.sqrt(sizes[k]), 1),
            text=push_text(parts.amounts[k]),
            printed=k in printed,
        )
        for k, node in enumerate(parts.nodes.tolist())
        if node in drawn
    ]


def _round_up(size: float, least: float) -> float:
    """To 1, 2, 4 or 8 times a power of ten."""
    size = max(float(size), least)
    power = 10.0 ** math.floor(math.log10(size))
    return next(step * power for step in (1, 2, 4, 8, 10) if step * power >= size)
