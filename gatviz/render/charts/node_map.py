"""The map of nodes."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from gatviz.render.charts.style import colour_scale, escaped
from gatviz.scene.aligned_edges import significant
from gatviz.scene.styles import scales

_SYMBOLS = {"dot": "circle", "triangle": "triangle-up", "triangleDown": "triangle-down"}


def map_chart(points: pd.DataFrame, colour: str, classes: Sequence[str]) -> go.Figure:
    """`points` is from `node_map`, and each marker carries its row's number.

    `classes` are in label order, which gives them the markers that they have in the picture.
    """

    def scatter(rows: pd.DataFrame, name: str, **marker: object) -> go.Scatter:
        return go.Scatter(
            x=rows.x.round(4).tolist(),
            y=rows.y.round(4).tolist(),
            customdata=rows.index.tolist(),
            text=[f"{escaped(row.name)}<br>{escaped(row.label)}" for row in rows.itertuples()],
            hoverinfo="text",
            mode="markers",
            name=name,
            marker={"size": 7 if len(points) > 100 else 12, "opacity": 0.9, **marker},
        )

    if colour == "label":
        order, traces = list(dict.fromkeys([*classes, *sorted(points.label)])), []
        for label, rows in points.groupby("label"):
            group = scales.class_group(order.index(label), label) if label else scales.NO_GROUP
            symbol = _SYMBOLS.get(group["shape"], group["shape"])
            traces.append(
                scatter(rows, escaped(group["name"]), symbol=symbol, color=group["colour"])
            )
    else:
        rows = points.sort_values(colour, na_position="first")
        scale = {
            "colorscale": colour_scale(scales.AMOUNT),
            "cmin": 0,
            "colorbar": {"thickness": 10},
        }
        traces = [scatter(rows, colour, color=significant(rows[colour].to_numpy(float)), **scale)]
    hidden = {"visible": False}
    layout = {"height": 380, "margin": dict.fromkeys("lrtb", 4), "xaxis": hidden, "yaxis": hidden}
    return go.Figure(traces, layout | {"legend": {"orientation": "h", "y": 0}, "dragmode": "pan"})
