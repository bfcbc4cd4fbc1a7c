"""Nodes, arrows and labels. `web/paint.js` paints the same marks on a canvas."""

import re
from collections.abc import Iterator

from gatviz.render.svg.elements import INK, PAPER, box, circle, inked, label, moved
from gatviz.scene.types import Edge, Node, PanelStyle, Point, Scene

# There is no font to measure with, so a label's width is judged from its length.
LETTER_WIDTH = 0.53


def network(scene: Scene, style: PanelStyle, zoom: float) -> Iterator[str]:
    marks, nodes = scene["marks"], {node["id"]: node for node in scene["nodes"]}
    for (x1, y1), (x2, y2) in scene["guides"]:
        yield f'<path d="M{x1} {y1}L{x2} {y2}" {inked(marks["guide"])}/>'
    yield from _discs(scene, style, nodes)
    for index, edge in enumerate(scene["edges"]):
        for strand in filter(lambda strand: strand["widths"][index], style["strands"]):
            offset = strand["offsets"][index] if "offsets" in strand else 0
            colour = scene["colours"][strand["colours"][index]]
            yield _edge(scene, edge, colour, strand["widths"][index], offset)
    if scene["backdrop"]:
        x, y = (-size / 2 for size in scene["backdrop_size"])
        yield moved(x, y, [scene["backdrop"].replace("currentColor", INK)])
    if scene["focus_circled"]:
        focus = nodes[scene["focus"]]
        yield circle(focus["at"], focus["halo"], inked(marks["focus"]))
    for node in scene["nodes"]:
        yield node_shape(scene, node["shape"], node["at"], node["size"], node["colour"])
    yield from _labels(scene, style, nodes, zoom)


def _discs(scene: Scene, style: PanelStyle, nodes: dict[int, Node]) -> Iterator[str]:
    disc, opacity = scene["marks"]["true_node"], scene["marks"]["spot"]["opacity"]
    for node in filter(lambda node: node.get("marked"), scene["nodes"]):
        paint = f'fill="{disc["colour"]}" opacity="{disc["opacity"]}"'
        yield circle(node["at"], disc["radius"], paint)
    for spot in style.get("spots", []):
        paint = f'fill="{scene["colours"][spot["colour"]]}" opacity="{opacity}"'
        yield circle(nodes[spot["node"]]["at"], spot["radius"], paint)


def _labels(scene: Scene, style: PanelStyle, nodes: dict[int, Node], zoom: float) -> Iterator[str]:
    fonts, look = scene["marks"]["fonts"], scene["marks"]["spot"]
    least, most = scene["marks"]["text_scales"]
    unit = min(max(1 / zoom, least), most)
    for node in scene["nodes"]:
        if at := node["label_at"]:
            yield label(at[0], at[1], node["label"], fonts["name"], unit)
    for index in style["labelled"]:
        if at := scene["edges"][index]["label_at"]:
            yield _pill(scene, style["labels"][str(index)], at, unit)
    outline = (
        f'stroke="{PAPER}" stroke-width="{look["text_outline"] * unit:.1f}" '
        'stroke-linejoin="round" paint-order="stroke"'
    )
    for spot in filter(lambda spot: spot["printed"], style.get("spots", [])):
        x, y = nodes[spot["node"]]["at"]
        below = look["text_below"] + look["text_gap"] * unit
        yield label(x, y + below, spot["text"], fonts["spot"], unit, outline)


def _pill(scene: Scene, words: str, at: Point, unit: float) -> str:
    pill, font, (x, y) = scene["marks"]["pill"], scene["marks"]["fonts"]["number"], at
    width = (LETTER_WIDTH * font["size"] * len(words) + pill["padding"]) * unit
    height = pill["height"] * unit
    paint = (
        f'rx="{height / 2:.1f}" fill="{PAPER}" stroke="{pill["border"]}" stroke-width="{unit:.2f}"'
    )
    under = box(x - width / 2, y - height / 2, width, height, paint)
    return under + label(x, y + pill["text_below"] * unit, words, font, unit)


def _edge(scene: Scene, edge: Edge, colour: str, width: float, offset: float) -> str:
    if edge["ring"]:
        radius = edge["ring"] + (offset + width / 2) * scene["ring_width"]
        stroke = f'stroke="{colour}" stroke-width="{width * scene["ring_width"]:.2f}"'
        return circle(edge["tip"], radius, f'fill="none" {stroke} opacity="{edge["opacity"]}"')
    tail, tip = complex(*edge["tail"]), complex(*edge["tip"])
    across = 1j * (tip - tail) / (abs(tip - tail) or 1)
    tail += across * offset
    look, path = (
        scene["marks"]["arrows"][edge["look"]],
        arrow(scene, tail, tip - tail, across * width),
    )
    shared = f'd="{path}" opacity="{edge["opacity"]}" stroke-linejoin="round"'
    dashes = f"<path {shared} {inked(scene['marks']['added'])}/>" if edge["note"] else ""
    return (
        f'<path {shared} fill="{colour}" fill-opacity="{look["fill_opacity"]}" '
        f'stroke="{colour}" stroke-width="{look["outline"]}"/>{dashes}'
    )


def arrow(scene: Scene, tail: complex, along: complex, across: complex) -> str:
    """The unit arrow with its points moved, since a transform would stretch its outline too."""
    path = ""
    for command, numbers in re.findall(r"([A-Z])([^A-Z]*)", scene["arrow"]):
        values = list(map(float, numbers.split()))
        points = (
            tail + x * along + y * across for x, y in zip(values[::2], values[1::2], strict=True)
        )
        path += command + " ".join(f"{at.real:.1f} {at.imag:.1f}" for at in points)
    return path


def node_shape(scene: Scene, name: str, at: Point, size: float, colour: str) -> str:
    if name == "none":
        return ""
    shape = scene["marks"]["shapes"][name]
    size *= shape["scale"]
    if not shape["corners"]:
        return circle(at, size, f'fill="{colour}"')
    outline = " ".join(
        f"{at[0] + x * size:.1f},{at[1] + y * size:.1f}" for x, y in shape["corners"]
    )
    return f'<polygon points="{outline}" fill="{colour}"/>'
