"""The page: a title, two panels side by side, the key and the notes."""

import textwrap
from collections.abc import Iterator
from typing import cast

from gatviz.render.svg.elements import MUTED, moved, text
from gatviz.render.svg.legends import key, legend
from gatviz.render.svg.matrix import matrix
from gatviz.render.svg.network import network
from gatviz.scene.types import PanelStyle, Scene

PANEL, MARGIN, TOP = 520, 20, 104


def to_svg(scene: Scene) -> str:
    view = scene["views"][scene["start"]]
    if scene["overview"] and scene["grid_rows"][view["layer"]]["overview"]:
        scene = cast(Scene, {**scene, **scene["overview"]})
    right = view["right"][scene["beside"] or next(iter(view["right"]))]
    zoom = min((PANEL - 10) / scene["extent"][0], 480 / scene["extent"][1], 1.25)
    height, width = max(scene["extent"][1] * zoom, 300), 2 * PANEL + 2 * MARGIN
    said = (
        f"{card['who']}: {card['what']}" + f" ({card['detail']})" * bool(card["detail"])
        for card in scene["prediction_cards"]
    )
    parts = [
        text(MARGIN, 30, scene["title"], 20, bold=True),
        text(MARGIN, 52, ".  ".join(said), 12, MUTED),
    ]
    top = TOP
    if sentence := view.get("sentence"):
        for line in textwrap.wrap(f"{sentence['subject']} {sentence['text']}.", 150):
            parts.append(text(MARGIN, top - 32, line, 13))
            top += 18
        top += 4
    for index, style in enumerate((view["left"], right)):
        panel = _panel(scene, scene["styles"][style], zoom, height)
        parts.append(moved(MARGIN + index * PANEL, top, panel))
    foot, bottom = key(scene, MARGIN, top + height + 112, width - MARGIN)
    notes = [
        scene["warning"],
        *(f"Change: {made['text']}." for made in scene["changes"]),
        *scene["notes"],
    ]
    for line in textwrap.wrap(" ".join(notes).strip(), 170):
        bottom += 17
        foot.append(text(MARGIN, bottom, line, 12, MUTED))
    size = f'width="{width}" height="{bottom + 16:.0f}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {bottom + 16:.0f}" '
        f'font-family="Helvetica, Arial, FreeSans, sans-serif"><rect {size} fill="#fff"/>'
        f"{''.join(parts + foot)}</svg>\n"
    )


def _panel(scene: Scene, style: PanelStyle, zoom: float, height: float) -> Iterator[str]:
    yield text(PANEL / 2, -22, style["title"], 16, bold=True, anchor="middle")
    yield text(PANEL / 2, -6, style["subtitle"], 12, MUTED, anchor="middle")
    body = (
        moved(-height / 2 / zoom, -height / 2 / zoom, matrix(scene, style, height), 1 / zoom)
        if "cells" in style
        else "".join(network(scene, style, zoom))
    )
    yield moved(PANEL / 2, height / 2, [body], zoom)
    lines = [line for said in style["caption"].split("\n") for line in textwrap.wrap(said, 88)]
    for row, line in enumerate(lines):
        yield text(PANEL / 2, height + 14 + 15 * row, line, 12, anchor="middle")
    yield from legend(scene["legends"][style["legend"]], PANEL / 2 - 10, height + 54)
