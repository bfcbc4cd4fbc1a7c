"""A picture, and the files that it can become."""

import html
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gatviz.attention.record import Attention
from gatviz.core.arguments import checked
from gatviz.core.errors import GatvizError
from gatviz.core.paths import atomic_write, check_destination
from gatviz.render.html import standalone_html
from gatviz.render.png import to_png
from gatviz.render.spreadsheet import table_bytes, to_csv
from gatviz.render.svg.page import to_svg
from gatviz.scene.types import Scene

ENDINGS = (".html", ".svg", ".png", ".csv")


@dataclass(frozen=True, repr=False)
class Figure:
    """Shows itself in a notebook."""

    scene: Scene
    attention: Attention

    @checked
    def save(self, path: str | os.PathLike[str]) -> Path:
        """`.html` is the interactive picture, `.svg` and `.png` are the view that it opens on,
        and `.csv` is the whole record, as in `to_frame`."""
        target = check_destination(path, ENDINGS)
        content = self.to_bytes(target.suffix)
        with atomic_write(target) as scratch:
            scratch.write_bytes(content)
        return target

    @checked
    def to_bytes(self, ending: str) -> bytes:
        writers: dict[str, Callable[[], str | bytes]] = {
            ".html": self.to_html,
            ".svg": partial(to_svg, self.scene),
            ".png": partial(to_png, self.scene),
            ".csv": lambda: table_bytes(self.attention.to_frame(), ".csv"),
        }
        if ending.lower() not in writers:
            raise GatvizError(f"The ending must be one of {', '.join(ENDINGS)}, not {ending!r}.")
        content = writers[ending.lower()]()
        return content.encode() if isinstance(content, str) else content

    def to_html(self) -> str:
        return standalone_html(self.scene)

    def to_csv(self) -> str:
        return to_csv(self.attention.to_frame())

    def _repr_html_(self) -> str:
        return (
            f'<div><iframe sandbox="allow-scripts" title="{html.escape(self.scene["title"])}" '
            f'style="width:100%;height:720px;border:0" srcdoc="{html.escape(self.to_html())}">'
            "</iframe></div>"
        )

    def __repr__(self) -> str:
        return f"Figure({self.scene['title']})"
