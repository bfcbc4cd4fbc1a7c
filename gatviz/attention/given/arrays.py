"""Any framework's arrays as NumPy's, and the lists and pairs that they come in."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from gatviz.core.arguments import described
from gatviz.core.errors import GatvizError


class Entries(NamedTuple):
    """A sparse matrix."""

    places: np.ndarray  # [2, entries]
    values: np.ndarray  # [entries, ...]
    size: int


def as_array(given: Any, name: str) -> np.ndarray:
    if isinstance(given, Tensor):
        given = (given.float() if given.dtype == torch.bfloat16 else given).numpy(force=True)
    elif isinstance(given, list | tuple) and given and isinstance(given[0], Tensor):
        given = [as_array(each, name) for each in given]
    try:
        array = np.asarray(given)
        # Other frameworks' own floats, such as bfloat16, have the kind of raw bytes.
        array = array.astype(np.float32) if array.dtype.kind == "V" else array
    except (TypeError, ValueError):
        array = np.asarray(None)
    if array.dtype.kind not in "fiub":
        raise GatvizError(f"{name} must be an array of numbers, not {described(given)}.")
    return array


def as_entries(given: Any, name: str) -> Entries | None:
    """None if it is not sparse."""
    if sparse.issparse(given):
        matrix = given.tocoo()
        places, values = np.stack(matrix.coords), matrix.data
    elif isinstance(given, Tensor) and given.layout != torch.strided:
        matrix = given.detach().cpu().to_sparse_coo().coalesce()
        places, values = matrix.indices().numpy(), as_array(matrix.values(), name)
    else:
        return None
    if len(places) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise GatvizError(f"{name} is sparse, so must be [nodes, nodes], not {list(matrix.shape)}.")
    return Entries(places.astype(np.int64), values, matrix.shape[0])


def as_edge_index(given: Any) -> np.ndarray:
    """From [2, edges], [edges, 2] or an adjacency matrix."""
    if (entries := as_entries(given, "edge_index")) is not None:
        return entries.places
    array = as_array(given, "edge_index")
    if array.ndim == 2 and 2 < len(array) == array.shape[1]:
        return np.stack(array.nonzero())
    if array.ndim != 2 or 2 not in array.shape:
        raise GatvizError(f"edge_index must have the shape [2, edges], not {list(array.shape)}.")
    return node_numbers(array if len(array) == 2 else array.T, "edge_index")


def node_numbers(array: np.ndarray, name: str) -> np.ndarray:
    if array.dtype.kind not in "fiu" or not (
        ((array >= 0) & (array < 2**53)).all() and (array % 1 == 0).all()
    ):
        raise GatvizError(f"{name} must hold whole numbers from 0 up.")
    return array.astype(np.int64)


def by_layer(edge_index: Any, weights: Any) -> list[tuple[np.ndarray | None, Any]]:
    """Each layer's edges, if there are any, and its weights as they were given."""
    if isinstance(weights, Mapping) or isinstance(edge_index, Mapping):
        raise GatvizError(
            "Give a list with the weights of each layer, not a dict. For a graph with types, give "
            "a table with the columns of attention.to_frame()."
        )
    shared = shared_edges(edge_index)
    several = shared is None and edge_index is not None
    indices = [as_edge_index(each) for each in edge_index] if several else []
    layers = list(weights) if _lists_layers(weights, shared, several) else [weights]
    if several and len(indices) != len(layers):
        raise GatvizError(f"There are {len(indices)} of edge_index, for {len(layers)} layer(s).")
    return [
        (as_edge_index(layer[0]), layer[1])
        if _is_pair(layer)
        else (indices[index] if several else shared, layer)
        for index, layer in enumerate(layers)
    ]


def shared_edges(edge_index: Any) -> np.ndarray | None:
    """The graph's own edges, if one edge_index was given for all the layers."""
    several = _is_list(edge_index) and all(_depth(each) == 2 for each in edge_index)
    return None if several or edge_index is None else as_edge_index(edge_index)


def _lists_layers(weights: Any, edges: np.ndarray | None, several: bool) -> bool:
    """Otherwise it is one layer: an array, a pair, or an array written out as lists."""
    if not _is_list(weights) or _is_pair(weights) or not _depth(weights[0]):
        return False
    if several or _depth(weights[0]) > 1 or _is_pair(weights[0]):
        return True
    return edges is not None and len(weights[0]) >= edges.shape[1]


def _is_pair(given: Any) -> bool:
    """As PyG's layers give: (edge_index, alpha), or for a sparse adjacency (matrix, alpha)."""
    if not _is_list(given) or len(given) != 2 or _depth(given[0]) < 2:
        return False
    if (entries := as_entries(given[0], "edge_index")) is not None:
        return as_entries(given[1], "weights") is None and len(given[1]) == len(entries.values)
    first = None if _is_pair(given[0]) else as_array(given[0], "weights")
    return first is not None and first.shape[:-1] == (2,) and first.dtype.kind in "iu"


def _is_list(given: Any) -> bool:
    return isinstance(given, list | tuple) and len(given) > 0


def _depth(given: Any) -> int:
    if _is_list(given):
        return 1 + _depth(given[0])
    return len(given.shape) if hasattr(given, "shape") else np.ndim(given)
