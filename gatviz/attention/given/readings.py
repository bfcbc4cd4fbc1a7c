"""The ways to read one layer's array. The right one has weights that sum to 1 at each receiver."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from typing import Any, Literal, NamedTuple

import numpy as np

from gatviz.attention.given.arrays import as_array, as_entries
from gatviz.attention.given.layer import GivenLayer, miss_of, sums_by
from gatviz.core.errors import GatvizError

Flow = Literal["source_to_target", "target_to_source"]
Axis = Literal["receiver", "sender", "edge", "head"]
_FLOWS: tuple[Flow, ...] = ("source_to_target", "target_to_source")


@dataclass(frozen=True)
class Reading:
    axes: tuple[str, ...]
    flow: Flow | None  # of an edge_index
    miss: float  # how far the worst receiver's sum is from 1
    layer: Callable[[], GivenLayer]


class Told(NamedTuple):
    """What the caller has said."""

    nodes: int | None
    flow: Flow | None
    axes: Sequence[Axis] | None


def readings_of(edges: np.ndarray | None, given: Any, told: Told, name: str) -> list[Reading]:
    entries = as_entries(given, name)
    array = _checked(entries.values if entries else as_array(given, name), name)
    if entries:
        found = [
            Reading(axes, None, *_on_edges(places, array.reshape(len(array), -1), entries.size))
            for axes, places in (
                (("receiver", "sender"), entries.places[::-1]),
                (("sender", "receiver"), entries.places),
            )
        ]
    else:
        array = _without_spare_axes(array, name)
        found = [*_sparse(edges, array, told.nodes), *_dense(array, edges, told.nodes)]
    if not found:
        raise _misfit(name, array.shape, edges, told.nodes)
    stated = [axis for axis in told.axes or () if axis != "head" or array.ndim > 1]
    allowed = [
        each
        for each in found
        if (each.flow is None or told.flow in (None, each.flow))
        and (not stated or each.axes in (tuple(stated), tuple(a for a in stated if a != "head")))
    ]
    if not allowed:
        choices = " or ".join(dict.fromkeys(repr(each.axes) for each in found))
        raise GatvizError(f"axes={tuple(stated)!r} does not fit {name}, which can be {choices}.")
    return allowed


def _checked(array: np.ndarray, name: str) -> np.ndarray:
    if not array.size or not array.ndim:
        raise GatvizError(f"{name} is empty, or is a single number.")
    if not np.isfinite(array).all():
        raise GatvizError(f"{name} holds NaN or infinity. Where there is no edge, put 0.")
    if array.min() < 0:
        raise GatvizError(
            f"{name} has negative numbers, so it may hold scores. Give the weights that the "
            "softmax makes of them."
        )
    return array.astype(np.float32)


def _without_spare_axes(array: np.ndarray, name: str) -> np.ndarray:
    if array.ndim == 4 and len(array) > 1:
        raise GatvizError(
            f"{name} has the shape {list(array.shape)}. If its first axis is a batch, give one "
            "graph's, as weights[k]. If it runs over layers, give list(weights)."
        )
    return np.atleast_1d(array.squeeze())


def _sparse(edges: np.ndarray | None, array: np.ndarray, nodes: int | None) -> Iterator[Reading]:
    if edges is None or array.ndim > 2:
        return
    layouts = [(("edge", "head"), array), (("head", "edge"), array.T)]
    for axes, weights in layouts if array.ndim == 2 else [(("edge",), array[:, None])]:
        for listed, certain in _edge_lists(edges, len(weights), nodes):
            for flow, ends in zip(_FLOWS, (listed, listed[::-1]), strict=True):
                miss, layer = _on_edges(ends, weights, 0)
                if certain or miss < np.inf:
                    yield Reading(axes, flow, miss, layer)


def _edge_lists(
    edges: np.ndarray, count: int, nodes: int | None
) -> Iterator[tuple[np.ndarray, bool]]:
    """As given, or with a self-loop for each node at the end: in place of its own, as in GATConv,
    or as well. With each, whether its length is evidence enough."""
    if edges.shape[1] == count:
        yield edges, True
    between, least = edges[:, edges[0] != edges[1]], int(edges.max(initial=-1)) + 1
    for kept in (between, edges) if between.size < edges.size else (edges,):
        loops = count - kept.shape[1]
        if loops == nodes or (nodes is None and loops >= least):
            appended = np.hstack([kept, np.tile(np.arange(loops), (2, 1))])
            yield appended, edges.shape[1] != count and loops in (nodes, least)


def _on_edges(
    ends: np.ndarray, weights: np.ndarray, size: int
) -> tuple[float, Callable[[], GivenLayer]]:
    layer = partial(GivenLayer, ends[0], ends[1], weights, size=size)
    return miss_of(sums_by(ends[1], weights)), layer


def _dense(array: np.ndarray, edges: np.ndarray | None, nodes: int | None) -> Iterator[Reading]:
    names = ("receiver", "sender", "head")[: array.ndim]
    least = 1 if edges is None else int(edges.max(initial=0)) + 1
    for axes in permutations(names) if array.ndim in (2, 3) else ():
        cube = np.atleast_3d(array.transpose([axes.index(name) for name in names]))
        if len(cube) == cube.shape[1] >= least and nodes in (None, len(cube)):
            miss = miss_of(cube.sum(1, dtype=np.float64))
            yield Reading(axes, None, miss, partial(_of_matrix, cube, edges))


def _of_matrix(cube: np.ndarray, edges: np.ndarray | None) -> GivenLayer:
    """A weight that has rounded to 0 still has its edge."""
    heard = cube.max(2) > 0
    there = heard.max(1)
    pairs, graph = there[:, None] & there, np.eye(len(cube), dtype=bool)
    if edges is not None:
        graph[edges[1], edges[0]] = True
    others = pairs & ~graph
    share = (heard & others).sum() / max(others.sum(), 1)
    all_pairs = bool(share == 1 or (edges is not None and share > 0.5))
    if all_pairs:
        heard |= pairs
    elif edges is not None and not (heard & ~graph).any():
        heard[edges[1], edges[0]] |= there[edges[1]]
    receivers, senders = heard.nonzero()
    weights = cube[receivers, senders]
    return GivenLayer(senders, receivers, weights, size=len(cube), all_pairs=all_pairs)


def _misfit(
    name: str, shape: tuple[int, ...], edges: np.ndarray | None, nodes: int | None
) -> GatvizError:
    graph = f"{nodes:,} nodes" if nodes else "the nodes"
    wanted = (
        "give edge_index too"
        if edges is None
        else f"a row for each of the {edges.shape[1]:,} edges, and for any self-loops added"
    )
    return GatvizError(
        f"{name} has the shape {list(shape)}, which fits neither form. A matrix needs two axes "
        f"over {graph}, and perhaps one over heads. For a list of edges, {wanted}."
    )
