"""The chart of how well each way to explain a prediction does."""

import pandas as pd
import plotly.graph_objects as go

from gatviz.render.charts.style import CONTROL, OWN, height_for, side_by_side

MARKERS: dict[str, dict[str, object]] = {
    "Leads": {"color": OWN},
    "Does not": {"color": OWN, "symbol": "circle-open", "line": {"width": 1.6}},
    "Control": {"color": CONTROL, "symbol": "square"},
}


def faithfulness_chart(table: pd.DataFrame) -> go.Figure:
    """Only the lead has bars beside agreement: the test is paired, so overlap would mislead."""
    plots = {
        "Paired lead": ("lead", "lead_low", "lead_high"),
        "Agreement": ("agreement",),
    }
    if table.auroc.notna().any():
        plots["AUROC"] = ("auroc", "auroc_low", "auroc_high")
    names = table.method.map(lambda name: name[0].upper() + name[1:])
    kinds = table.beats_controls.map({True: "Leads", False: "Does not"})
    kinds = kinds.mask(table.control, "Control")
    figure = side_by_side(list(plots), height_for(len(table)) + 40)
    figure.update_xaxes(hoverformat=".2f", showgrid=True)
    order = {"categoryarray": names.tolist()[::-1], "range": [-0.5, len(table) - 0.5]}
    for col, columns in enumerate(plots.values(), 1):
        values = table[list(columns)]
        least, most = min(0, values.min().min()), 1 if col > 1 else max(0.1, values.max().max())
        figure.update_xaxes(range=[least - 0.08, most + 0.06], col=col)
        figure.update_yaxes(order, showticklabels=col == 1, col=col)
        for kind in (kind for kind in MARKERS if (kinds == kind).any()):
            points = _points(values[kinds == kind], names[kinds == kind], kind)
            figure.add_trace(points.update(showlegend=col == 2), row=1, col=col)
    figure.update_xaxes(zeroline=True, zerolinecolor=CONTROL, zerolinewidth=1.5, col=1)
    return figure


def _points(values: pd.DataFrame, names: pd.Series, kind: str) -> go.Scatter:
    """`values` has the means, and then the ends of their intervals if those are to be drawn."""
    mean, *ends = values.to_numpy().T
    points = go.Scatter(
        x=mean.tolist(),
        y=names.tolist(),
        mode="markers",
        marker=MARKERS[kind] | {"size": 9},
        name=kind,
        legendgroup=kind,
    )
    if ends:
        below, above = (mean - ends[0]).tolist(), (ends[1] - mean).tolist()
        points.error_x = {"array": above, "arrayminus": below, "width": 0}
    return points
