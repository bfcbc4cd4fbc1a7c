"""Scales for colour and width. Those for attention never depend on the data in view."""

from fractions import Fraction

import numpy as np

from gatviz.core.objectives import NO_CLASS
from gatviz.data.naming import Naming
from gatviz.data.pyg.typed_graphs import TypedGraphs
from gatviz.scene.types import Group, Legend

STEPS = 65
OCTAVES = 2  # the ratio scale runs from 1/4 to 4 times uniform
DIFFERENCE_LIMIT = 0.2
MIN_WIDTH, FULL_WIDTH = 2.0, 60.0
# Below 1, so that a hub's small weights stay visible beside a leaf's large ones.
WIDTH_POWER = 0.75
# A ring is all the way round, so it needs less width than an arrow to weigh the same.
RING_WIDTH = 0.2
ARROW = "M.16 -.5C.4 -.46 .75 -.12 1 0C.75 .12 .4 .46 .16 .5C-.053 .5 -.053 -.5 .16 -.5Z"


def _ramp(*stops: str) -> list[str]:
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops]).T
    steps, anchors = np.linspace(0, 1, STEPS), np.linspace(0, 1, len(stops))
    mixed = np.stack([np.interp(steps, anchors, channel) for channel in channels], 1)
    return ["#" + bytes(colour).hex() for colour in mixed.round().astype(np.uint8)]


# Blue to orange, and purple to green, stay apart in the common kinds of colour blindness. The
# middle grey shows on light and on dark.
RATIO = _ramp("#1c5fd4", "#4f9ae6", "#a9adb4", "#f59140", "#e0430d")
DIFFERENCE = _ramp("#8636b8", "#b384d4", "#a9adb4", "#55b984", "#0d8a4a")
AMOUNT = _ramp("#a9adb4", "#4fb3bd", "#0b7f93")
_HEADS = [
    "#0a7fc4", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#b8b021", "#7d64d9",
    "#8a5a3c", "#3fc7b4", "#e0566f", "#6b8e23", "#5a6b8c", "#f2a58a", "#a23b8f", "#8f9499",
]  # fmt: skip
COLOURS = [*RATIO, *DIFFERENCE, *AMOUNT, *_HEADS]

# Classes are told apart by shape first. Their tints avoid the attention scale's blue and orange.
_SHAPES = ("dot", "square", "triangle", "diamond", "hexagon", "triangleDown", "star")
_TINTS = ("#7fb59b", "#ab97cc", "#cdbb6b", "#d69bb4", "#7d8f69", "#8b7d8f", "#6fb7b7", "#a8907a")
NO_GROUP = Group(name="No label", shape="dot", colour="#b4b8bf")


def group(naming: Naming, node: int) -> Group:
    """Where nodes have types, the shape is the type's and the tint is the class's."""
    index, name = int(naming.classes[node]), naming.kind(node)
    plain = NO_GROUP if index == NO_CLASS else class_group(index, name)
    if not isinstance(domain := naming.domain, TypedGraphs):
        return plain
    kind = int(domain.types[naming.span[node]])
    return Group(
        name=domain.node_types[kind] + f": {name}" * bool(name),
        shape=_SHAPES[kind % len(_SHAPES)],
        colour=plain["colour"],
    )


def group_ranks(naming: Naming, nodes: np.ndarray) -> np.ndarray:
    """Equal within a group, and in the groups' order. NO_CLASS for a node that has none."""
    classes: np.ndarray = naming.classes[nodes]
    if not isinstance(domain := naming.domain, TypedGraphs):
        return classes
    return (domain.types[nodes + naming.span.start] + 1) * (classes.max(initial=0) + 2) + classes


def class_group(index: int, name: str) -> Group:
    return Group(name=name, shape=_SHAPES[index % len(_SHAPES)], colour=_TINTS[index % len(_TINTS)])


def ratio_colours(ratios: np.ndarray, magnify: float) -> np.ndarray:
    return _step(np.log2(np.maximum(ratios, 1e-30)) * magnify / OCTAVES)


def difference_colours(differences: np.ndarray, magnify: float) -> np.ndarray:
    return signed_colours(differences * magnify / DIFFERENCE_LIMIT)


def signed_colours(amounts: np.ndarray) -> np.ndarray:
    """From -1 to 1."""
    return STEPS + _step(amounts)


def amount_colours(amounts: np.ndarray) -> np.ndarray:
    """From 0 to 1."""
    return 2 * STEPS + _step(2 * amounts - 1)


def head_colour(head: int) -> int:
    return 3 * STEPS + head % len(_HEADS)


def widths(shares: np.ndarray) -> np.ndarray:
    return MIN_WIDTH + (FULL_WIDTH - MIN_WIDTH) * shares**WIDTH_POWER


def ratio_legend(magnify: float) -> Legend:
    ratios = 2.0 ** (np.linspace(-OCTAVES, OCTAVES, 5) / magnify)
    return Legend(
        title=_titled("Ratio to uniform", magnify),
        help="The weight, divided by the equal share that a plain mean would give. Grey is 1×.",
        colours=RATIO[::4],
        ticks=[f"{Fraction(r) if magnify == 1 else f'{r:.3g}'}×" for r in ratios],
        continuous=True,
    )


def difference_legend(magnify: float) -> Legend:
    ticks = np.linspace(-1, 1, 5) * DIFFERENCE_LIMIT / magnify
    return Legend(
        title=_titled("Less or more than GCN", magnify),
        help="The attention weight minus GCN's share. Width shows the size of the difference.",
        colours=DIFFERENCE[::4],
        ticks=_signed_ticks(ticks),
        continuous=True,
    )


def contribution_legend(limit: float) -> Legend:
    return Legend(
        title="Pushes down or up",
        help="In the output's own unit, so the scale ends at a round number above the largest.",
        colours=DIFFERENCE[::4],
        ticks=_signed_ticks(np.linspace(-limit, limit, 5)),
        continuous=True,
    )


def flow_legend(limit: float) -> Legend:
    return Legend(
        title="Attention carried",
        help="An edge's weight in each layer, times how much of its receiver reaches the target.",
        colours=AMOUNT[::4],
        ticks=[f"{tick:.3g}" for tick in np.linspace(0, limit, 3)],
        continuous=True,
    )


def _signed_ticks(ticks: np.ndarray) -> list[str]:
    return [f"{tick:+.3g}".replace("-", "−") if tick else "0" for tick in ticks]


def heads_legend(heads: int) -> Legend:
    return Legend(
        title="Hue is the head, width its weight",
        help="Each edge is split into one strand for each head.",
        colours=[COLOURS[head_colour(head)] for head in range(heads)],
        ticks=[str(head) for head in range(heads)],
        continuous=False,
    )


def _titled(title: str, magnify: float) -> str:
    return title if magnify == 1 else f"{title}, magnified {magnify:g}×"


def _step(signed: np.ndarray) -> np.ndarray:
    """-1 to 1, clipped, as a step of a ramp."""
    clipped = np.minimum(np.maximum(np.where(np.isnan(signed), 0, signed), -1), 1)
    return np.rint((clipped + 1) * ((STEPS - 1) / 2)).astype(int)
