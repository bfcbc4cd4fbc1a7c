"""A table of numbers as coloured cells."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from gatviz.render.charts.style import escaped


def heatmap(values: pd.DataFrame, decimals: int | None, z: pd.DataFrame, **more: Any) -> go.Heatmap:
    """Cells are coloured by `z`. They show `values` on hover, and print them given `decimals`."""
    text = values.map(lambda value: f"{value:.{decimals}f}" if decimals and value == value else "")
    return go.Heatmap(
        z=z.to_numpy().tolist(),
        x=list(map(escaped, values.columns)),
        y=list(map(escaped, values.index)),
        text=text.to_numpy().tolist(),
        texttemplate="%{text}",
        hovertext=values.round(2).to_numpy().tolist(),
        hoverinfo="text+x+y",
        hoverongaps=False,
        xgap=2,
        ygap=2,
        **more,
    )


def matrix_axes(figure: go.Figure, x_title: str, y_title: str, **both: Any) -> go.Figure:
    """Put the first row at the top. Only the leftmost plot has the y title."""
    figure.update_xaxes(title=x_title, **both)
    figure.update_yaxes(autorange="reversed", showgrid=False, **both)
    return figure.update_yaxes(title=y_title, col=1)
