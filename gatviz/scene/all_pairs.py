"""Which layers attend over all pairs of nodes, and the matrix that shows such a layer."""

import numpy as np

from gatviz.attention.record import Attention, EdgeOrigin
from gatviz.scene.aligned_edges import AlignedEdges
from gatviz.scene.types import Matrix


def all_pairs_layers(attention: Attention) -> set[int]:
    """Filler gives such a layer away. Only on a complete graph must the model's word do."""
    layers = attention.layers
    filled = {k for k, layer in enumerate(layers) if (layer.origin == EdgeOrigin.FILLER).any()}
    return filled or set(range(len(layers)) if attention.config.all_pairs else ())


def matrix(edges: AlignedEdges) -> Matrix:
    naming, real = edges.attention.naming, ~edges.filler & (edges.senders != edges.receivers)
    return Matrix(
        names=[naming.name(node) for node in range(len(naming.span))],
        edges=np.stack([edges.receivers[real], edges.senders[real]], 1).tolist(),
    )
