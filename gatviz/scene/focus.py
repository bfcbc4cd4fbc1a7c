"""The node that a picture is about, and the nodes around it."""

import numpy as np

from gatviz.analysis.statistics.sharpest import sharpest_node
from gatviz.attention.record import Attention
from gatviz.core.errors import GatvizError
from gatviz.scene.all_pairs import all_pairs_layers
from gatviz.scene.options import check_record


def focus_of(attention: Attention, node: int | str | None) -> int:
    check_record(attention)
    naming = attention.naming
    focus = sharpest_node(attention) if node is None else naming.find(node)
    if focus not in attention.nodes:
        raise GatvizError(
            f"Node {naming.name(focus)} was not recorded. Add it to nodes= in gatviz.record."
        )
    return focus


def neighbourhood(attention: Attention, focus: int) -> np.ndarray:
    """The focus with its senders and its receivers, recorded or not."""
    if all_pairs_layers(attention):
        return np.arange(attention.num_nodes)
    # A user's own model may have made edges that the data does not have.
    senders = [layer.senders[layer.receivers == focus] for layer in attention.layers]
    return np.unique(np.concatenate([attention.whole_graph.neighbours(focus).numpy(), *senders]))
