"""The public `draw`, and what it returns."""

import html
import os
from dataclasses import dataclass
from pathlib import Path

from gatviz.attention.record import Attention
from gatviz.errors import GatvizError
from gatviz.paths import atomic_write
from gatviz.scene.build import build_scene
from gatviz.scene.types import Scene
from gatviz.views.page import standalone_html


@dataclass(frozen=True, repr=False)
class Figure:
    """Shows itself in a notebook."""

    scene: Scene
    attention: Attention

    def save(self, path: str | os.PathLike[str]) -> Path:
        """`.html` is the interactive picture; `.csv` is the whole record, as in `to_frame`."""
        target = Path(path).expanduser()
        writers = {".html": self.to_html, ".csv": self.to_csv}
        if target.suffix.lower() not in writers:
            raise GatvizError(f"Cannot write {target.name}: use the ending {' or '.join(writers)}.")
        with atomic_write(target) as scratch:
            scratch.write_text(writers[target.suffix.lower()](), "utf-8")
        return target

    def to_html(self) -> str:
        return standalone_html(self.scene)

    def to_csv(self) -> str:
        return self.attention.to_frame().to_csv(index=False, lineterminator="\n")

    def _repr_html_(self) -> str:
        return (
            f'<div><iframe sandbox="allow-scripts" title="{html.escape(self.scene["title"])}" '
            f'style="width:100%;height:720px;border:0" srcdoc="{html.escape(self.to_html())}">'
            "</iframe></div>"
        )

    def __repr__(self) -> str:
        return f"Figure({self.scene['title']})"


def draw(
    attention: Attention,
    node: int | str | None = None,
    *,
    layer: int | None = None,
    head: int | str | None = None,
    hops: int = 1,
    magnify: float = 1,
    twin: Attention | None = None,
    other: Attention | None = None,
) -> Figure:
    """Draw a node's neighbourhood, or a molecule with one atom in focus, beside GCN's weights.

    The figure holds every layer and head; `layer` and `head` (a number, `"mean"` or `"all"`)
    choose which opens. Whatever is left out goes to where attention is sharpest. `twin` is a
    record of the GCN twin, for its prediction, and `other` of any second model, for its weights.
    """
    scene = build_scene(
        attention, node, layer=layer, head=head, hops=hops, magnify=magnify, twin=twin, other=other
    )
    return Figure(scene, attention)
