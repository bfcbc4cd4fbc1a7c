"""The node that a picture is about, and the nodes around it."""

import numpy as np

from gatviz.analysis.statistics.sharpest import sharpest_node
from gatviz.attention.record import Attention
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.data.naming import NodeKey
from gatviz.scene.all_pairs import AllPairs
from gatviz.scene.options import check_record

# Turning every edge round pays over many clicks, but not on a graph larger than this.
MAX_FLIPPED = 1_000_000


def focus_of(attention: Attention, node: NodeKey | None) -> int:
    check_record(attention)
    naming = attention.naming
    focus = sharpest_node(attention) if node is None else naming.find(node)
    if focus not in attention.nodes:
        where = "nodes=" if attention.card else "the data, or to nodes="
        raise GatvizError(
            f"Node {naming.name(focus)} was not recorded. Add it to {where} in gatviz.record."
        )
    return focus


def neighbourhood(pairs: AllPairs, focus: int) -> np.ndarray:
    """The focus with its senders and its receivers, recorded or not."""
    attention = pairs.attention
    # A user's own model may have made edges that the data does not have.
    senders = [layer.senders[layer.receivers == focus] for layer in attention.layers]
    joined = _neighbours(attention.whole_graph, focus)
    return np.unique(np.concatenate([joined, pairs.nodes, *senders]))


def _neighbours(graph: Graph, node: int) -> np.ndarray:
    if graph.num_nodes <= MAX_FLIPPED:
        return graph.neighbours(node).numpy()
    offsets, senders = graph.edges.offsets.numpy(), graph.edges.senders.numpy()
    hearers = np.searchsorted(offsets, np.flatnonzero(senders == node), "right") - 1
    return np.concatenate([senders[offsets[node] : offsets[node + 1]], hearers, [node]])
