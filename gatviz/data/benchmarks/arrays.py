"""A benchmark as plain NumPy arrays: the pickle-free form of bundled and cached data."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gatviz.catalogue.datasets import DatasetRow
from gatviz.core.edges import Edges, Features, SparseRows, offsets_of
from gatviz.core.graph import Graph, compact
from gatviz.core.paths import atomic_write
from gatviz.data.dataset import Dataset, Split, schema_of
from gatviz.data.domain import Domain

Arrays = dict[str, Any]
BUNDLED = Path(__file__).parent / "bundled"


def load_bundled(name: str, row: DatasetRow) -> Dataset:
    return to_dataset(name, row, read_arrays(BUNDLED / f"{name}.npz"))


def read_arrays(path: Path) -> Arrays:
    with np.load(path, allow_pickle=False) as file:
        return dict(file)


def write_arrays(path: Path, arrays: Arrays) -> None:
    with atomic_write(path) as scratch:
        np.savez_compressed(scratch, **arrays)


def pack_features(dense: Tensor) -> Arrays:
    features = compact(dense)
    if not isinstance(features, SparseRows):
        return {"features": dense.numpy()}
    width = dense.shape[1]
    return {
        "feature_width": np.array(width),
        "feature_counts": features.pattern.degrees.numpy().astype(np.min_scalar_type(width)),
        "feature_columns": features.pattern.senders.numpy().astype(np.min_scalar_type(width)),
        "feature_entries": features.entries.numpy(),
    }


def to_dataset(name: str, row: DatasetRow, arrays: Arrays) -> Dataset:
    labels = torch.from_numpy(arrays["labels"])
    labels = labels.float() if labels.is_floating_point() else labels.long()
    if "smiles" in arrays:
        from gatviz.data.molecules.build import benchmark_molecules

        return benchmark_molecules(name, row.task, arrays["smiles"], labels)
    sizes = _long(arrays["sizes"])
    graph = Graph.build(_unpack_features(arrays), _long(arrays["edge_index"]), sizes=sizes)
    words = arrays["vocabulary"].tolist() if "vocabulary" in arrays else ()
    data = Dataset(
        name, graph, schema_of(name, graph), row.task, labels, domain=Domain(vocabulary=words)
    )
    if "train" not in arrays:
        return data
    given = Split(*(_long(arrays[part]) for part in Split._fields))
    splits = {row.split: given}
    if row.split == "public":
        examples = data.labelled()
        held_out = torch.isin(examples, torch.cat([given.val, given.test]))
        splits["full"] = given._replace(train=examples[~held_out])
    return replace(data, splits=splits)


def _unpack_features(arrays: Arrays) -> Features:
    if "features" in arrays:
        return torch.from_numpy(arrays["features"])
    offsets, columns = offsets_of(_long(arrays["feature_counts"])), _long(arrays["feature_columns"])
    pattern = Edges(offsets, columns, int(arrays["feature_width"]))
    return SparseRows(pattern, torch.from_numpy(arrays["feature_entries"]))


def _long(array: np.ndarray) -> Tensor:
    return torch.from_numpy(array.astype(np.int64))
