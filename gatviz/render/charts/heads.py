"""Charts that compare a model's heads. Each takes a table from `gatviz.analysis`."""

import pandas as pd
import plotly.graph_objects as go

from gatviz.render.charts.heatmap import heatmap, matrix_axes
from gatviz.render.charts.style import CONTROL, GCN, OWN, colour_scale, height_for, side_by_side
from gatviz.scene.styles import scales

_MEASURES = {
    "distance": "Distance",
    "entropy": "Entropy",
    "self": "Weight on itself",
    "same_class": "On its own class",
    "asymmetry": "Asymmetry",
    "static": "Static ranking",
}
_MARKERS = {
    "Head": {"color": OWN, "size": 9},
    "Uniform": {"color": CONTROL, "symbol": "line-ns-open", "size": 17, "line": {"width": 2}},
    "GCN": {"color": GCN, "symbol": "diamond-open", "size": 8},
}


def heads_charts(table: pd.DataFrame) -> list[go.Figure]:
    """Two measures in each, which is what fits on a phone."""
    table = table.assign(entropy_uniform=1.0, distance_uniform=0.0)
    measures = [name for name in _MEASURES if table[name].notna().any()]
    return [_measures_chart(table, measures[k : k + 2]) for k in range(0, len(measures), 2)]


def _measures_chart(table: pd.DataFrame, measures: list[str]) -> go.Figure:
    figure = side_by_side([_MEASURES[name] for name in measures], height_for(len(table)), gap=0.08)
    figure.update_xaxes(range=[-0.06, 1.06], dtick=0.5, hoverformat=".3f", showgrid=True)
    figure.update_yaxes(range=[len(table) - 0.5, -0.5], showticklabels=False)
    figure.update_yaxes(showticklabels=True, col=1)
    heads = _head_names(table)
    for col, name in enumerate(measures, 1):
        columns = {"Uniform": f"{name}_uniform", "GCN": f"{name}_gcn", "Head": name}
        traces = [
            go.Scatter(
                x=table[column].tolist(),
                y=heads,
                mode="markers",
                name=who,
                marker=_MARKERS[who],
                legendgroup=who,
                showlegend=name == "entropy",
            )
            for who, column in columns.items()
            if column in table
        ]
        figure.add_traces(traces, rows=1, cols=col)
    return figure


def importance_chart(table: pd.DataFrame, metric: str) -> go.Figure:
    title = f"{metric[0].upper()}{metric[1:]} lost without the head"
    figure = side_by_side([title], height_for(len(table)))
    tickformat = ".1%" if metric == "accuracy" else ".3~g"
    figure.update_xaxes(tickformat=tickformat, zeroline=True, showgrid=True)
    figure.update_yaxes(autorange="reversed")
    return figure.add_bar(
        x=table.score_lost.tolist(),
        y=_head_names(table),
        orientation="h",
        marker_color=OWN,
        width=0.55,
    )


def similarity_chart(table: pd.DataFrame) -> go.Figure:
    layers = list(table.groupby("layer"))
    figure = side_by_side([f"Layer {k}" for k, _ in layers], 290)
    for col, (_, rows) in enumerate(layers, 1):
        grid = rows.pivot(index="head", columns="other", values="similarity")
        cells = heatmap(
            grid,
            decimals=1 if len(layers) * len(grid) <= 12 else None,
            z=grid,
            zmin=-1,
            zmax=1,
            colorscale=colour_scale(scales.DIFFERENCE),
            colorbar={"thickness": 8},
            showscale=col == 1,
        )
        figure.add_trace(cells, row=1, col=col)
    return matrix_axes(figure, "Head", "Head", type="category")


def _head_names(table: pd.DataFrame) -> list[str]:
    return [f"Layer {row.layer}, head {row.head}" for row in table.itertuples()]
