"""A Scene as the browser receives it, with its nodes and options built by pyvis."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gatviz.scene.types import Node, Scene

WEB = Path(__file__).parent / "web"
_CLEAR = "rgba(0,0,0,0)"
_OPTIONS = {
    # The page sizes the canvas itself: late CSS would otherwise leave the graph off-screen.
    "autoResize": False,
    "physics": False,
    "layout": {"improvedLayout": False},
    "nodes": {"borderWidth": 0, "chosen": False},
    "interaction": {"dragNodes": False, "selectable": False, "zoomSpeed": 0.5},
}


def vis_script() -> Path:
    """The copy of vis-network that pyvis ships, found without importing pyvis."""
    spec = find_spec("pyvis")
    assert spec and spec.origin
    return Path(spec.origin).parent / "templates/lib/vis-9.1.2/vis-network.min.js"


def payload(scene: Scene) -> dict[str, Any]:
    """vis-network draws, finds, pans and zooms the nodes. Edges are painted under them as
    arrows, since its own are slow and pile their arrowheads on the centre."""
    network, overview = _network(scene, scene["nodes"]), scene["overview"]
    if overview:
        network["overview"] = _network(scene, overview["nodes"])
    return {"scene": scene, "network": network}


def _network(scene: Scene, drawn: list[Node]) -> dict[str, Any]:
    from pyvis.network import Network

    network = Network(directed=True)
    network.set_options(json.dumps(_OPTIONS))
    for node in drawn:
        hidden = node["shape"] == "none"
        shape = "dot" if hidden else node["shape"]
        network.add_node(
            node["id"],
            x=node["at"][0],
            y=node["at"][1],
            size=node["size"] * scene["marks"]["shapes"][shape]["scale"],
            shape=shape,
            color=_CLEAR if hidden else node["colour"],
        )
    nodes, *_, options = network.get_network_data()
    unlabelled = [{key: value for key, value in node.items() if key != "label"} for node in nodes]
    return {"nodes": unlabelled, "options": json.loads(options)}
