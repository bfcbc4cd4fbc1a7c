"""Training curves."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from gatviz.catalogue.scorers import SCORERS
from gatviz.render.charts.style import LINES, side_by_side

MAX_POINTS = 300


def training_curves(curves: Mapping[str, Sequence[Mapping[str, float]]], metric: str) -> go.Figure:
    plots = {
        "loss": "Training loss",
        "val_score": f"Validation {metric}",
        "distance": "Distance from uniform",
    }
    figure = side_by_side(list(plots.values()), 290).update_xaxes(title="Epoch")
    for col, measure in enumerate(plots, 1):
        figure.update_yaxes(rangemode="tozero" if measure == "distance" else "normal", col=col)
        for line, (scorer, epochs) in zip(LINES, curves.items(), strict=False):
            shown = epochs[:: -(len(epochs) // MAX_POINTS + 1)][::-1]
            figure.add_scatter(
                x=[epoch["number"] for epoch in shown],
                y=[float(f"{epoch[measure]:.5g}") for epoch in shown],
                mode="lines",
                line=line,
                name=SCORERS[scorer].title,
                legendgroup=scorer,
                showlegend=col == 1,
                row=1,
                col=col,
            )
    return figure.update_layout(hovermode="x unified")
