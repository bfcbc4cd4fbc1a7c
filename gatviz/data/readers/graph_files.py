"""GraphML, GEXF, GML and node-link JSON."""

import io
import json
import re
from collections.abc import Callable, Mapping
from typing import Any
from xml.etree.ElementTree import ParseError

import networkx as nx

from gatviz.data.dataset import Skipped
from gatviz.data.readers.raw_graph import RawGraph
from gatviz.data.readers.tables import cell_text
from gatviz.data.readers.upload import Upload
from gatviz.errors import GatvizError


def read_graphml(upload: Upload) -> RawGraph:
    def parse() -> nx.Graph:
        return nx.parse_graphml(_xml(upload), force_multigraph=True)

    graph = _from_networkx(upload, parse)
    if len(re.findall(r"<graph[\s>]", upload.text)) > 1:
        graph.notes.append(
            "The file has several graphs; only the first, with its groups, was read."
        )
    return graph


def read_gexf(upload: Upload) -> RawGraph:
    # networkx knows few spellings of the namespace, and the parts that we read are the same in all.
    text = re.sub(
        r"https?://(www\.)?gexf\.net/1\.\d(draft)?", "http://www.gexf.net/1.2draft", _xml(upload)
    )
    return _from_networkx(upload, lambda: nx.read_gexf(io.StringIO(text)))


def read_gml(upload: Upload) -> RawGraph:
    # networkx refuses repeated edges unless a multigraph is declared.
    text = re.sub(r"\bmultigraph\s+\d", "", upload.text)
    text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
    escaped = text.encode("ascii", "xmlcharrefreplace").decode()
    return _from_networkx(upload, lambda: nx.parse_gml(escaped, label="id"))


def read_json(upload: Upload) -> RawGraph:
    try:
        document = json.loads(upload.text)
    except (ValueError, RecursionError) as error:
        raise GatvizError(f"{upload.name} is cut off, or is not valid JSON: {error}.") from error
    parts = {str(k).lower(): v for k, v in document.items()} if isinstance(document, dict) else {}
    nodes, links = parts.get("nodes"), parts.get("edges", parts.get("links"))
    if not isinstance(nodes, list) or not isinstance(links, list):
        raise GatvizError(
            f'{upload.name} is not node-link JSON: it needs "nodes" and "edges" lists.'
        )
    graph = RawGraph(directed=str(parts.get("directed")).lower() in ("true", "1"))
    ids = [_add_json_node(graph, node, place) for place, node in enumerate(nodes)]
    rows = [_lower_keys(link) for link in links]
    ends = [(row.get("source", row.get("from")), row.get("target", row.get("to"))) for row in rows]
    # Older files point at places in the node list. Ids win if they explain as many ends.
    flat = [end for pair in ends for end in pair]
    as_places = sum(type(end) is int and 0 <= end < len(ids) for end in flat)
    by_place = as_places > sum(cell_text(end) in graph.index for end in flat)
    known = (
        {str(k): name for k, name in enumerate(ids)} if by_place else {name: name for name in ids}
    )
    for number, (row, pair) in enumerate(zip(rows, ends, strict=True), 1):
        if all(cell_text(end) in known for end in pair):
            graph.add_edge(known[cell_text(pair[0])], known[cell_text(pair[1])], _weight(row))
        else:
            graph.skipped.append(Skipped(f"edge {number}", "an end of it is not in the node list"))
    return graph


def _add_json_node(graph: RawGraph, node: Any, place: int) -> str:
    fields = node if isinstance(node, dict) else {"id": node}
    key = next((k for name in ("id", "name") for k in fields if k.lower() == name), None)
    name = cell_text(fields[key]) if key else str(place)
    if name in graph.index and key and key.lower() == "name":
        name = f"{name} ({place})"
    graph.add_node(name, _texts({k: v for k, v in fields.items() if k != key}))
    return name


def _xml(upload: Upload) -> str:
    """Already decoded, so a declared encoding no longer holds."""
    return re.sub(r"^\s*<\?xml[^>]*\?>", "", upload.text)


def _from_networkx(upload: Upload, parse: Callable[[], nx.Graph]) -> RawGraph:
    try:
        parsed = parse()
    except ParseError as error:
        raise GatvizError(
            f"In {upload.name}, the XML is incomplete or not well-formed ({error}). Export it "
            "again."
        ) from error
    except Exception as error:  # networkx raises whatever a damaged file provokes.
        raise GatvizError(
            f"{upload.name} is not valid {upload.ending[1:].upper()}: {error}."
        ) from error
    graph = RawGraph(directed=parsed.is_directed())
    defaults = parsed.graph.get("node_default", {})
    for node, attributes in parsed.nodes(data=True):
        graph.add_node(cell_text(node), _texts(defaults | attributes))
    for source, target, attributes in parsed.edges(data=True):
        weight = _weight(_lower_keys(parsed.graph.get("edge_default", {}) | attributes))
        graph.add_edge(cell_text(source), cell_text(target), weight)
    return graph


def _texts(attributes: Mapping[str, Any]) -> dict[str, str]:
    """Nested values are drawing instructions, such as colours and shapes."""
    flat = {key: value for key, value in attributes.items() if not isinstance(value, dict | list)}
    return {str(key): cell_text(value).strip() for key, value in flat.items()}


def _lower_keys(fields: Any) -> dict[str, Any]:
    return {str(k).lower(): v for k, v in fields.items()} if isinstance(fields, dict) else {}


def _weight(edge: Mapping[str, Any]) -> str:
    return cell_text(edge.get("weight", edge.get("value")))


GRAPH_FORMATS: dict[str, Callable[[Upload], RawGraph]] = {
    ".graphml": read_graphml,
    ".gml": read_gml,
    ".gexf": read_gexf,
    ".json": read_json,
}
