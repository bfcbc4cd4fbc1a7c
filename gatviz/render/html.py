"""A Scene as one HTML file that needs no server and no network."""

import base64
import html
import json
from string import Template

from gatviz.render.network import WEB, payload, vis_script
from gatviz.scene.types import Scene


def standalone_html(scene: Scene) -> str:
    imports = {
        f"gatviz/{path.name}": _data_url(path.read_text("utf-8")) for path in WEB.glob("*.js")
    }
    return Template((WEB / "page.html").read_text("utf-8")).substitute(
        title=html.escape(f"{scene['title']} · gatviz"),
        style=(WEB / "view.css").read_text("utf-8"),
        vis=vis_script().read_text("utf-8"),
        imports=json.dumps({"imports": dict(sorted(imports.items()))}),
        # With no "<" left, nothing in a user's names can close the script element.
        data=json.dumps(payload(scene), separators=(",", ":")).replace("<", "\\u003c"),
    )


def _data_url(module: str) -> str:
    # A module in a data URL has no folder, so it finds its siblings through the import map.
    mapped = module.replace('from "./', 'from "gatviz/')
    return "data:text/javascript;base64," + base64.b64encode(mapped.encode()).decode()
