"""The lessons' charts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gatviz.render.charts.style import CONTROL, LINES, colour_scale, on_plot, side_by_side
from gatviz.scene.styles import scales

_WEIGHTS = colour_scale(["rgba(128, 134, 144, 0.16)", *scales.AMOUNT[scales.STEPS // 2 :: 8]])


def matrices(
    grids: Mapping[str, np.ndarray],
    across: str,
    down: str,
    columns: Sequence[str] | None = None,
    rows: Sequence[str] | None = None,
) -> go.Figure:
    """Weights from 0 to 1. Named rows and columns also get their numbers printed."""
    layout, traces = side_by_side(list(grids), 480 if rows else 340), []
    for plot, grid in enumerate(grids.values(), 1):
        layout[f"xaxis{plot}"] |= {
            "title": across,
            "constrain": "domain",
            "constraintoward": "left",
        }
        square = {"scaleanchor": f"x{plot}", "constrain": "domain", "constraintoward": "top"}
        layout[f"yaxis{plot}"] |= {
            "title": down * (plot == 1),
            "autorange": "reversed",
            "showgrid": False,
            **square,
        }
        scale = {
            "colorscale": _WEIGHTS,
            "zmin": 0,
            "zmax": 1,
            "showscale": not rows and plot == 1,
        }
        traces.append(
            go.Heatmap(
                z=grid.round(3).tolist(),
                x=columns,
                y=rows,
                texttemplate="%{z:.2f}" * bool(rows),
                colorbar={"thickness": 8, "title": "Weight"},
                hoverongaps=False,
                hoverinfo="x+y+z",
                xgap=1,
                ygap=1,
                **scale,
                **on_plot(plot),
            )
        )
    return go.Figure(traces, layout)


def curves(
    x: Sequence[float],
    title: str,
    plots: Mapping[str, Sequence[Any]],
    names: Sequence[str] = ("",),
    log: bool = False,
    marked: float | None = None,
) -> go.Figure:
    """Each plot has a curve for each name. Without `log`, they are shares."""
    layout, traces, shapes = side_by_side(list(plots), 230 if log else 380, gap=0.1), [], []
    for plot, series in enumerate(plots.values(), 1):
        layout[f"xaxis{plot}"] |= {"title": title, "type": "category"}
        layout[f"yaxis{plot}"] |= (
            {"type": "log", "exponentformat": "power", "nticks": 4}
            if log
            else {"tickformat": ".0%", "rangemode": "tozero"}
        )
        traces += [
            go.Scatter(
                x=list(x),
                y=list(y),
                name=name,
                line=line,
                showlegend=bool(name) and plot == 1,
                **on_plot(plot),
            )
            for y, name, line in zip(series, names, LINES[::2], strict=False)
        ]
        if marked is not None:
            at = {"x0": x.index(marked), "x1": x.index(marked), "xref": f"x{plot}"}
            shapes.append(
                {
                    "type": "line",
                    "y0": 0,
                    "y1": 1,
                    "yref": "paper",
                    "line": {"color": CONTROL, "dash": "dot"},
                    **at,
                }
            )
    return go.Figure(traces, layout | {"shapes": shapes})
