"""What every chart shares."""

import html
from collections.abc import Sequence
from typing import Any

# A model, then GCN and the uniform control. Dashes and symbols carry what colour does.
OWN, GCN, CONTROL = "#e8641b", "#3b7fdc", "#8f9499"
LINES = (
    {"color": OWN, "width": 2.2},
    {"color": GCN, "width": 1.6, "dash": "dash"},
    {"color": CONTROL, "width": 1.6, "dash": "dot"},
)


def side_by_side(titles: Sequence[str], height: int, gap: float = 0.055) -> dict[str, Any]:
    """The layout of several plots in one figure, since each figure costs the browser time."""
    layout: dict[str, Any] = {
        "height": height,
        "margin": {"l": 40, "r": 8, "t": 56, "b": 44},
        "legend": {
            "orientation": "h",
            "x": 1,
            "xanchor": "right",
            "y": 1,
            "yref": "container",
            "yanchor": "top",
        },
        "annotations": [],
        "dragmode": False,
    }
    for plot, title in enumerate(titles, 1):
        left = (plot - 1) * (1 + gap) / len(titles)
        domain = [left, min(left + (1 + gap) / len(titles) - gap, 1)]
        layout[f"xaxis{plot}"] = {"domain": domain, "anchor": f"y{plot}"}
        layout[f"yaxis{plot}"] = {"anchor": f"x{plot}", "hoverformat": ".3~g"}
        place = {"x": left, "y": 1, "xref": "paper", "yref": "paper", "yshift": 6}
        anchors = {"xanchor": "left", "yanchor": "bottom", "showarrow": False}
        layout["annotations"].append({"text": f"<b>{title}</b>", **place, **anchors})
    return layout


def on_plot(plot: int) -> dict[str, str]:
    return {"xaxis": f"x{plot}", "yaxis": f"y{plot}"}


def inert(text: object) -> str:
    """Plotly reads some HTML in its labels."""
    return html.escape(str(text)[:60], quote=False)


def colour_scale(colours: Sequence[str]) -> list[tuple[float, str]]:
    return [(index / (len(colours) - 1), colour) for index, colour in enumerate(colours)]
