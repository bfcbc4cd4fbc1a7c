"""A user's PyG `Data`, or a list of them, as a `Dataset`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gatviz.core.arguments import described
from gatviz.core.edges import offsets_of
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.levels import GRAPH, NODE
from gatviz.core.tasks import Task
from gatviz.data.dataset import Dataset, Split, schema_of
from gatviz.data.pyg.labels import check_classes, task_and_labels
from gatviz.data.pyg.masks import as_array, as_mask, is_mask, split_from_masks

# The name of data, and of features, that we know nothing about.
GIVEN = "given"


def as_dataset(data: Any, training: bool = False) -> Dataset:
    """Labels that cannot be learned are refused only for `training`."""
    if isinstance(data, Dataset):
        return data
    items = _items(data)
    graph = _graph(items)
    dataset = Dataset(GIVEN, graph, schema_of(GIVEN, graph))
    if (found := labels_of(items, graph.num_nodes, graph.num_graphs, training)) is None:
        return dataset
    task, labels, split = found
    return replace(dataset, task=task, labels=labels, splits={GIVEN: split} if split else {})


def labels_of(
    items: list[Any],
    nodes: int,
    graphs: int,
    training: bool = False,
    split_of: Callable[[Mapping[str, Tensor], Tensor], Split] = split_from_masks,
) -> tuple[Task, Tensor, Split | None] | None:
    y = _y(items)
    if y is None or len(y) not in (nodes, graphs):
        return None
    masks = _masks(items, len(y) == nodes)
    if training:
        check_classes(y, list(masks.values()))
    if (found := task_and_labels(y, NODE if len(y) == nodes else GRAPH)) is None:
        return None
    task, labels = found
    labelled = task.objective.known(labels).nonzero().flatten()
    return task, labels, split_of(masks, labelled) if masks else None


def _items(data: Any) -> list[Any]:
    """Each is a `Data`, or a `Batch` of several graphs."""
    from torch_geometric.data import Data
    from torch_geometric.data import Dataset as PygDataset

    items = list(data) if isinstance(data, list | tuple | PygDataset) else [data]
    if items and all(isinstance(item, Data) for item in items):
        return items
    raise GatvizError(
        f"data must be a gatviz Dataset, a PyG Data or a list of them, not {described(data)}. "
        "For a name use gatviz.load_dataset, and for a file or SMILES use gatviz.read."
    )


def _graph(items: list[Any]) -> Graph:
    pieces = []
    for index, item in enumerate(items):
        try:
            pieces.append(_pieces(item))
        except GatvizError as error:
            raise GatvizError(f"Graph {index}: " * (len(items) > 1) + str(error)) from None
    features, edges, edge_features, sizes = zip(*pieces, strict=True)
    starts = offsets_of(torch.tensor(list(map(len, features)), device="cpu")).tolist()
    edge_index = torch.cat([each + start for each, start in zip(edges, starts, strict=False)], 1)
    x = _stacked(features, "x")
    assert x is not None
    return Graph.build(x, edge_index, _stacked(edge_features, "edge_attr"), sizes=torch.cat(sizes))


def _pieces(item: Any) -> tuple[Tensor, Tensor, Tensor | None, Tensor]:
    """Its x, edge_index and edge_attr, and the number of nodes in each of its graphs."""
    x = _rows(item.x, "x", item.num_nodes if getattr(item.x, "ndim", 0) else 0)
    edge_index, edge_attr = checked_edge_index(item.edge_index, len(x)), item.edge_attr
    if edge_attr is not None:
        edge_attr = _rows(edge_attr, "edge_attr", edge_index.shape[1])
    if "ptr" not in item:
        return x, edge_index, edge_attr, edge_index.new_tensor([len(x)])
    ptr = item.ptr.cpu()
    if not torch.equal(*torch.bucketize(edge_index, ptr, right=True)):
        raise GatvizError("The Batch's edge_index names nodes outside the edge's own graph.")
    return x, edge_index, edge_attr, ptr.diff()


def _stacked(rows: Sequence[Tensor | None], name: str) -> Tensor | None:
    """Every graph's rows. One without edges need not say how wide their features are."""
    given = [each for each in rows if each is not None]
    if given and len(given) < len(rows):
        lacking = [each is None for each in rows].index(True)
        raise GatvizError(f"Graph {lacking} has no {name}, though others have. Give all one.")
    given = [each for each in given if len(each)] or given[:1]
    if len(shapes := {each.shape[1:] for each in given}) > 1:
        widths = " and ".join(sorted(str(shape.numel()) for shape in shapes))
        raise GatvizError(f"The graphs' {name} differ in width: {widths}. Make them alike.")
    return torch.cat(given) if len(given) > 1 else next(iter(given), None)


def _rows(values: Any, name: str, count: int) -> Tensor:
    if not isinstance(values, Tensor) or not values.dim() or (not len(values) and name == "x"):
        raise GatvizError(f"The Data has no {name}. Set it to a tensor with one row for each item.")
    if len(values) != count:
        raise GatvizError(
            f"The Data's {name} has {len(values):,} rows, where {count:,} are needed."
        )
    rows = values.detach().cpu().to_dense().float()
    if not rows.isfinite().all():
        raise GatvizError(f"The Data's {name} holds NaN or infinite values. Fill them in first.")
    return rows[:, None] if rows.dim() == 1 else rows.flatten(1)


def checked_edge_index(edge_index: Any, nodes: int) -> Tensor:
    if not isinstance(edge_index, Tensor) or edge_index.dim() != 2 or len(edge_index) != 2:
        raise GatvizError("The Data needs an edge_index of shape [2, edges], senders in row 0.")
    if edge_index.is_floating_point() and (edge_index % 1 != 0).any():
        raise GatvizError("The Data's edge_index must hold whole numbers.")
    if edge_index.numel() and not 0 <= edge_index.min() <= edge_index.max() < nodes:
        raise GatvizError(f"The Data's edge_index names nodes outside 0 to {nodes - 1}.")
    return torch.stack(tuple(edge_index.cpu())).long()


def _y(items: list[Any]) -> Tensor | None:
    def rows(y: Any) -> Tensor | None:
        if not isinstance(y, Tensor | np.ndarray | np.number | int | float):
            return None
        array = as_array(y, "The Data's y")
        values = torch.tensor(array.copy(), device="cpu").unsqueeze(-1).flatten(1)
        return values if values.is_floating_point() else values.long()

    return _stacked([rows(item.y) for item in items], "y")


def _masks(items: list[Any], on_nodes: bool) -> dict[str, Tensor]:
    """For each set that has a mask, whether each example is in it."""
    masks = {}
    for part in Split._fields:
        name = f"{part}_mask"
        mask = _stacked([_mask(item, name, on_nodes) for item in items], name)
        if mask is not None:
            masks[part] = mask
    return masks


def _mask(item: Any, name: str, on_nodes: bool) -> Tensor | None:
    if name not in item:
        return None
    title, graphs = f"The Data's {name}", len(item.ptr) - 1 if "ptr" in item else 1
    array, count = as_array(item[name], title), item.num_nodes if on_nodes else graphs
    if not on_nodes and not is_mask(array, count):
        return None  # it is about nodes, and says nothing of how to split graphs
    if graphs > 1 and not is_mask(array, count):
        # PyG does not renumber them when it makes a Batch.
        raise GatvizError(f"A Batch's {name} needs True or False for each node, and not indices.")
    return as_mask(array, count, title)
