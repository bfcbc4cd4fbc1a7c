"""Charts of a whole model. Each takes tables from `gatviz.analysis`."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gatviz.render.charts.style import (
    CONTROL,
    GCN,
    LINES,
    OWN,
    colour_scale,
    inert,
    on_plot,
    side_by_side,
)
from gatviz.scene.styles import scales

_MEASURES = {
    "distance": "Distance from uniform",
    "entropy": "Entropy",
    "self": "Weight on itself",
    "same_class": "On its own class",
    "asymmetry": "Asymmetry",
    "static": "Static ranking",
}
_RATIO_TICKS = {"tickvals": [-2, -1, 0, 1, 2], "ticktext": ["1/4×", "1/2×", "1×", "2×", "4×"]}
_MARKS = {
    "Head": {"color": OWN, "size": 9},
    "Uniform": {"color": CONTROL, "symbol": "line-ns-open", "size": 17, "line": {"width": 2}},
    "GCN": {"color": GCN, "symbol": "diamond-open", "size": 8},
}


def heads_chart(table: pd.DataFrame) -> go.Figure:
    table = table.assign(entropy_uniform=1.0, distance_uniform=0.0)
    measures = [name for name in _MEASURES if table[name].notna().any()]
    layout = side_by_side([_MEASURES[name] for name in measures], _height(table), gap=0.025)
    traces = []
    for plot, name in enumerate(measures, 1):
        layout[f"xaxis{plot}"] |= {
            "range": [-0.06, 1.06],
            "dtick": 0.5,
            "hoverformat": ".3f",
            "showgrid": True,
        }
        layout[f"yaxis{plot}"] |= {"range": [len(table) - 0.5, -0.5], "showticklabels": plot == 1}
        columns = {"Uniform": f"{name}_uniform", "GCN": f"{name}_gcn", "Head": name}
        traces += [
            go.Scatter(
                x=table[column].tolist(),
                y=_head_names(table),
                mode="markers",
                name=who,
                marker=_MARKS[who],
                legendgroup=who,
                showlegend=name == "entropy",
                **on_plot(plot),
            )
            for who, column in columns.items()
            if column in table
        ]
    return go.Figure(traces, layout)


def importance_chart(table: pd.DataFrame, metric: str) -> go.Figure:
    layout = side_by_side(
        [f"{metric[0].upper()}{metric[1:]} lost without the head"], _height(table)
    )
    layout["yaxis1"]["autorange"] = "reversed"
    layout["xaxis1"] |= {
        "tickformat": ".1%" if metric == "accuracy" else ".3~g",
        "zeroline": True,
        "showgrid": True,
    }
    bars = go.Bar(
        x=table.score_lost.tolist(),
        y=_head_names(table),
        orientation="h",
        marker_color=OWN,
        width=0.55,
    )
    return go.Figure(bars, layout)


def similarity_chart(table: pd.DataFrame) -> go.Figure:
    layers = list(table.groupby("layer"))
    layout, traces = side_by_side([f"Likeness in layer {k}" for k, _ in layers], 290), []
    for plot, (_, rows) in enumerate(layers, 1):
        grid = rows.pivot(index="head", columns="other", values="similarity")
        _square(layout, plot, "Head", "Head" * (plot == 1))
        text = _printed(grid, 1 if len(layers) * len(grid) <= 12 else None)
        scale = {
            "colorscale": colour_scale(scales.DIFFERENCE),
            "zmin": -1,
            "zmax": 1,
            "showscale": plot == 1,
        }
        traces.append(
            _heatmap(grid, text, grid.round(2), colorbar={"thickness": 8}, **scale, **on_plot(plot))
        )
    return go.Figure(traces, layout)


def class_chart(rows: pd.DataFrame, noun: str) -> go.Figure:
    """`rows` are one head's, or the mean's, of `class_matrix`."""
    grid = rows.pivot(index="receiver", columns="sender", values="ratio")
    layout = side_by_side([f"Ratio to uniform, by {noun}"], 340)
    _square(layout, 1, "Sender", "Receiver")
    text = _printed(grid, 2 if len(grid) <= 10 else None)
    scale = {
        "colorscale": colour_scale(scales.RATIO),
        "zmin": -scales.OCTAVES,
        "zmax": scales.OCTAVES,
    }
    cells = _heatmap(
        np.log2(grid.clip(lower=1e-6)),
        text,
        grid.round(2),
        colorbar={"thickness": 8, **_RATIO_TICKS},
        **scale,
    )
    return go.Figure(cells, layout)


def bond_chart(rows: pd.DataFrame) -> go.Figure:
    layout = side_by_side(["Ratio to uniform, by bond"], 340)
    layout["yaxis1"] |= _ratio_axis(rows.ratio)
    bars = go.Bar(
        x=rows.bond.tolist(),
        y=np.log2(rows.ratio.clip(lower=1e-6)).tolist(),
        marker_color=OWN,
        width=0.5,
        hovertext=rows.ratio.round(2).tolist(),
        hoverinfo="text",
    )
    return go.Figure(bars, layout)


def degree_chart(rows: pd.DataFrame) -> go.Figure:
    layout = side_by_side(["Ratio to uniform, by the sender's degree"], 340)
    layout["yaxis1"] |= _ratio_axis(rows.ratio)
    layout["xaxis1"] |= {"type": "category", "title": "The sender's neighbours"}
    degrees = [f"{d:.0f}" if d < 4 else f"{d:.0f}–{2 * d - 1:.0f}" for d in rows.degree]
    traces = [
        go.Scatter(
            x=degrees,
            y=np.log2(rows[column].clip(lower=1e-6)).tolist(),
            name=name,
            line=line,
            hovertext=rows[column].round(2).tolist(),
            hoverinfo="text+name",
        )
        for (column, name), line in zip(
            (("ratio", "Attention"), ("gcn", "GCN")), LINES, strict=False
        )
    ]
    return go.Figure(traces, layout)


def faithfulness_chart(table: pd.DataFrame) -> go.Figure:
    plots = {"Agreement with removal": ("agreement", "low", "high")}
    if table.auroc.notna().any():
        plots["AUROC against the truth"] = ("auroc", "auroc_low", "auroc_high")
    layout, traces = side_by_side(list(plots), _height(table) + 40), []
    names = table.method.map(lambda name: name[0].upper() + name[1:])
    for plot, (middle, low, high) in enumerate(plots.values(), 1):
        layout[f"xaxis{plot}"] |= {
            "range": [min(table[low].min(), 0) - 0.04, 1.04],
            "hoverformat": ".2f",
            "showgrid": True,
        }
        layout[f"yaxis{plot}"] |= {
            "categoryarray": names.tolist()[::-1],
            "showticklabels": plot == 1,
        }
        for control, rows in table.groupby("control"):
            reach = {"array": (rows[high] - rows[middle]).tolist(), "width": 0}
            marker = {"color": CONTROL, "symbol": "square"} if control else {"color": OWN}
            traces.append(
                go.Scatter(
                    x=rows[middle].tolist(),
                    y=names[rows.index].tolist(),
                    error_x=reach,
                    mode="markers",
                    marker=marker | {"size": 9},
                    name="Control" if control else "Method",
                    showlegend=plot == 1,
                    **on_plot(plot),
                )
            )
    return go.Figure(traces, layout)


def _head_names(table: pd.DataFrame) -> list[str]:
    return [f"Layer {row.layer}, head {row.head}" for row in table.itertuples()]


def _height(table: pd.DataFrame) -> int:
    return 100 + 23 * max(len(table), 3)


def _ratio_axis(ratios: pd.Series) -> dict[str, Any]:
    reach = max(scales.OCTAVES, np.abs(np.log2(ratios.clip(lower=1 / 16))).max()) + 0.1
    return {"range": [-reach, reach], **_RATIO_TICKS}


def _square(layout: dict[str, Any], plot: int, across: str, down: str) -> None:
    layout[f"xaxis{plot}"] |= {"type": "category", "title": across}
    layout[f"yaxis{plot}"] |= {
        "type": "category",
        "title": down,
        "autorange": "reversed",
        "showgrid": False,
    }


def _printed(grid: pd.DataFrame, decimals: int | None) -> pd.DataFrame:
    return grid.map(lambda value: f"{value:.{decimals}f}" if decimals and value == value else "")


def _heatmap(
    grid: pd.DataFrame, text: pd.DataFrame, hover: pd.DataFrame, **more: Any
) -> go.Heatmap:
    return go.Heatmap(
        z=grid.to_numpy().tolist(),
        x=list(map(inert, grid.columns)),
        y=list(map(inert, grid.index)),
        text=text.to_numpy().tolist(),
        texttemplate="%{text}",
        hovertext=hover.to_numpy().tolist(),
        hoverinfo="text+x+y",
        hoverongaps=False,
        xgap=2,
        ygap=2,
        **more,
    )
