"""GraphML as one flat graph, since networkx skips nested graphs and refuses mixed directions."""

from copy import copy
from xml.etree.ElementTree import Element, fromstring, tostring

from gatviz.data.readers.graphs.networkx_graph import MIXED_DIRECTIONS

NAMESPACE = "{http://graphml.graphdrawing.org/xmlns}"
GRAPH, NODE, EDGE, HYPEREDGE = (NAMESPACE + tag for tag in ("graph", "node", "edge", "hyperedge"))


def flattened(xml: str) -> tuple[str, list[str]]:
    """The first graph, with all that is nested in it at its top level; and notes."""
    root, notes = fromstring(xml), []
    for element in root.iter():
        if not element.tag.startswith("{"):
            element.tag = NAMESPACE + element.tag
    if (top := root.find(GRAPH)) is None:
        raise ValueError("it has no <graph>")
    if len(root.findall(GRAPH)) > 1:
        notes.append("The file has several graphs; only the first, with its groups, was read.")
    if top.find(f".//{HYPEREDGE}") is not None:
        raise ValueError("it has hyperedges, and gatviz reads only edges between two nodes")
    nodes, edges = list(top.iter(NODE)), _edges(top)
    if groups := sum(node.find(GRAPH) is not None for node in nodes):
        notes.append(f"{groups:,} node(s) hold a nested graph. Both they and its nodes were read.")
        if len({node.get("id") for node in nodes}) < len(nodes):
            raise ValueError("nodes in its nested graphs share an id")
    if any(not node.get("id") for node in nodes):
        raise ValueError("a node has no id")
    directed = any(one_way for _, one_way in edges) if edges else _is_directed(top, False)
    returns = [_reversed(edge) for edge, one_way in edges if directed and not one_way]
    top[:] = [*nodes, *(edge for edge, _ in edges), *returns]
    top.set("edgedefault", "directed" if directed else "undirected")
    for element in top:
        element[:] = [child for child in element if child.tag == f"{NAMESPACE}data"]
        element.attrib.pop("yfiles.foldertype", None)
        element.attrib.pop("directed", None)
    # networkx keeps only the last of the edges that share their ends and an id.
    for number, edge in enumerate(top.findall(EDGE)):
        edge.set("id", str(number))
    return tostring(root, "unicode"), [*notes, MIXED_DIRECTIONS] if returns else notes


def _edges(top: Element) -> list[tuple[Element, bool]]:
    """Each edge, and whether it has a direction."""
    edges = []
    for graph in top.iter(GRAPH):
        default = _is_directed(graph, _is_directed(top, False))
        for edge in graph.findall(EDGE):
            if not edge.get("source") or not edge.get("target"):
                raise ValueError("an edge has no source or no target")
            edges.append((edge, edge.get("directed", str(default)).lower() in ("true", "1")))
    return edges


def _is_directed(graph: Element, default: bool) -> bool:
    stated = graph.get("edgedefault")
    return default if stated is None else stated.lower() == "directed"


def _reversed(edge: Element) -> Element:
    back = copy(edge)
    back.attrib = edge.attrib | {"source": edge.attrib["target"], "target": edge.attrib["source"]}
    return back
