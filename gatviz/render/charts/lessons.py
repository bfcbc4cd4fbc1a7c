"""The lessons' charts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gatviz.render.charts.heatmap import matrix_axes
from gatviz.render.charts.style import CONTROL, LINES, colour_scale, side_by_side
from gatviz.scene.styles import scales

_WEIGHTS = colour_scale(["rgba(128, 134, 144, 0.16)", *scales.AMOUNT[scales.STEPS // 2 :: 8]])


def matrices(
    grids: Mapping[str, np.ndarray],
    x_title: str,
    y_title: str,
    columns: Sequence[str] | None = None,
    rows: Sequence[str] | None = None,
) -> go.Figure:
    """Weights from 0 to 1. Named rows and columns also get their numbers printed."""
    figure = side_by_side(list(grids), 480 if rows else 340).update_xaxes(constraintoward="left")
    for col, grid in enumerate(grids.values(), 1):
        figure.update_yaxes(scaleanchor=f"x{col}", constraintoward="top", col=col)
        figure.add_heatmap(
            z=grid.round(3).tolist(),
            x=columns,
            y=rows,
            zmin=0,
            zmax=1,
            texttemplate="%{z:.2f}" * bool(rows),
            colorscale=_WEIGHTS,
            colorbar={"thickness": 8, "title": "Weight"},
            showscale=not rows and col == 1,
            hoverongaps=False,
            hoverinfo="x+y+z",
            xgap=1,
            ygap=1,
            row=1,
            col=col,
        )
    return matrix_axes(figure, x_title, y_title, constrain="domain")


def curves(
    x: Sequence[float],
    title: str,
    plots: Mapping[str, Sequence[Any]],
    names: Sequence[str] = ("",),
    log: bool = False,
    marked: float | None = None,
) -> go.Figure:
    """Each plot has a curve for each name. Without `log`, they are shares."""
    figure = side_by_side(list(plots), 230 if log else 380, gap=0.1)
    figure.update_xaxes(title=title, type="category")
    if log:
        figure.update_yaxes(type="log", exponentformat="power", nticks=4)
    else:
        figure.update_yaxes(tickformat=".0%", rangemode="tozero")
    for col, series in enumerate(plots.values(), 1):
        for y, name, line in zip(series, names, LINES[::2], strict=False):
            legend = bool(name) and col == 1
            figure.add_scatter(
                x=list(x), y=list(y), name=name, line=line, showlegend=legend, row=1, col=col
            )
    if marked is not None:
        figure.add_vline(x.index(marked), line={"color": CONTROL, "dash": "dot"})
    return figure
