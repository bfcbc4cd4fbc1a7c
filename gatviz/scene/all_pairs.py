"""Which layers attend over all pairs of nodes, and the matrix that shows such a layer."""

from functools import cached_property

import numpy as np

from gatviz.attention.record import Attention, EdgeOrigin
from gatviz.scene.aligned_edges import AlignedEdges
from gatviz.scene.types import Matrix

# With more rows, a cell would be smaller than a pixel.
MAX_MATRIX = 400


def all_pairs_layers(attention: Attention) -> set[int]:
    """Filler gives such a layer away. Only on a complete graph must the model's word do."""
    layers = attention.layers
    filled = {k for k, layer in enumerate(layers) if (layer.origin == EdgeOrigin.FILLER).any()}
    return filled or set(range(len(layers)) if attention.config.all_pairs else ())


class AllPairs:
    """A record's layers over all pairs, which may be none."""

    def __init__(self, attention: Attention) -> None:
        self.attention, self.layers = attention, all_pairs_layers(attention)

    @cached_property
    def nodes(self) -> np.ndarray:
        """Those that take part. With `n_id`, most numbers belong to no node."""
        present = np.zeros(self.attention.num_nodes if self.layers else 0, dtype=bool)
        for layer in map(self.attention.layers.__getitem__, self.layers):
            present[layer.senders] = present[layer.receivers] = True
        return np.flatnonzero(present)

    @property
    def too_large(self) -> bool:
        return len(self.nodes) > MAX_MATRIX

    @property
    def drawn_layers(self) -> set[int]:
        return set() if self.too_large else self.layers

    def notes(self, focus: int) -> list[str]:
        naming = self.attention.naming
        note = (
            f"Attention is over all pairs of {len(self.nodes):,} {naming.noun}s, and a matrix is "
            f"drawn for up to {MAX_MATRIX}. This is the row of {naming.name(focus)}."
        )
        return [note] if self.too_large else []

    def matrix(self, edges: AlignedEdges) -> Matrix | None:
        if not self.drawn_layers:
            return None
        pairs = np.stack([edges.receivers, edges.senders], 1)
        real = ~edges.filler & (edges.senders != edges.receivers)
        real &= np.isin(pairs, self.nodes).all(1)
        return Matrix(
            nodes=self.nodes.tolist(),
            names=[self.attention.naming.name(node) for node in self.nodes.tolist()],
            edges=np.searchsorted(self.nodes, pairs[real]).tolist(),
        )
