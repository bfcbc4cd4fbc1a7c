"""The table of the focus's neighbours: its rows, and what its columns are called."""

import numpy as np

from gatviz.analysis.statistics.shares import find_sorted
from gatviz.attention.record import Attention
from gatviz.core.objectives import NO_CLASS
from gatviz.data.naming import Naming
from gatviz.scene.aligned_edges import AlignedEdges, take
from gatviz.scene.number_formats import NumberFormats
from gatviz.scene.styles import scales
from gatviz.scene.types import Column, Group, Heading, Row


class Listing:
    """The rows: one for each neighbour, or for each relation that the focus hears it along."""

    def __init__(self, edges: AlignedEdges, focus: int, around: np.ndarray) -> None:
        self.edges, self.focus = edges, focus
        self._owners, self.inward = edges.find_all(around, focus)
        self.nodes = around[self._owners]
        self._firsts = np.diff(self._owners, prepend=-1) > 0
        # The reverse is the edge of the same relation; failing that, all the pair's edges.
        rows, places = edges.find_all(focus, self.nodes)
        if len(rows) > len(self.nodes):
            same = take(edges.relations, places) == take(edges.relations, self.inward)[rows]
            kept = same | ~np.isin(rows, rows[same])
            rows, places = rows[kept], places[kept]
        self._outward, self._starts = places, np.flatnonzero(np.diff(rows, prepend=-1))

    def reverse(self, weights: np.ndarray) -> np.ndarray:
        return np.add.reduceat(take(weights, self._outward), self._starts)

    def once(self, values: np.ndarray) -> np.ndarray:
        """What belongs to a neighbour, and not to a relation, stands in its first row alone."""
        return np.where(self._firsts, values, np.nan)

    def rows(self, groups: list[Group], formats: NumberFormats) -> list[Row]:
        edges, naming = self.edges, self.edges.attention.naming
        gcn, rows = formats["weight"].send(take(edges.gcn.weights, self.inward)), []
        for node, place, weight in zip(self.nodes.tolist(), self.inward.tolist(), gcn, strict=True):
            row = Row(
                node=node,
                name=naming.name(node),
                group=group_of(naming, node, groups),
                note="self" if node == self.focus else edges.note(place) if place >= 0 else "",
                gcn=weight,
            )
            if relation := edges.relation(place):
                row["relation"] = relation
            rows.append(row)
        return rows


def class_groups(naming: Naming, nodes: list[int]) -> list[Group]:
    """The types and classes in view, in their own order."""
    ranks, firsts = np.unique(scales.group_ranks(naming, np.array(nodes)), return_index=True)
    return [scales.group(naming, nodes[k]) for k in firsts] if ranks.max() > NO_CLASS else []


def group_of(naming: Naming, node: int, groups: list[Group]) -> int | None:
    return groups.index(scales.group(naming, node)) if groups else None


def headings(naming: Naming, relations: bool = False) -> dict[str, Heading]:
    noun = naming.noun
    relation = Heading(title="Relation", help=f"The kind of edge that this {noun} hears it along.")
    return ({"relation": relation} if relations else {}) | {
        "node": Heading(title="Neighbour", help=f"The {noun} that is listened to."),
        "group": Heading(title="Class", help="The true label."),
        "gcn": Heading(
            title="GCN", help="GCN's raw weight: 1 over the root of the two degrees' product."
        ),
        "ratio": Heading(title="Ratio", help="The weight in view, divided by an equal share."),
        "reverse": Heading(
            title="Reverse",
            help=f"The weight that the neighbour gives this {noun}, in the head in view.",
        ),
    }


def edge_weight_columns(
    attention: Attention, focus: int, around: np.ndarray, formats: NumberFormats
) -> list[Column]:
    if (weights := attention.data.source.edge_weights) is None:
        return []
    edges = attention.whole_graph.edges
    start, stop = edges.offsets[focus : focus + 2].tolist()
    values = take(
        weights[start:stop].numpy(), find_sorted(edges.senders[start:stop].numpy(), around)
    )
    use = "a feature" if attention.config.uses_edge_features else "not used by this model"
    return [
        Column(
            title="Edge",
            help=f"The edge's weight in your file: {use}.",
            format="edge_weight",
            values=formats["edge_weight"].send(values),
        )
    ]
