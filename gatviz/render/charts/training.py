"""Training curves."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from gatviz.catalogue.scorers import SCORERS
from gatviz.render.charts.style import LINES, on_plot, side_by_side

MAX_POINTS = 300


def training_curves(curves: Mapping[str, Sequence[Mapping[str, float]]], metric: str) -> go.Figure:
    plots = {
        "loss": "Training loss",
        "val_score": f"Validation {metric}",
        "distance": "Distance from uniform",
    }
    traces, layout = [], side_by_side(list(plots.values()), 290)
    for plot, measure in enumerate(plots, 1):
        layout[f"xaxis{plot}"]["title"] = "Epoch"
        layout[f"yaxis{plot}"]["rangemode"] = "tozero" if measure == "distance" else "normal"
        for line, (scorer, epochs) in zip(LINES, curves.items(), strict=False):
            shown = epochs[:: -(len(epochs) // MAX_POINTS + 1)][::-1]
            traces.append(
                go.Scatter(
                    x=[epoch["number"] for epoch in shown],
                    y=[float(f"{epoch[measure]:.5g}") for epoch in shown],
                    mode="lines",
                    line=line,
                    name=SCORERS[scorer].title,
                    legendgroup=scorer,
                    showlegend=plot == 1,
                    **on_plot(plot),
                )
            )
    return go.Figure(traces, layout | {"hovermode": "x unified"})
