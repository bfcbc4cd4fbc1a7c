"""What the ring and molecule layouts share."""

from dataclasses import dataclass

import numpy as np

from gatviz.scene.aligned_edges import AlignedEdges
from gatviz.scene.styles import scales
from gatviz.scene.types import Drawing, Edge, Point


@dataclass(frozen=True)
class Layout:
    drawing: Drawing
    drawn: np.ndarray  # for each edge of the drawing, its place among the aligned edges
    cut: np.ndarray  # the places of the edges that did not fit
    arrow_names: dict[str, str]  # for the key, by look
    contributors: str  # what the nodes that add to a prediction are called
    hops: int = 1
    notes: tuple[str, ...] = ()
    width_scale: float = 1.0
    width_floor: float = 0.0  # added to every width, to show beside a bond's line

    def widths(self, sizes: np.ndarray) -> np.ndarray:
        """For the drawn edges. NaN, for an edge with no weight, gives 0."""
        return np.fmax(scales.widths(sizes[self.drawn]) * self.width_scale + self.width_floor, 0)


def point(place: complex) -> Point:
    """Layouts work in complex numbers, where turning is multiplying."""
    return [round(float(place.real), 1), round(float(place.imag), 1)]


def edge(
    edges: AlignedEdges,
    place: int,
    focus: int,
    tail: complex,
    tip: complex,
    label_at: complex | None = None,
    ring: float = 0.0,
    opacity: float = 1.0,
    hollow: bool = False,
) -> Edge:
    sender, receiver = int(edges.senders[place]), int(edges.receivers[place])
    drawn = Edge(
        sender=sender,
        receiver=receiver,
        role="in" if receiver == focus else "out" if sender == focus else "other",
        tail=point(tail),
        tip=point(tip),
        ring=ring,
        label_at=None if label_at is None else point(label_at),
        look="hollow" if hollow else "solid" if opacity == 1 else "faint",
        note=edges.note(place),
        opacity=opacity,
    )
    if relation := edges.relation(place):
        drawn["relation"] = relation
    return drawn


def strongest(edges: AlignedEdges, places: np.ndarray, most: int) -> np.ndarray:
    """Up to `most` of these edges: those that matter most in any head."""
    return places[np.argsort(-edges.peaks[places], kind="stable")[:most]]
