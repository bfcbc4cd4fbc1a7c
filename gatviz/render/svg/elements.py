"""SVG's own elements."""

from collections.abc import Iterable
from xml.sax.saxutils import escape

from gatviz.scene.styles.marks import Font, Stroke

INK, MUTED, PAPER = "#22252b", "#666a72", "#fff"


def moved(x: float, y: float, parts: Iterable[str], zoom: float = 1) -> str:
    return f'<g transform="translate({x:.1f} {y:.1f}) scale({zoom:.4g})">{"".join(parts)}</g>'


def box(x: float, y: float, width: float, height: float, paint: str) -> str:
    return f'<rect x="{x:.2f}" y="{y:.2f}" width="{width:.2f}" height="{height:.2f}" {paint}/>'


def circle(at: list[float], radius: float, paint: str) -> str:
    return f'<circle cx="{at[0]:.1f}" cy="{at[1]:.1f}" r="{radius:.1f}" {paint}/>'


def text(
    x: float,
    y: float,
    words: str,
    size: float,
    fill: str = INK,
    bold: bool = False,
    anchor: str = "start",
) -> str:
    printable = "".join(filter(str.isprintable, words))
    style = (
        f'font-size="{size:.1f}" fill="{fill}" text-anchor="{anchor}"' + ' font-weight="700"' * bold
    )
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(printable)}</text>'


def label(
    x: float, y: float, words: str, font: Font, unit: float, paint: str = "", anchor: str = "middle"
) -> str:
    """Text in one of the Scene's fonts, with its middle at `y`."""
    size = font["size"] * unit
    inner = text(x, y + 0.32 * size, words, size, anchor=anchor)
    return f'<g font-weight="{font["weight"]}" opacity="{font["opacity"]}" {paint}>{inner}</g>'


def inked(stroke: Stroke) -> str:
    dashes = " ".join(map(str, stroke["dashes"])) or "none"
    return (
        f'fill="none" stroke="{INK}" stroke-width="{stroke["width"]}" '
        f'stroke-opacity="{stroke["opacity"]}" stroke-dasharray="{dashes}"'
    )
