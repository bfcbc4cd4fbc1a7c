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


def class_groups(naming: Naming, nodes: list[int]) -> list[Group]:
    """The classes in view, in their own order."""
    classes, firsts = np.unique(naming.classes[nodes], return_index=True)
    return (
        [scales.group(naming, nodes[first]) for first in firsts] if classes.max() > NO_CLASS else []
    )


def rows(
    edges: AlignedEdges, focus: int, around: np.ndarray, groups: list[Group], formats: NumberFormats
) -> list[Row]:
    naming, places = edges.attention.naming, edges.find(around, focus)
    gcn = formats["weight"].send(take(edges.gcn.weights, places))
    return [
        Row(
            node=node,
            name=naming.name(node),
            group=groups.index(scales.group(naming, node)) if groups else None,
            note="self" if node == focus else edges.note(place) if place >= 0 else "",
            gcn=weight,
        )
        for node, place, weight in zip(around.tolist(), places.tolist(), gcn, strict=True)
    ]


def headings(noun: str) -> dict[str, Heading]:
    return {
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
