"""Numbers that lie on nodes, as discs under them."""

import math

import numpy as np

from gatviz.scene.types import PanelStyle, Spot

# More numbers than this would hide the graph.
MAX_PRINTED = 40


def discs(
    nodes: np.ndarray, colours: np.ndarray, sizes: np.ndarray, texts: list[str]
) -> list[Spot]:
    """`sizes` are from 0 to 1."""
    printed = set(np.argsort(-sizes)[:MAX_PRINTED].tolist())
    return [
        Spot(
            node=node,
            colour=int(colours[k]),
            radius=round(14 + 22 * math.sqrt(sizes[k]), 1),
            text=texts[k],
            printed=k in printed,
        )
        for k, node in enumerate(nodes.tolist())
    ]


def disc_style(
    title: str, subtitle: str, caption: str, legend: str, spots: list[Spot], quantity: str
) -> PanelStyle:
    """For a drawing that has no arrows."""
    return PanelStyle(
        title=title,
        subtitle=subtitle,
        caption=caption,
        legend=legend,
        strands=[],
        values=[],
        format="weight",
        labels={},
        labelled=[],
        spots=spots,
        quantity=quantity,
    )
