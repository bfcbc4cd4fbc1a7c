"""Node-link JSON, as networkx and D3 write it, and Cytoscape's JSON."""

import json
from typing import Any

from gatviz.core.errors import GatvizError
from gatviz.data.dataset import Skipped
from gatviz.data.readers.graphs.networkx_graph import (
    attribute_texts,
    lower_keys,
    nested_notes,
    weight_of,
)
from gatviz.data.readers.graphs.raw_graph import RawGraph
from gatviz.data.readers.tables.table import cell_text
from gatviz.data.readers.upload import Upload

# What Cytoscape adds to every node for its own use.
_BOOKKEEPING = frozenset(("SUID", "selected"))


def read_json(upload: Upload) -> RawGraph:
    try:
        document = json.loads(upload.text)
    except (ValueError, RecursionError) as error:
        raise GatvizError(f"{upload.name} is cut off, or is not valid JSON: {error}.") from error
    parts = lower_keys(document)
    graph = RawGraph(directed=str(parts.get("directed")).lower() in ("true", "1"))
    nodes, links = parts.get("nodes"), parts.get("edges", parts.get("links"))
    if elements := _cytoscape_elements(parts.get("elements", document)):
        nodes, links = elements
    if not isinstance(nodes, list) or not isinstance(links, list):
        raise GatvizError(
            f'{upload.name} is not node-link JSON, which has "nodes" and "edges" lists, or '
            'Cytoscape JSON, which has "elements".'
        )
    nested = set[str]()
    ids = [_add_node(graph, node, place, nested) for place, node in enumerate(nodes)]
    graph.notes += nested_notes(nested)
    if repeats := len(ids) - len(graph.index):
        graph.notes.append(f"{repeats:,} node(s) repeat another's id, and were merged with it.")
    _add_links(graph, [lower_keys(link) for link in links], [] if elements else ids)
    return graph


def _cytoscape_elements(elements: Any) -> tuple[list[Any], list[Any]] | None:
    """The nodes' and the edges' data. They come in a list each, or in one list together."""
    groups = lower_keys(elements)
    lists = [groups.get("nodes", []), groups.get("edges", [])] if groups else [elements]
    if not all(isinstance(items, list) for items in lists):
        return None
    given = [[lower_keys(item) for item in items] for items in lists]
    wrapped = (isinstance(i.get("data"), dict) and "id" not in i for items in given for i in items)
    if not any(given) or not all(wrapped):
        return None
    if len(given) == 1:
        given = [[item for item in given[0] if _is_edge(item) == side] for side in (False, True)]
    nodes, edges = ([item["data"] for item in items] for items in given)
    return [{k: v for k, v in node.items() if k not in _BOOKKEEPING} for node in nodes], edges


def _is_edge(element: dict[str, Any]) -> bool:
    if "group" in element:
        return str(element["group"]).lower() == "edges"
    return {"source", "target"} <= lower_keys(element["data"]).keys()


def _add_node(graph: RawGraph, node: Any, place: int, nested: set[str]) -> str:
    fields = node if isinstance(node, dict) else {"id": node}
    key = next((k for name in ("id", "name") for k in fields if k.lower() == name), None)
    name = cell_text(fields[key]) if key else str(place)
    if name in graph.index and key and key.lower() == "name":
        name = f"{name} ({place})"
    graph.add_node(name, attribute_texts({k: v for k, v in fields.items() if k != key}, nested))
    return name


def _add_links(graph: RawGraph, rows: list[dict[str, Any]], places: list[str]) -> None:
    ends = [(row.get("source", row.get("from")), row.get("target", row.get("to"))) for row in rows]
    # Older files point at places in the node list. Ids win if they explain as many ends.
    flat = [cell_text(end) for pair in ends for end in pair]
    by_id = {name: name for name in graph.index}
    by_place = {str(place): name for place, name in enumerate(places)}
    known = max(by_id, by_place, key=lambda names: sum(end in names for end in flat))
    for number, (row, pair) in enumerate(zip(rows, ends, strict=True), 1):
        if all(cell_text(end) in known for end in pair):
            graph.add_edge(known[cell_text(pair[0])], known[cell_text(pair[1])], weight_of(row))
        else:
            graph.skipped.append(Skipped(f"edge {number}", "an end of it is not in the node list"))
