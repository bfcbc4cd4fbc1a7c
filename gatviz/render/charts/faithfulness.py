"""The chart of how well each way to explain a prediction does."""

import pandas as pd
import plotly.graph_objects as go

from gatviz.render.charts.style import CONTROL, OWN, height_for, side_by_side


def faithfulness_chart(table: pd.DataFrame) -> go.Figure:
    plots = {"Agreement with removal": ("agreement", "low", "high")}
    if table.auroc.notna().any():
        plots["AUROC against the truth"] = ("auroc", "auroc_low", "auroc_high")
    names = table.method.map(lambda name: name[0].upper() + name[1:])
    figure = side_by_side(list(plots), height_for(len(table)) + 40)
    figure.update_xaxes(hoverformat=".2f", showgrid=True)
    for col, (mean, low, high) in enumerate(plots.values(), 1):
        figure.update_xaxes(range=[min(table[low].min(), 0) - 0.04, 1.04], col=col)
        figure.update_yaxes(categoryarray=names.tolist()[::-1], showticklabels=col == 1, col=col)
        for control, rows in table.groupby("control"):
            marker = {"color": CONTROL, "symbol": "square"} if control else {"color": OWN}
            figure.add_scatter(
                x=rows[mean].tolist(),
                y=names[rows.index].tolist(),
                error_x={"array": (rows[high] - rows[mean]).tolist(), "width": 0},
                mode="markers",
                marker=marker | {"size": 9},
                name="Control" if control else "Method",
                showlegend=col == 1,
                row=1,
                col=col,
            )
    return figure
