"""Which layout a domain's graphs get."""

from collections.abc import Callable

import numpy as np

from gatviz.attention.record import Attention
from gatviz.scene.aligned_edges import AlignedEdges
from gatviz.scene.all_pairs import AllPairs
from gatviz.scene.layout.geometry import Layout
from gatviz.scene.layout.rings import choose_neighbours, ring_layout

LaidOut = tuple[AlignedEdges, Layout]


def lay_out(
    attention: Attention, pairs: AllPairs, focus: int, around: np.ndarray, hops: int
) -> LaidOut:
    """The edges that the picture is chosen from, and where those that fit stand."""
    arrange = _BY_DRAWN_WHOLE[attention.data.domain.drawn_whole]
    return arrange(attention, pairs, focus, around, hops)


def _rings(
    attention: Attention, pairs: AllPairs, focus: int, around: np.ndarray, hops: int
) -> LaidOut:
    base, receivers, sender = pairs.attention, around, -1
    if pairs.too_large:
        row = AlignedEdges(attention, base, np.array([focus]))
        receivers = np.array([focus, *choose_neighbours(row, attention.naming, focus, around)])
        sender = focus
    edges = AlignedEdges(attention, base, receivers, sender)
    # Over all pairs, every node is one hop away.
    hops = 1 if pairs.layers else hops
    return edges, ring_layout(edges, attention.naming, focus, around, hops)


def _molecule(
    attention: Attention, pairs: AllPairs, focus: int, around: np.ndarray, hops: int
) -> LaidOut:
    from gatviz.scene.layout.molecule import molecule_layout

    edges = AlignedEdges(attention, pairs.attention, np.arange(attention.num_nodes))
    return edges, molecule_layout(edges, attention.naming, focus)


_BY_DRAWN_WHOLE: dict[bool, Callable[..., LaidOut]] = {False: _rings, True: _molecule}
