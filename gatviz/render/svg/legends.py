"""What the colours and shapes mean."""

from collections.abc import Iterator

from gatviz.render.svg.elements import MUTED, box, circle, inked, moved, text
from gatviz.render.svg.network import arrow, node_shape
from gatviz.scene.types import KeyItem, Legend, Scene


def legend(scale: Legend, left: float, y: float) -> Iterator[str]:
    width, colours, ticks = 200, scale["colours"], scale["ticks"]
    yield text(left - 22, y + 9, scale["title"], 12, MUTED, anchor="end")
    step = width / len(colours)
    for index, colour in enumerate(colours):
        yield box(left + index * step, y, step + 0.3, 9, f'fill="{colour}"')
    for index, tick in enumerate(ticks):
        x = left + (
            width * index / (len(ticks) - 1) if scale["continuous"] else step * (index + 0.5)
        )
        yield f'<path d="M{x:.1f} {y + 9:.1f}v3" stroke="{MUTED}"/>'
        yield text(x, y + 23, tick, 11, MUTED, anchor="middle")


def key(scene: Scene, left: float, y: float, right: float) -> tuple[list[str], float]:
    """The marks and the classes, and where they end."""
    x, parts = left + 12, []
    for item in scene["key"]:
        if x + 6 * len(item["text"]) > right:
            x, y = left + 12, y + 19
        parts.append(moved(x, y - 4, [_mark(scene, item), text(15, 4, item["text"], 12, MUTED)]))
        x += 6 * len(item["text"]) + 42
    return parts, y


def _mark(scene: Scene, item: KeyItem) -> str:
    marks, mark, colour = scene["marks"], item["mark"], item["colour"]
    if mark in marks["shapes"]:
        return node_shape(scene, mark, [4, 0], 5, colour)
    if mark == "ring":
        return circle([4, 0], 5, f'fill="none" stroke="{colour}" stroke-width="2"')
    look = marks["arrows"].get(mark, marks["arrows"]["solid"])
    path = f'<path d="{arrow(scene, -12 + 0j, 22 + 0j, 10j)}"'
    dashes = f"{path} {inked(marks['added'])}/>" if mark == "dashed" else ""
    return (
        f'{path} fill="{colour}" fill-opacity="{look["fill_opacity"]}" stroke="{colour}" '
        f'stroke-width="{look["outline"]}"/>{dashes}'
    )
