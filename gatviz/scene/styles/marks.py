"""The look of everything that does not change with the weights: lines, shapes and type."""

import cmath
import math
from typing import TypedDict

GREY, TRUE_NODE = "#a9adb4", "#f2c12e"


class Stroke(TypedDict):
    """A line in the theme's ink."""

    width: float
    opacity: float
    dashes: list[float]


class ArrowLook(TypedDict):
    fill_opacity: float
    outline: float  # its width, in the arrow's own colour


class Font(TypedDict):
    size: float
    weight: int
    opacity: float


class Shape(TypedDict):
    scale: float  # what a node's size is multiplied by
    corners: list[list[float]]  # at size 1; none for a circle


class Disc(TypedDict):
    radius: float
    colour: str
    opacity: float


class Pill(TypedDict):
    """What an edge's label stands on."""

    height: float
    padding: float
    text_below: float
    border: str


class Marks(TypedDict):
    arrows: dict[str, ArrowLook]
    added: Stroke  # around an edge that is not in the data
    guide: Stroke
    focus: Stroke
    hovered: Stroke
    faded: float  # the opacity of whatever is not hovered
    true_node: Disc
    spot: dict[str, float]
    pill: Pill
    matrix: dict[str, float]
    fonts: dict[str, Font]
    text_scales: list[float]  # text keeps its size under any zoom, within these limits
    shapes: dict[str, Shape]


def halo_radius(size: float) -> float:
    return round(size * 1.3 + 3, 1)


def _corners(count: int, turn: float, *radii: float) -> list[list[float]]:
    """`turn` is the first corner's, and the radii take turns."""
    corners = (
        cmath.rect(radii[k % len(radii)], math.tau * (turn + k / count)) for k in range(count)
    )
    return [[round(corner.real, 3), round(corner.imag, 3)] for corner in corners]


MARKS = Marks(
    arrows={
        "solid": ArrowLook(fill_opacity=1, outline=0.6),
        # An outline costs more than a fill, and the many faint edges do not need one to be seen.
        "faint": ArrowLook(fill_opacity=1, outline=0),
        "hollow": ArrowLook(fill_opacity=0.2, outline=1.3),
    },
    added=Stroke(width=0.9, opacity=0.75, dashes=[3, 3]),
    guide=Stroke(width=1, opacity=0.14, dashes=[]),
    focus=Stroke(width=1.4, opacity=0.8, dashes=[2, 3]),
    hovered=Stroke(width=1.4, opacity=0.8, dashes=[]),
    faded=0.28,
    true_node={"radius": 40, "colour": TRUE_NODE, "opacity": 0.24},
    spot={"opacity": 0.62, "text_below": 14, "text_gap": 5, "text_outline": 3, "least_zoom": 0.36},
    pill={"height": 16, "padding": 9, "text_below": 0.6, "border": "#88888888"},
    matrix={"margin": 42, "bare_margin": 16, "least_named": 9, "name_gap": 4, "dot": 1 / 7},
    fonts={
        "name": Font(size=12, weight=400, opacity=0.72),
        "number": Font(size=12, weight=600, opacity=1),
        "spot": Font(size=11, weight=600, opacity=1),
        "matrix": Font(size=11, weight=400, opacity=0.75),
    },
    text_scales=[0.5, 2],
    # As vis-network draws them. A square is made smaller, to weigh the same as the others.
    shapes={
        "dot": Shape(scale=1, corners=[]),
        "square": Shape(scale=0.88, corners=_corners(4, 1 / 8, math.sqrt(2))),
        "diamond": Shape(scale=1, corners=_corners(4, 0, 1)),
        "triangle": Shape(scale=1, corners=_corners(3, -1 / 4, 1.3)),
        "triangleDown": Shape(scale=1, corners=_corners(3, 1 / 4, 1.3)),
        "hexagon": Shape(scale=1, corners=_corners(6, 0, 1)),
        "star": Shape(scale=1, corners=_corners(10, -1 / 4, 1.2, 0.54)),
    },
)
# With no arrows over them, the hairlines are the graph's edges.
OVERVIEW_MARKS: Marks = {**MARKS, "guide": Stroke(width=1.6, opacity=0.26, dashes=[])}
