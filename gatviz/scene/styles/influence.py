"""Views of the whole model, not of one head: contributions, and flow through all the layers."""

import math

import numpy as np

from gatviz.analysis.statistics.flow import SKIPS_LEFT_OUT, edge_flows
from gatviz.attention.contributions import Contributions
from gatviz.core.wording import counted
from gatviz.scene.aligned_edges import take
from gatviz.scene.number_formats import contribution_text
from gatviz.scene.styles import scales
from gatviz.scene.styles.panel_styles import Styler
from gatviz.scene.types import Column, Legend, PanelStyle, Spot

# More numbers than this on a molecule would hide it.
MAX_PRINTED_ATOMS = 40
# No scale ends below this share of the usual size, so that noise is not magnified.
NOISE = 0.01


def contribution(
    styler: Styler, contributions: Contributions, focus: int, rows: np.ndarray
) -> tuple[PanelStyle, Legend]:
    edges, attention = styler.edges, styler.edges.attention
    task = attention.config.task
    # Contributions to a node arrive along its edges. Those to a whole graph lie on its nodes.
    target = task.level.target(focus)
    noise = NOISE * contributions.usual_size
    limit = _round_up(np.abs(contributions.amounts).max(initial=0), noise)
    by_node = np.full(attention.num_nodes, np.nan)
    by_node[contributions.nodes] = contributions.amounts
    on_edges = np.where(edges.receivers == target, by_node[edges.senders], np.nan)
    total, what = contributions.amounts.sum(), task.outputs[contributions.output]
    caption = (
        f"{styler.layout.contributors} {contribution_text(total)}, "
        f"{contributions.rest_name} {contribution_text(contributions.rest)}: "
        f"{task.objective.explained_unit(task, contributions.output)} "
        f"{contribution_text(total + contributions.rest)}."
    )
    style = styler.amounts(
        "Contribution",
        f"To {what}",
        caption,
        scales.signed_colours(on_edges / limit),
        np.abs(on_edges) / limit * 0.6,
        on_edges,
        "contribution",
    )
    meaning = f"How far it pushes {what} up or down."
    amounts = styler.formats["amount"].send(by_node[rows])
    style["column"] = Column(title="Push", help=meaning, format="amount", values=amounts)
    if target is None:
        style["spots"] = _spots(
            contributions, limit, {node["id"] for node in styler.layout.drawing["nodes"]}
        )
    return style, scales.contribution_legend(limit)


def flow(styler: Styler, focus: int, rows: np.ndarray) -> tuple[PanelStyle, Legend]:
    edges, attention = styler.edges, styler.edges.attention
    start = attention.config.task.level.target(focus)
    senders, receivers, flows = edge_flows(attention, start)
    places = edges.find(senders, receivers)
    on_edges = np.full(len(edges), np.nan)
    on_edges[places[places >= 0]] = flows[places >= 0]
    limit, layers = _round_up(flows.max(initial=0), NOISE), len(attention.layers)
    goal = attention.config.task.level.noun("the centre", "the whole graph")
    caption = f"In view: {np.nansum(on_edges[styler.layout.drawn]):.2f} of {flows.sum():.2f}."
    style = styler.amounts(
        "Flow",
        f"Through {counted(layers, 'layer')}, to {goal}",
        f"{caption} {SKIPS_LEFT_OUT * attention.config.residual}".strip(),
        scales.amount_colours(on_edges / limit),
        on_edges / limit * 0.6,
        on_edges,
    )
    meaning = "The attention that this edge carries, over all the layers."
    carried = styler.formats["amount"].send(take(on_edges, edges.find(rows, focus)).round(5))
    column = Column(title="Flow", help=meaning, format="amount", values=carried)
    return style | {"column": column}, scales.flow_legend(limit)


def _spots(contributions: Contributions, limit: float, drawn: set[int]) -> list[Spot]:
    colours, sizes = (
        scales.signed_colours(contributions.amounts / limit),
        np.abs(contributions.amounts) / limit,
    )
    printed = set(np.argsort(-sizes)[:MAX_PRINTED_ATOMS].tolist())
    return [
        Spot(
            node=node,
            colour=int(colours[k]),
            radius=round(14 + 22 * math.sqrt(sizes[k]), 1),
            text=contribution_text(contributions.amounts[k]),
            printed=k in printed,
        )
        for k, node in enumerate(contributions.nodes.tolist())
        if node in drawn
    ]


def _round_up(size: float, least: float) -> float:
    """To 1, 2, 4 or 8 times a power of ten."""
    size = max(float(size), least)
    power = 10.0 ** math.floor(math.log10(size))
    return next(step * power for step in (1, 2, 4, 8, 10) if step * power >= size)
