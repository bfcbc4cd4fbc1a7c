"""Choosing among the readings of each layer, by evidence alone."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gatviz.attention.given.layer import GivenLayer
from gatviz.attention.given.readings import Reading, Told, readings_of
from gatviz.core.errors import GatvizError

# A reading that sums to 1 this many times less exactly than another is out.
LESS_EXACT = 10


def settled_layers(
    given: Sequence[tuple[np.ndarray | None, Any]], told: Told
) -> tuple[list[GivenLayer], list[str]]:
    """With notes on what was decided. A layer that leaves it open is read like the others."""
    fitting = [
        _most_exact(readings_of(edges, weights, told, f"Layer {index}'s array"))
        for index, (edges, weights) in enumerate(given)
    ]
    known = {_direction(each[0]) for each in fitting if len(set(map(_direction, each))) == 1}
    layers, notes = [], []
    for index, found in enumerate(fitting):
        like_others = [each for each in found if _direction(each) in known] or found
        reading, layer = like_others[0], like_others[0].layer()
        if not all(layer.same_as(other.layer()) for other in like_others[1:]):
            raise _unsettled(index, like_others)
        layers.append(layer)
        notes.append(_note(reading, told))
    return layers, list(filter(None, notes))


def _most_exact(readings: list[Reading]) -> list[Reading]:
    """All of them, if none sums to 1."""
    least = min(each.miss for each in readings)
    return [each for each in readings if each.miss <= max(LESS_EXACT * least, 1e-5)]


def _direction(reading: Reading) -> object:
    return reading.flow or tuple(axis for axis in reading.axes if axis != "head")


def _unsettled(index: int, readings: list[Reading]) -> GatvizError:
    choices: dict[str, dict[Any, None]] = {
        "flow": dict.fromkeys(each.flow for each in readings if each.flow),
        "axes": dict.fromkeys(each.axes for each in readings),
    }
    asked = [
        " or ".join(f"{name}={value!r}" for value in values)
        for name, values in choices.items()
        if len(values) > 1
    ]
    evidence = (
        "sum to 1 in more than one way"
        if readings[0].miss < np.inf
        else "do not sum to 1 at either end of their edges (was dropout on?)"
    )
    advice = ", and ".join(asked) or (
        "the edge_index that the layer itself used, with its self-loops. If you did, move those "
        "and their weights to the end"
    )
    return GatvizError(
        f"Layer {index}'s weights {evidence}, so nothing tells who hears whom. Give {advice}."
    )


def _note(reading: Reading, told: Told) -> str:
    if reading.miss == np.inf:
        return ""
    if reading.flow == "target_to_source" and not told.flow:
        return "Row 0 of edge_index is read as the receivers, since the weights sum to 1 there."
    if reading.flow is None and not told.axes:
        return f"Matrices are read as [{', '.join(reading.axes)}], since that way they sum to 1."
    return ""
