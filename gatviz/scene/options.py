"""Checking what a picture was asked for, and finding the view that it opens on."""

import math

from gatviz.attention.record import Attention
from gatviz.core.errors import GatvizError, check_index, look_up
from gatviz.scene.all_pairs import all_pairs_layers
from gatviz.scene.head_grid import MEAN, OVERLAY
from gatviz.scene.types import View


def check_record(record: Attention) -> None:
    if not isinstance(record, Attention):
        raise GatvizError(f"Expected the result of gatviz.record, not {type(record).__name__}.")
    if record.graph is None:
        raise GatvizError("A survey covers many places at once. Draw the result of gatviz.record.")
    if not (record.layers or record.pooling):
        raise GatvizError("This record holds no attention to draw.")


def check_options(
    attention: Attention, hops: int, magnify: float, twin: Attention | None, other: Attention | None
) -> None:
    for record in (attention, *filter(None, (twin, other))):
        check_record(record)
        if (record.data.name, record.graph, record.num_nodes) != (
            attention.data.name,
            attention.graph,
            attention.num_nodes,
        ):
            raise GatvizError("Models can be compared only on the same graph. Record both on it.")
    if other and all_pairs_layers(other) and not all_pairs_layers(attention):
        raise GatvizError(
            "A Transformer attends over more pairs than this model has edges, so make it the "
            "main model and compare this one with it."
        )
    check_scale(hops, magnify)


def check_scale(hops: int, magnify: float) -> None:
    if hops not in (1, 2):
        raise GatvizError(f"hops must be 1 or 2, not {hops!r}.")
    if not (isinstance(magnify, int | float) and math.isfinite(magnify) and magnify >= 1):
        raise GatvizError(f"magnify must be a number of at least 1, not {magnify!r}.")


def opening_view(
    views: list[View],
    favours: list[float],
    layer: int | None,
    head: int | str | None,
    beside: str | None,
) -> tuple[int, str | None]:
    """The view and comparison asked for. What is left open goes to the head that most favours a
    neighbour, among those that have the comparison."""
    matches = _matching(views, layer, head)
    offered = {name.lower(): name for index in matches for name in views[index]["right"]}
    comparison = look_up(offered, beside, "comparison") if beside else None
    matches = [index for index in matches if comparison in (None, *views[index]["right"])]
    return max(matches, key=favours.__getitem__), comparison


def _matching(views: list[View], layer: int | None, head: int | str | None) -> list[int]:
    if layer is not None:
        layer = check_index(layer, views[-1]["layer"] + 1, "layer")
    heads = {view["head"] for view in views if layer in (None, view["layer"])}
    most_heads = len(heads - {MEAN, OVERLAY})
    if head in (MEAN, OVERLAY):
        head = head if head in heads else MEAN if MEAN in heads else 0
    elif isinstance(head, str):
        raise GatvizError(f"head must be a number, {MEAN!r} or {OVERLAY!r}, not {head!r}.")
    elif head is not None:
        head = check_index(head, most_heads, "head")
    return [
        index
        for index, view in enumerate(views)
        if layer in (None, view["layer"])
        and (isinstance(view["head"], int) if head is None else view["head"] == head)
    ]
