"""What every chart shares."""

import html
from collections.abc import Sequence
from functools import cache

import plotly.graph_objects as go
from plotly.subplots import make_subplots

# A model, then GCN and the uniform control. Dashes and symbols carry what colour does.
OWN, GCN, CONTROL = "#e8641b", "#3b7fdc", "#8f9499"
LINES = (
    {"color": OWN, "width": 2.2},
    {"color": GCN, "width": 1.6, "dash": "dash"},
    {"color": CONTROL, "width": 1.6, "dash": "dot"},
)
_LAYOUT = {
    "margin": {"l": 40, "r": 8, "t": 56, "b": 44},
    "legend": {
        "orientation": "h",
        "x": 1,
        "xanchor": "right",
        "y": 1,
        "yref": "container",
        "yanchor": "top",
    },
    "dragmode": False,
}
_TITLE = {
    "y": 1,
    "xref": "paper",
    "yref": "paper",
    "yshift": 6,
    "xanchor": "left",
    "yanchor": "bottom",
    "showarrow": False,
}


def side_by_side(titles: Sequence[str], height: int, gap: float = 0.055) -> go.Figure:
    """Several plots in one figure, since each figure costs the browser time."""
    figure = go.Figure(_empty_subplots(len(titles), gap))
    figure.layout.height = height
    # Plotly's own subplot titles are centred, and ours start at each plot's left edge.
    figure.layout.annotations = [
        {"text": f"<b>{title}</b>", "x": axis.domain[0], **_TITLE}
        for title, axis in zip(titles, figure.select_xaxes(), strict=True)
    ]
    return figure


@cache
def _empty_subplots(cols: int, gap: float) -> go.Figure:
    """Kept, since making it takes longer than the rest of a chart. A copy gets the template."""
    figure = make_subplots(cols=cols, horizontal_spacing=gap).update_layout(_LAYOUT)
    figure.layout.template = None
    return figure.update_yaxes(hoverformat=".3~g")


def height_for(rows: int) -> int:
    """Of a chart that gives each row of a table a line."""
    return 100 + 23 * max(rows, 3)


def escaped(text: object) -> str:
    """Plotly reads some HTML in its labels."""
    return html.escape(str(text)[:60], quote=False)


def colour_scale(colours: Sequence[str]) -> list[tuple[float, str]]:
    return [(index / (len(colours) - 1), colour) for index, colour in enumerate(colours)]
