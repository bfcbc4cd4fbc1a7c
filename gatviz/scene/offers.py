"""The changes that a picture offers, and their names."""

from collections.abc import Collection, Iterable
from functools import cache

from gatviz.core.interventions import KINDS, Change
from gatviz.data.naming import Naming
from gatviz.scene.types import Offer


def describe(change: Change, naming: Naming) -> str:
    """As a thing to do."""
    first, last = change.numbers[0], change.numbers[-1]
    if change.kind == "node":
        return f"Remove {naming.noun} {naming.name(first)}"
    if change.kind == "edge":
        edge = naming.domain.edge_noun
        ends = f"{edge} {naming.name(first)} – {naming.name(last)}"
        return f"Remove {f'the self-loop of {naming.name(first)}' if first == last else ends}"
    return {
        "head": f"Switch off head {last} of layer {first}",
        "uniform": f"Make layer {first} uniform",
        "neighbours": f"Weigh neighbours equally in layer {first}, keeping the self weight",
        "gcn": f"Give layer {first} GCN's weights",
    }[change.kind]


def offers(
    changes: Iterable[Change], naming: Naming, kinds: Collection[str] = tuple(KINDS)
) -> list[Offer]:
    return [
        Offer(change=str(change), text=describe(change, naming))
        for change in changes
        if change.kind in kinds
    ]


@cache
def to_the_model(layer: int, head: int | str) -> tuple[Change, ...]:
    off = [Change.switch_off(layer, head)] if isinstance(head, int) else []
    forced = (Change.equal_neighbours, Change.force_uniform, Change.force_gcn)
    return (*off, *(change(layer) for change in forced))


def to_the_graph(focus: int, neighbours: list[int], target: int | None) -> list[Change]:
    """The `target`, whose prediction is shown, cannot be removed."""
    others = [node for node in neighbours if node != focus]
    nodes = [node for node in (focus, *others) if node != target]
    # Not by the public constructors, whose checks of their arguments would slow every click.
    edges = [Change("edge", (node, focus)) for node in others]
    return [*edges, *(Change("node", (node,)) for node in nodes)]
