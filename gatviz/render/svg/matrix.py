"""All-pairs attention as a matrix: a row for each receiver, a column for each sender."""

import base64
from collections.abc import Iterator

from gatviz.render.svg.elements import INK, box, circle, label
from gatviz.scene.types import PanelStyle, Scene


def matrix(scene: Scene, style: PanelStyle, size: float) -> Iterator[str]:
    """In a square from the origin. Names are never left out, since a figure can be enlarged."""
    assert scene["matrix"]
    names, look = scene["matrix"]["names"], scene["marks"]["matrix"]
    font, margin = scene["marks"]["fonts"]["matrix"], look["margin"]
    step = (size - margin) / len(names)
    starts = [margin + k * step for k in range(len(names))]
    for cell, colour in enumerate(base64.b64decode(style["cells"])):
        y, x = (starts[k] for k in divmod(cell, len(names)))
        paint = f'fill="{scene["colours"][colour]}" shape-rendering="crispEdges"'
        yield box(x, y, step, step, paint)
    for row, column in scene["matrix"]["edges"]:
        middle = [starts[column] + step / 2, starts[row] + step / 2]
        yield circle(middle, step * look["dot"], f'fill="{INK}"')
    for node, start in zip(scene["matrix"]["nodes"], starts, strict=True):
        if node == scene["focus"]:
            yield box(margin, start, size - margin, step, f'fill="none" stroke="{INK}"')
    unit, beside = min(step / font["size"], 1), margin - look["name_gap"]
    for name, start in zip(names, starts, strict=True):
        yield label(beside, start + step / 2, name, font, unit, anchor="end")
        yield label(-beside, start + step / 2, name, font, unit, 'transform="rotate(-90)"', "start")
