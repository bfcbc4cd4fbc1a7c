"""A networkx graph, from Python or from one of its parsers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from gatviz.core.wording import listed
from gatviz.data.readers.graphs.raw_graph import RawGraph
from gatviz.data.readers.tables.table import cell_text

if TYPE_CHECKING:
    import networkx as nx

MIXED_DIRECTIONS = "Some edges have a direction and some have none. The latter run both ways."
# How GEXF, GML and Cytoscape nest colours, shapes and places.
_DRAWING = frozenset(("viz", "graphics", "labelgraphics", "position", "parents", "spells"))


def from_networkx(parsed: nx.Graph) -> RawGraph:
    """Nodes keep their order. Their attributes become columns."""
    graph = RawGraph(directed=parsed.is_directed())
    ids, nested = _distinct_ids(parsed, graph.notes), set[str]()
    node_default, edge_default = (parsed.graph.get(f"{k}_default", {}) for k in ("node", "edge"))
    for node, attributes in parsed.nodes(data=True):
        graph.add_node(ids[node], attribute_texts(node_default | attributes, nested))
    for source, target, attributes in parsed.edges(data=True):
        graph.add_edge(ids[source], ids[target], weight_of(lower_keys(edge_default | attributes)))
    graph.notes += nested_notes(nested)
    return graph


def attribute_texts(attributes: Mapping[Any, Any], nested: set[str]) -> dict[str, str]:
    """Single values as text. The names of the others are added to `nested`."""
    texts = {}
    for key, given in attributes.items():
        value = _plain(given)
        if isinstance(value, Mapping | list | tuple | set | frozenset) or np.ndim(value):
            nested.add(str(key))
        else:
            texts[str(key)] = cell_text(value).strip()
    return texts


def nested_notes(nested: set[str]) -> list[str]:
    names = sorted(name for name in nested if name.lower() not in _DRAWING)
    note = (
        f"Node attributes that hold several values were left out: {listed(names)}. To use them, "
        "give each value an attribute of its own."
    )
    return [note] if names else []


def lower_keys(fields: Any) -> dict[str, Any]:
    return {str(k).lower(): v for k, v in fields.items()} if isinstance(fields, dict) else {}


def weight_of(edge: Mapping[str, Any]) -> str:
    return cell_text(_plain(edge.get("weight", edge.get("value"))))


def _distinct_ids(parsed: nx.Graph, notes: list[str]) -> dict[Any, str]:
    """Nodes such as 1 and "1" differ, though they are written alike."""
    ids = {node: cell_text(_plain(node)) for node in parsed}
    counts = Counter(ids.values())
    alike = [node for node, text in ids.items() if counts[text] > 1]
    if alike:
        notes.append(
            f"{len(alike):,} separate nodes are written like another, such as {ids[alike[0]]!r}, "
            "so their types were added to their names."
        )
    for node in alike:
        name = f"{ids[node]} ({type(node).__name__})"
        counts[name] += 1
        ids[node] = name if counts[name] == 1 else f"{name} {counts[name]}"
    return ids


def _plain(value: Any) -> Any:
    """NumPy's and torch's single values as Python's."""
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    if isinstance(value, np.floating):
        return float(str(value))  # float32's 0.1 stays 0.1
    return value.item() if getattr(value, "shape", None) in ((), (1,)) else value
