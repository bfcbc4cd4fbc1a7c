"""The charts behind "Does it help?": the parts of the gain, and the scores over seeds."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gatviz.catalogue.metrics import METRICS, lower_is_better, score_text
from gatviz.render.charts.style import CONTROL, OWN, escaped

_MARGIN = {"l": 0, "r": 4, "t": 0, "b": 50}
_PARTS = {
    "its own weight": "Listening<br>to itself",
    "choosing among neighbours": "Choosing among<br>neighbours",
}


def gain_chart(parts: pd.DataFrame, metric: str) -> go.Figure:
    """A part is in colour only if its interval lies above 0."""
    scale = 100 if metric == "accuracy" else 1
    gain, low, high = (scale * parts[name].to_numpy(float) for name in ("gain", "low", "high"))
    reach = np.array([0, *gain, *low, *high])
    first, last = np.nanmin(reach), np.nanmax(reach)
    room = 0.1 * (last - first) or 1
    figure = go.Figure(layout={"height": 122, "margin": _MARGIN})
    for row, name in enumerate(parts.part):
        colour = OWN if low[row] > 0 else CONTROL
        figure.add_scatter(
            x=[gain[row]],
            y=[_PARTS[name]],
            error_x={
                "array": [high[row] - gain[row]],
                "arrayminus": [gain[row] - low[row]],
                "width": 0,
                "color": colour,
            },
            mode="markers",
            marker={"color": colour, "size": 9, "symbol": "circle" if low[row] > 0 else "square"},
            hovertemplate=f"%{{x:+.2~g}} ({low[row]:+.2g} to {high[row]:+.2g})<extra></extra>",
        )
    title = f"{METRICS[metric]} {'saved' if lower_is_better(metric) else 'gained'}"
    title = f"{title[0].upper()}{title[1:]}{', in points' * (scale == 100)}"
    figure.update_xaxes(
        range=[first - room, last + room],
        title=_axis_title(title),
        nticks=5,
        showgrid=True,
        zeroline=True,
        zerolinecolor=CONTROL,
        fixedrange=True,
    )
    figure.update_yaxes(range=[len(parts) - 0.5, -0.5], showgrid=False, fixedrange=True)
    return figure.update_layout(showlegend=False, dragmode=False)


def seeds_chart(scores: Mapping[str, Mapping[int, float]], metric: str, seed: int) -> go.Figure:
    """A row for the model, which has this `seed`, and then for any control."""
    figure = go.Figure(layout={"height": 70 + 60 * len(scores), "margin": _MARGIN})
    every = np.array([score for row in scores.values() for score in row.values()])
    # However close they are, a tiny gap must not fill the chart.
    room = max(0.1 * np.ptp(every), 0.01 * np.abs(every).max()) or 0.01
    for row, (by_seed, colour) in enumerate(zip(scores.values(), (OWN, CONTROL), strict=False)):
        values = list(by_seed.values())
        # Seeds often tie, so each has its own height within the row.
        spread = np.linspace(-0.25, 0.25, len(values) + 2)[1:-1]
        figure.add_scatter(
            x=values,
            y=(row + spread).tolist(),
            mode="markers",
            marker={
                "color": colour,
                "size": 9,
                "symbol": ["circle" if (row, k) == (0, seed) else "circle-open" for k in by_seed],
                "line": {"width": 2, "color": colour},
            },
            hovertext=[f"Seed {k}: {score_text(metric, v)}" for k, v in by_seed.items()],
            hoverinfo="text",
        )
        if len(values) > 1:
            mean, line = float(np.mean(values)), {"color": colour, "width": 2}
            figure.add_shape(type="line", x0=mean, x1=mean, y0=row - 0.36, y1=row + 0.36, line=line)
    figure.update_xaxes(
        range=[every.min() - room, every.max() + room],
        title=_axis_title(
            f"Test {METRICS[metric]}{' (lower is better)' * lower_is_better(metric)}"
        ),
        tickformat=".1%" if metric == "accuracy" else ".3~g",
        nticks=6,
        showgrid=True,
    )
    figure.update_yaxes(
        tickvals=list(range(len(scores))),
        ticktext=list(map(escaped, scores)),
        range=[len(scores) - 0.5, -0.5],
        showgrid=False,
        zeroline=False,
    )
    return figure.update_layout(showlegend=False, dragmode=False)


def _axis_title(text: str) -> dict[str, object]:
    return {"text": text, "standoff": 4, "font_size": 12}
