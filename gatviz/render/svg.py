"""A Scene's opening view as a still figure, with its legends. It needs no browser."""

import base64
import cmath
import math
import re
import textwrap
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from xml.sax.saxutils import escape

from gatviz.scene.styles.scales import push_text
from gatviz.scene.types import Edge, Legend, Node, PanelStyle, Scene

INK, MUTED, GREY = "#22252b", "#666a72", "#a9adb4"
PANEL, MARGIN, TOP = 520, 20, 104
PNG_ZOOM = 3
# Corners, the turn of the first, and how far out they reach.
_POLYGONS = {
    "square": (4, 1 / 8, 1.24),
    "diamond": (4, 0, 1.0),
    "triangle": (3, -1 / 4, 1.3),
    "triangleDown": (3, 1 / 4, 1.3),
    "hexagon": (6, 0, 1.0),
    "star": (10, -1 / 4, 1.2),
}


def to_svg(scene: Scene) -> str:
    view = scene["views"][scene["start"]]
    right = view["right"][scene["beside"] or next(iter(view["right"]))]
    zoom = min((PANEL - 10) / scene["extent"][0], 480 / scene["extent"][1], 1.25)
    height, width = max(scene["extent"][1] * zoom, 300), 2 * PANEL + 2 * MARGIN
    said = (
        f"{v['who']}: {v['what']}" + f" ({v['detail']})" * bool(v["detail"])
        for v in scene["verdicts"]
    )
    parts = [
        _text(MARGIN, 30, scene["title"], 20, bold=True),
        _text(MARGIN, 52, ".  ".join(said), 12, MUTED),
    ]
    for index, coat in enumerate((view["left"], right)):
        panel = _panel(scene, scene["coats"][coat], zoom, height)
        parts.append(_moved(MARGIN + index * PANEL, TOP, panel))
    key, bottom = _key(scene, TOP + height + 112, width)
    notes = [
        scene["warning"],
        *(f"Change: {made['text']}." for made in scene["changes"]),
        *scene["notes"],
    ]
    for line in textwrap.wrap(" ".join(notes).strip(), 170):
        bottom += 17
        key.append(_text(MARGIN, bottom, line, 12, MUTED))
    size = f'width="{width}" height="{bottom + 16:.0f}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {bottom + 16:.0f}" '
        f'font-family="Helvetica, Arial, FreeSans, sans-serif"><rect {size} fill="#fff"/>'
        f"{''.join(parts + key)}</svg>\n"
    )


def to_png(scene: Scene) -> bytes:
    from resvg_py import svg_to_bytes

    # RDKit ships a font, so text appears on a machine that has none.
    spec = find_spec("rdkit")
    assert spec and spec.origin
    fonts = [str(path) for path in Path(spec.origin).parent.glob("Chem/Draw/*.ttf")]
    return bytes(svg_to_bytes(to_svg(scene), zoom=PNG_ZOOM, font_files=fonts))


def _panel(scene: Scene, coat: PanelStyle, zoom: float, height: float) -> Iterator[str]:
    yield _text(PANEL / 2, -22, coat["title"], 16, bold=True, anchor="middle")
    yield _text(PANEL / 2, -6, coat["subtitle"], 12, MUTED, anchor="middle")
    body = (
        _matrix(scene, coat, (height - 20) / zoom)
        if "cells" in coat
        else _network(scene, coat, 1 / zoom)
    )
    yield _moved(PANEL / 2, height / 2, body, zoom)
    lines = [line for text in coat["caption"].split("\n") for line in textwrap.wrap(text, 88)]
    for row, line in enumerate(lines):
        yield _text(PANEL / 2, height + 14 + 15 * row, line, 12, anchor="middle")
    yield from _legend(scene["legends"][coat["legend"]], height + 54)


def _network(scene: Scene, coat: PanelStyle, unit: float) -> Iterator[str]:
    unit, nodes = min(unit, 2), {node["id"]: node for node in scene["nodes"]}
    for (x1, y1), (x2, y2) in scene["guides"]:
        yield f'<path d="M{x1} {y1}L{x2} {y2}" stroke="{INK}" opacity="0.14"/>'
    for node in filter(lambda node: node.get("marked"), scene["nodes"]):
        yield _circle(node["at"], 40, 'fill="#f2c12e" opacity="0.24"')
    for spot in coat.get("spots", []):
        paint = f'fill="{scene["colours"][spot["colour"]]}" opacity="0.62"'
        yield _circle(nodes[spot["node"]]["at"], spot["radius"], paint)
    for index, edge in enumerate(scene["edges"]):
        for strand in filter(lambda strand: strand["widths"][index], coat["strands"]):
            offset = strand["offsets"][index] if "offsets" in strand else 0
            colour = scene["colours"][strand["colours"][index]]
            yield _edge(scene, edge, colour, strand["widths"][index], offset)
    if scene["backdrop"]:
        x, y = (-size / 2 for size in scene["backdrop_size"])
        yield _moved(x, y, [scene["backdrop"].replace("currentColor", INK)])
        yield _circle(
            nodes[scene["focus"]]["at"], 23, f'fill="none" stroke="{INK}" stroke-dasharray="2 3"'
        )
    for node in scene["nodes"]:
        yield _node(node["shape"], node["at"], node["size"], node["colour"])
    yield from _labels(scene, coat, nodes, unit)


def _labels(scene: Scene, coat: PanelStyle, nodes: dict[int, Node], unit: float) -> Iterator[str]:
    for node in scene["nodes"]:
        if at := node["label_at"]:
            yield _text(at[0], at[1] + 4 * unit, node["label"], 12 * unit, MUTED, anchor="middle")
    for index in coat["labelled"]:
        edge, value = scene["edges"][index], coat["values"][index]
        assert edge["label_at"] and value is not None
        decimals = max(scene["decimals"], 3 * (0 < abs(value) < 0.005))
        number = push_text(value) if coat["signed"] else f"{value:.{decimals}f}"
        text = "self " * bool(edge["ring"]) + number
        (x, y), width = edge["label_at"], (6.2 * len(text) + 8) * unit
        paint = f'rx="{8 * unit:.1f}" fill="#fff" stroke="#c4c4c4" stroke-width="{unit:.2f}"'
        yield _box(x - width / 2, y - 8 * unit, width, 16 * unit, paint)
        yield _text(x, y + 4.2 * unit, text, 12 * unit, anchor="middle")
    for spot in filter(lambda spot: spot["printed"], coat.get("spots", [])):
        x, y = nodes[spot["node"]]["at"]
        yield _text(x, y + 14 + 9 * unit, spot["text"], 11 * unit, bold=True, anchor="middle")


def _edge(scene: Scene, edge: Edge, colour: str, width: float, offset: float) -> str:
    if edge["ring"]:
        radius = edge["ring"] + (offset + width / 2) * scene["ring_width"]
        stroke = f'stroke="{colour}" stroke-width="{width * scene["ring_width"]:.2f}"'
        return _circle(edge["tip"], radius, f'fill="none" {stroke} opacity="{edge["opacity"]}"')
    tail, tip = complex(*edge["tail"]), complex(*edge["tip"])
    across = 1j * (tip - tail) / (abs(tip - tail) or 1)
    tail += across * offset
    hollow = edge["role"] == "out" and not scene["backdrop"]
    stroke = f'stroke="{INK}" stroke-dasharray="3 3"' if edge["added"] else f'stroke="{colour}"'
    return (
        f'<path d="{_drop(scene, tail, tip - tail, across * width)}" fill="{colour}" {stroke} '
        f'fill-opacity="{0.2 if hollow else 1}" stroke-width="{1.3 if hollow else 0.7}" '
        f'opacity="{edge["opacity"]}"/>'
    )


def _drop(scene: Scene, tail: complex, along: complex, across: complex) -> str:
    """The unit drop with its points moved, since a transform would stretch its outline too."""
    path = ""
    for command, numbers in re.findall(r"([A-Z])([^A-Z]*)", scene["drop"]):
        values = list(map(float, numbers.split()))
        points = (
            tail + x * along + y * across for x, y in zip(values[::2], values[1::2], strict=True)
        )
        path += command + " ".join(f"{at.real:.1f} {at.imag:.1f}" for at in points)
    return path


def _node(shape: str, at: list[float], size: float, colour: str) -> str:
    if shape not in _POLYGONS:
        return "" if shape == "none" else _circle(at, size, f'fill="{colour}"')
    corners, turn, reach = _POLYGONS[shape]
    radii = [size * reach * (0.45 if shape == "star" and k % 2 else 1) for k in range(corners)]
    points = (
        complex(*at) + cmath.rect(r, math.tau * (turn + k / corners)) for k, r in enumerate(radii)
    )
    outline = " ".join(f"{at.real:.1f},{at.imag:.1f}" for at in points)
    return f'<polygon points="{outline}" fill="{colour}"/>'


def _matrix(scene: Scene, coat: PanelStyle, size: float) -> Iterator[str]:
    assert scene["matrix"]
    names = scene["matrix"]["names"]
    step = size / (len(names) + 1)
    spots = [(k + 1) * step - size / 2 for k in range(len(names))]
    for cell, colour in enumerate(base64.b64decode(coat["cells"])):
        y, x = (spots[k] for k in divmod(cell, len(names)))
        yield _box(
            x, y, step, step, f'fill="{scene["colours"][colour]}" shape-rendering="crispEdges"'
        )
    for row, column in scene["matrix"]["edges"]:
        yield _circle([spots[column] + step / 2, spots[row] + step / 2], step / 7, f'fill="{INK}"')
    for name, at in zip(names, spots, strict=True):
        font = min(step * 0.45, 14)
        yield _text(spots[0] - 3, at + 0.65 * step, name, font, MUTED, anchor="end")
        yield _text(at + step / 2, spots[0] - 4, name, font, MUTED, anchor="middle")


def _legend(legend: Legend, y: float) -> Iterator[str]:
    left, width, colours, ticks = PANEL / 2 - 10, 200, legend["colours"], legend["ticks"]
    yield _text(left - 22, y + 9, legend["title"], 12, MUTED, anchor="end")
    step = width / len(colours)
    for index, colour in enumerate(colours):
        yield _box(left + index * step, y, step + 0.3, 9, f'fill="{colour}"')
    for index, tick in enumerate(ticks):
        x = left + (
            width * index / (len(ticks) - 1) if legend["continuous"] else step * (index + 0.5)
        )
        yield f'<path d="M{x:.1f} {y + 9:.1f}v3" stroke="{MUTED}"/>'
        yield _text(x, y + 23, tick, 11, MUTED, anchor="middle")


def _key(scene: Scene, y: float, width: float) -> tuple[list[str], float]:
    """The marks and the classes, and where they end."""
    drop = f'<path d="{_drop(scene, -12 + 0j, 22 + 0j, 10j)}" fill="{GREY}" '
    items = [(f"{drop}/>", f"points at the {scene['noun']} that listens")]
    if not scene["backdrop"]:
        items.append((f'{drop}fill-opacity="0.2" stroke="{GREY}"/>', "the reverse direction"))
    items.append((_circle([4, 0], 5, f'fill="none" stroke="{GREY}" stroke-width="2"'), "self-loop"))
    if scene["added_noun"]:
        items.append((f'{drop}stroke="{INK}" stroke-dasharray="2 2"/>', scene["added_noun"]))
    if any(node.get("marked") for node in scene["nodes"]):
        items.append((_circle([4, 0], 6, 'fill="#f2c12e" opacity="0.5"'), "true atoms"))
    items += [(_node(g["shape"], [4, 0], 5, g["colour"]), g["name"]) for g in scene["groups"]]
    x, parts = MARGIN + 12.0, []
    for mark, name in items:
        if x + 6 * len(name) > width - MARGIN:
            x, y = MARGIN + 12, y + 19
        parts.append(_moved(x, y - 4, [mark, _text(15, 4, name, 12, MUTED)]))
        x += 6 * len(name) + 42
    return parts, y


def _moved(x: float, y: float, parts: Iterable[str], zoom: float = 1) -> str:
    return f'<g transform="translate({x:.1f} {y:.1f}) scale({zoom:.4g})">{"".join(parts)}</g>'


def _box(x: float, y: float, width: float, height: float, paint: str) -> str:
    return f'<rect x="{x:.2f}" y="{y:.2f}" width="{width:.2f}" height="{height:.2f}" {paint}/>'


def _circle(at: list[float], radius: float, paint: str) -> str:
    return f'<circle cx="{at[0]:.1f}" cy="{at[1]:.1f}" r="{radius:.1f}" {paint}/>'


def _text(
    x: float,
    y: float,
    text: str,
    size: float,
    fill: str = INK,
    bold: bool = False,
    anchor: str = "start",
) -> str:
    printable = "".join(filter(str.isprintable, text))
    style = (
        f'font-size="{size:.1f}" fill="{fill}" text-anchor="{anchor}"' + ' font-weight="700"' * bold
    )
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(printable)}</text>'
