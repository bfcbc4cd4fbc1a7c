"""The still figure, in pixels."""

from importlib.util import find_spec
from pathlib import Path

from gatviz.render.svg.page import to_svg
from gatviz.scene.types import Scene

PNG_ZOOM = 3


def to_png(scene: Scene) -> bytes:
    from resvg_py import svg_to_bytes

    # RDKit ships a font, so text appears on a machine that has none.
    spec = find_spec("rdkit")
    assert spec and spec.origin
    fonts = [str(path) for path in Path(spec.origin).parent.glob("Chem/Draw/*.ttf")]
    return bytes(svg_to_bytes(to_svg(scene), zoom=PNG_ZOOM, font_files=fonts))
