"""A user's PyG `Data`, or a list of them, as a `Dataset`."""

from dataclasses import replace
from typing import Any, Literal

import torch
from torch import Tensor

from gatviz.config import Task
from gatviz.data.dataset import NO_CLASS, Dataset, Split, schema_of
from gatviz.errors import GatvizError
from gatviz.graph import Graph

# The name of data, and of features, that we know nothing about.
GIVEN = "given"


def as_dataset(data: Any) -> Dataset:
    if isinstance(data, Dataset):
        return data
    joined = _joined(data)
    sizes = joined.ptr.diff().cpu() if "ptr" in joined else None
    features = _rows(joined.x, "x", joined.num_nodes)
    edge_index = _edge_index(joined.edge_index, len(features))
    edge_features = joined.edge_attr
    if edge_features is not None:
        edge_features = _rows(edge_features, "edge_attr", edge_index.shape[1])
    graph = Graph.build(features, edge_index, edge_features, sizes=sizes)
    dataset = Dataset(GIVEN, graph, schema_of(GIVEN, graph))
    if not isinstance(joined.y, Tensor):
        return dataset
    task, labels = _task_and_labels(joined.y.detach().cpu(), graph)
    dataset = replace(dataset, task=task, labels=labels)
    if task and task.level == "node" and "train_mask" in joined:
        return replace(dataset, splits={GIVEN: _split_from_masks(joined, dataset.labelled())})
    return dataset


def one_pyg_graph(data: Any, index: int) -> Any:
    """One graph as a PyG `Batch`. A user's own edges stay exactly as they gave them."""
    from torch_geometric.data import Batch, Data

    if isinstance(data, Dataset):
        graph = data.graph.part(index)
        between = graph.edges.senders != graph.edges.receivers
        bonds = None if graph.edge_features is None else graph.edge_features[between]
        data = Data(graph.features.to_dense(), graph.edge_index[:, between], bonds)
    elif isinstance(data, Batch) or not isinstance(data, Data):
        data = data[index]
    return Batch.from_data_list([data])


def _joined(data: Any) -> Any:
    from torch_geometric.data import Batch, Data
    from torch_geometric.data import Dataset as PygDataset

    if isinstance(data, Data):
        return data
    graphs = list(data) if isinstance(data, list | tuple | PygDataset) else []
    if graphs and all(isinstance(graph, Data) for graph in graphs):
        return Batch.from_data_list(graphs)
    raise GatvizError(
        f"Expected a gatviz Dataset, a PyG Data or a list of them, not {type(data).__name__}. "
        "For a name use gatviz.load_dataset, and for a file or SMILES use gatviz.read."
    )


def _rows(values: Any, name: str, count: int) -> Tensor:
    if not isinstance(values, Tensor) or (not len(values) and name == "x"):
        raise GatvizError(f"The Data has no {name}. Set it to a tensor with one row for each item.")
    if len(values) != count:
        raise GatvizError(
            f"The Data's {name} has {len(values):,} rows, where {count:,} are needed."
        )
    rows = values.detach().cpu().to_dense().float()
    if not rows.isfinite().all():
        raise GatvizError(f"The Data's {name} holds NaN or infinite values. Fill them in first.")
    return rows[:, None] if rows.dim() == 1 else rows.flatten(1)


def _edge_index(edge_index: Any, nodes: int) -> Tensor:
    if not isinstance(edge_index, Tensor) or edge_index.dim() != 2 or len(edge_index) != 2:
        raise GatvizError("The Data needs an edge_index of shape [2, edges], senders in row 0.")
    if edge_index.numel() and not 0 <= edge_index.min() <= edge_index.max() < nodes:
        raise GatvizError(f"The Data's edge_index names nodes outside 0 to {nodes - 1}.")
    return torch.stack(tuple(edge_index.cpu())).long()


def _task_and_labels(y: Tensor, graph: Graph) -> tuple[Task | None, Tensor | None]:
    y = torch.atleast_1d(y)
    if len(y) not in (graph.num_nodes, graph.num_parts):
        return None, None
    level: Literal["node", "graph"] = "node" if len(y) == graph.num_nodes else "graph"
    y = y.reshape(len(y), -1)
    if y.shape[1] == 1 and not y.is_floating_point():
        labels = y.flatten().long().clamp(min=NO_CLASS)
        names = tuple(f"Class {k}" for k in range(max(int(labels.max()) + 1, 2)))
        return Task(level, "classes", "accuracy", names), labels
    if y.shape[1] > 1 and ((y == 0) | (y == 1) | y.isnan()).all():
        names = tuple(f"Label {k}" for k in range(y.shape[1]))
        return Task(level, "multilabel", "micro-f1", names), y.float()
    names = ("y",) if y.shape[1] == 1 else tuple(f"y{k}" for k in range(y.shape[1]))
    return Task(level, "regression", "rmse", names), y.float()


def _split_from_masks(data: Any, labelled: Tensor) -> Split:
    """Use the masks, or the first column of each. Spare labels stand in for a missing one."""
    parts = {}
    for part in Split._fields:
        if f"{part}_mask" in data:
            mask = data[f"{part}_mask"].cpu()
            if len(mask) != data.num_nodes:
                raise GatvizError(f"The Data's {part}_mask needs one entry for each node.")
            parts[part] = labelled[mask.reshape(len(mask), -1)[labelled, 0].bool()]
    missing = [part for part in Split._fields if part not in parts]
    spare = labelled[~torch.isin(labelled, torch.cat(list(parts.values())))]
    if len(spare) < len(missing):
        spare = parts["train"][:: 10 // len(missing)]
        parts["train"] = parts["train"][~torch.isin(parts["train"], spare)]
    return Split(**parts, **{part: spare[k :: len(missing)] for k, part in enumerate(missing)})
