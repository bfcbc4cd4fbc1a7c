"""Training curves."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from gatviz.catalogue.scorers import SCORERS

# The chosen scorer, then its controls. Dashes carry what colour does.
_LINES = (
    {"color": "#e8641b", "width": 2.2},
    {"color": "#3b7fdc", "width": 1.6, "dash": "dash"},
    {"color": "#8f9499", "width": 1.6, "dash": "dot"},
)
_MAX_POINTS = 300
_GAP = 0.055


def training_curves(curves: Mapping[str, Sequence[Mapping[str, float]]], metric: str) -> go.Figure:
    """Three plots in one figure, since each figure costs the browser time."""
    plots = {
        "loss": "Training loss",
        "val_score": f"Validation {metric}",
        "distance": "Distance from uniform",
    }
    traces, axes, titles = [], {}, []
    for plot, (measure, title) in enumerate(plots.items(), 1):
        left = (plot - 1) * (1 + _GAP) / len(plots)
        domain = [left, min(left + (1 + _GAP) / len(plots) - _GAP, 1)]
        axes[f"xaxis{plot}"] = {"domain": domain, "anchor": f"y{plot}", "title": "Epoch"}
        rangemode = "tozero" if measure == "distance" else "normal"
        axes[f"yaxis{plot}"] = {"anchor": f"x{plot}", "rangemode": rangemode, "hoverformat": ".3f"}
        place = {"x": left, "y": 1, "xref": "paper", "yref": "paper"}
        anchors = {"xanchor": "left", "yanchor": "bottom", "yshift": 6}
        titles.append({"text": f"<b>{title}</b>", "showarrow": False, **place, **anchors})
        for line, (scorer, epochs) in zip(_LINES, curves.items(), strict=False):
            shown = epochs[:: -(len(epochs) // _MAX_POINTS + 1)][::-1]
            traces.append(
                go.Scatter(
                    x=[epoch["number"] for epoch in shown],
                    y=[round(epoch[measure], 5) for epoch in shown],
                    xaxis=f"x{plot}",
                    yaxis=f"y{plot}",
                    mode="lines",
                    line=line,
                    name=SCORERS[scorer].title,
                    legendgroup=scorer,
                    showlegend=plot == 1,
                )
            )
    layout = {
        "height": 290,
        "margin": {"l": 40, "r": 8, "t": 56, "b": 44},
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 1.14, "yanchor": "bottom"},
        "hovermode": "x unified",
        "annotations": titles,
    }
    return go.Figure(traces, layout | axes)
