"""Charts of which senders get more than a uniform share: by class, bond or degree."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gatviz.render.charts.heatmap import heatmap, matrix_axes
from gatviz.render.charts.style import LINES, OWN, colour_scale, side_by_side
from gatviz.scene.styles import scales

HEIGHT = 340
_RATIO_TICKS = {"tickvals": [-2, -1, 0, 1, 2], "ticktext": ["1/4×", "1/2×", "1×", "2×", "4×"]}


def class_chart(rows: pd.DataFrame, noun: str) -> go.Figure:
    """`rows` are one head's, or the mean's, of `class_matrix`."""
    grid = rows.pivot(index="receiver", columns="sender", values="ratio")
    cells = heatmap(
        grid,
        decimals=2 if len(grid) <= 10 else None,
        z=_log2(grid),
        zmin=-scales.OCTAVES,
        zmax=scales.OCTAVES,
        colorscale=colour_scale(scales.RATIO),
        colorbar={"thickness": 8, **_RATIO_TICKS},
    )
    figure = side_by_side([f"Ratio to uniform, by {noun}"], HEIGHT).add_trace(cells)
    return matrix_axes(figure, "Sender", "Receiver", type="category")


def bond_chart(rows: pd.DataFrame) -> go.Figure:
    return _ratio_figure("bond", rows.ratio).add_bar(
        x=rows.bond.tolist(),
        y=_log2(rows.ratio).tolist(),
        marker_color=OWN,
        width=0.5,
        hovertext=rows.ratio.round(2).tolist(),
        hoverinfo="text",
    )


def degree_chart(rows: pd.DataFrame) -> go.Figure:
    figure = _ratio_figure("the sender's degree", rows.ratio)
    figure.update_xaxes(type="category", title="The sender's neighbours")
    degrees = [f"{d:.0f}" if d < 4 else f"{d:.0f}–{2 * d - 1:.0f}" for d in rows.degree]
    for name, ratios, line in (("Attention", rows.ratio, LINES[0]), ("GCN", rows.gcn, LINES[1])):
        figure.add_scatter(
            x=degrees,
            y=_log2(ratios).tolist(),
            name=name,
            line=line,
            hovertext=ratios.round(2).tolist(),
            hoverinfo="text+name",
        )
    return figure


def _ratio_figure(by: str, ratios: pd.Series) -> go.Figure:
    limit = max(scales.OCTAVES, np.abs(np.log2(ratios.clip(lower=1 / 16))).max()) + 0.1
    figure = side_by_side([f"Ratio to uniform, by {by}"], HEIGHT)
    return figure.update_yaxes(range=[-limit, limit], **_RATIO_TICKS)


def _log2(ratios: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
    return np.log2(ratios.clip(lower=1e-6))
