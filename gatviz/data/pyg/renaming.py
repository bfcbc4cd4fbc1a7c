"""A user's own names for nodes and classes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Number
from typing import Any

import numpy as np

from gatviz.core.errors import GatvizError
from gatviz.data.dataset import Dataset
from gatviz.data.naming import Naming

# A name for each node; or by node number; or, where nodes have types, such names by type.
NodeNames = Sequence[Any] | Mapping[Any, Any]


def with_node_names(data: Dataset, names: NodeNames | None, ids: Sequence[int] = ()) -> Dataset:
    """`ids` are the nodes that a sampled batch holds, which a list may name in their order."""
    if names is None:
        return data
    count, naming = data.graph.num_nodes, Naming(data, None)
    if isinstance(names, Mapping):
        given = dict(_by_node(naming, names))
    elif isinstance(names, str | bytes) or not hasattr(names, "__len__") or _is_scalar(names):
        raise GatvizError("node_names must be a list with a name for each node, or a dict.")
    elif len(names) == len(ids) != count:
        given = dict(zip(ids, _listed(names), strict=True))
    elif len(names) == count or (len(ids) and len(ids) < count < len(names)):
        given = dict(enumerate(_listed(names)))
    else:
        raise GatvizError(f"node_names has {len(names):,} names, for {len(ids) or count:,} nodes.")
    if not all(isinstance(name, str | Number | np.generic | tuple) for name in given.values()):
        raise GatvizError("Each of node_names must be one text or number.")
    own = data.node_names or range(count)
    texts = [str(given.get(node, own[node])) for node in range(count)]
    return replace(data, domain=replace(data.domain, node_names=texts))


def with_class_names(data: Dataset, names: Sequence[str] | None) -> Dataset:
    """There may be more classes than the labels happen to use."""
    task = data.task
    if names is None or task is None or data.labels is None:
        return data
    spare = task.objective.class_of(data.labels) is not None and len(names) > len(task.outputs)
    if len(names) != len(task.outputs) and not spare:
        raise GatvizError(
            f"class_names has {len(names):,} names, and the labels have {len(task.outputs):,}."
        )
    return replace(data, task=replace(task, outputs=tuple(names)))


def _by_node(naming: Naming, names: Mapping[Any, Any]) -> list[tuple[int, Any]]:
    pairs = []
    for key, value in names.items():
        if not isinstance(key, str):
            pairs.append((naming.find(key), value))
            continue
        nodes, numbers = naming.domain.nodes_of_type(key)
        own = value if isinstance(value, Mapping) else dict(enumerate(_listed(value)))
        pairs += [
            (node, own[k])
            for node, k in zip(nodes.tolist(), numbers.tolist(), strict=True)
            if k in own
        ]
    return pairs


def _is_scalar(names: Any) -> bool:
    return getattr(names, "ndim", 1) == 0


def _listed(names: Any) -> list[Any]:
    return list(names.tolist() if hasattr(names, "tolist") else names)
