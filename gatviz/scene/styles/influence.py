"""Views of the whole model, not of one head: contributions, and flow through all the layers."""

import math

import numpy as np

from gatviz.analysis.statistics.flow import edge_flows, skips_note
from gatviz.analysis.statistics.shares import find_sorted
from gatviz.attention.contributions import Contributions
from gatviz.core.wording import counted
from gatviz.scene.aligned_edges import take
from gatviz.scene.number_formats import NumberFormats, contribution_text
from gatviz.scene.styles import scales
from gatviz.scene.styles.discs import disc_style, discs
from gatviz.scene.styles.panel_styles import Styler
from gatviz.scene.table import Listing
from gatviz.scene.types import Column, Legend, PanelStyle, Spot

# No scale ends below this share of the usual size, so that noise is not magnified.
NOISE = 0.01


def contribution(
    styler: Styler, contributions: Contributions, listing: Listing
) -> tuple[PanelStyle, Legend]:
    edges, attention = styler.edges, styler.edges.attention
    task = attention.config.task
    # Contributions to a node arrive along its edges. Those to a whole graph lie on its nodes.
    target = task.level.target(listing.focus)
    limit = _limit(contributions)
    # A pair's first edge stands for all its relations.
    senders, on_edges = edges.senders[edges.receivers == target], np.full(len(edges), np.nan)
    on_edges[edges.find(senders, listing.focus)] = _amounts(contributions, senders)
    total, what = contributions.amounts.sum(), task.outputs[contributions.output]
    caption = (
        f"{styler.layout.contributors} {contribution_text(total)}, "
        f"{contributions.rest_name} {contribution_text(contributions.rest)}: "
        f"{task.objective.explained_unit(task, contributions.output)} "
        f"{contribution_text(total + contributions.rest)}."
    )
    if contributions.method:
        caption = f"An estimate, {contributions.method}.\n{caption}"
    style = styler.amounts(
        "Contribution",
        f"To {what}",
        caption,
        scales.signed_colours(on_edges / limit),
        np.abs(on_edges) / limit * 0.6,
        on_edges,
        "contribution",
    )
    method = f", {contributions.method}" if contributions.method else ""
    meaning = f"How far it pushes {what} up or down{method}."
    amounts = styler.formats["amount"].send(listing.once(_amounts(contributions, listing.nodes)))
    style["column"] = Column(title="Push", help=meaning, format="amount", values=amounts)
    if target is None:
        drawn = np.array([node["id"] for node in styler.layout.drawing["nodes"]])
        style["spots"] = _spots(contributions, drawn)
    return style, scales.contribution_legend(limit)


def on_nodes(
    style: PanelStyle,
    contributions: Contributions,
    drawn: np.ndarray,
    listed: np.ndarray,
    formats: NumberFormats,
) -> PanelStyle:
    """A `style` of contributions to a whole graph, for another drawing and table of it."""
    texts = (style["title"], style["subtitle"], style["caption"], style["legend"])
    moved = disc_style(*texts, _spots(contributions, drawn), style["title"])
    moved["column"] = style["column"].copy()
    moved["column"]["values"] = formats["amount"].send(_amounts(contributions, listed))
    return moved


def flow(styler: Styler, listing: Listing) -> tuple[PanelStyle, Legend]:
    edges, attention = styler.edges, styler.edges.attention
    start = attention.config.task.level.target(listing.focus)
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
        f"{caption} {skips_note(attention)}".strip(),
        scales.amount_colours(on_edges / limit),
        on_edges / limit * 0.6,
        on_edges,
    )
    meaning = "The attention that this edge carries, over all the layers."
    carried = styler.formats["amount"].send(take(on_edges, listing.inward).round(5))
    column = Column(title="Flow", help=meaning, format="amount", values=carried)
    return style | {"column": column}, scales.flow_legend(limit)


def _spots(contributions: Contributions, drawn: np.ndarray) -> list[Spot]:
    kept = np.isin(contributions.nodes, drawn)
    amounts = contributions.amounts[kept]
    sizes = amounts / _limit(contributions)
    texts = list(map(contribution_text, amounts))
    return discs(contributions.nodes[kept], scales.signed_colours(sizes), np.abs(sizes), texts)


def _amounts(contributions: Contributions, nodes: np.ndarray) -> np.ndarray:
    order = np.argsort(contributions.nodes)
    return take(contributions.amounts[order], find_sorted(contributions.nodes[order], nodes))


def _limit(contributions: Contributions) -> float:
    noise = NOISE * contributions.usual_size
    return _round_up(np.abs(contributions.amounts).max(initial=0), noise)


def _round_up(size: float, least: float) -> float:
    """To 1, 2, 4 or 8 times a power of ten."""
    size = max(float(size), least)
    power = 10.0 ** math.floor(math.log10(size))
    return next(step * power for step in (1, 2, 4, 8, 10) if step * power >= size)
