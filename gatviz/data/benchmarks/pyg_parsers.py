"""Benchmarks that PyG parses. Each is parsed once, and then read from a cache of plain arrays."""

import contextlib
import csv
import hashlib
import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import torch

from gatviz.catalogue.datasets import STAND_IN, DatasetRow, Source
from gatviz.core.errors import GatvizError
from gatviz.core.objectives import NO_CLASS
from gatviz.core.paths import atomic_write, cache_dir
from gatviz.data.benchmarks import raw_files
from gatviz.data.benchmarks.arrays import (
    Arrays,
    pack_features,
    read_arrays,
    to_dataset,
    write_arrays,
)
from gatviz.data.dataset import Dataset, Split

# Raise this when the arrays change, so that older caches are passed over.
CACHE_VERSION = 1


def load(name: str, row: DatasetRow) -> Dataset:
    assert row.source
    folder = raw_files.find(row.source)
    assert folder, "fetch comes first"
    arrays = _cached_arrays(row.source, folder)
    # A stand-in with the same layout must never pass for the benchmark.
    whole = len(arrays["labels"]) == row.source.examples
    return to_dataset(name if whole else name + STAND_IN, row, arrays)


def fetch(row: DatasetRow, progress: raw_files.Progress) -> None:
    """Download a data set's files, unless they are here. They are kept only if they parse."""
    source = row.source
    if source is None or raw_files.find(source):
        return
    target = raw_files.download_dir(source)
    try:
        with atomic_write(target) as folder:
            raw_files.download(source, folder, progress)
            _check_whole(source, folder)
            shutil.rmtree(target, ignore_errors=True)
    except raw_files.DownloadError as error:
        raise error.explained(row, source) from error


def parse(source: Source, folder: Path) -> Arrays:
    """Run PyG on a copy of the files, since it writes beside them."""
    with tempfile.TemporaryDirectory() as root:
        copy = Path(root, source.folder)
        copy.mkdir(parents=True, exist_ok=True)
        for file in source.files:
            shutil.copyfile(folder / file, copy / file)
        try:
            return _PARSERS.get(source.pyg_class, _one_graph)(source, root)
        except Exception as error:  # PyG's parsers raise whatever their input provokes.
            raise GatvizError(
                f"The files in {folder} are damaged ({error}). Replace them, or delete them so "
                "that they are downloaded again."
            ) from error


def _check_whole(source: Source, folder: Path) -> None:
    try:
        found = len(_cached_arrays(source, folder)["labels"])
    except GatvizError as error:
        raise raw_files.DownloadError("the files arrived damaged") from error
    if found != source.examples:
        raise raw_files.DownloadError(f"it was cut off at {found:,} of {source.examples:,} records")


def _cached_arrays(source: Source, folder: Path) -> Arrays:
    stats = [(folder / file).stat() for file in source.files]
    stamp = repr([CACHE_VERSION, *((stat.st_size, stat.st_mtime_ns) for stat in stats)])
    key = hashlib.sha256(stamp.encode()).hexdigest()[:16]
    path = cache_dir() / "arrays" / f"{source.pyg_name or source.root}-{key}.npz"
    with contextlib.suppress(OSError, ValueError, EOFError, zipfile.BadZipFile):
        return read_arrays(path)
    arrays = parse(source, folder)
    if len(arrays["labels"]) == source.examples or source.unpacked:
        write_arrays(path, arrays)
    return arrays


def _pyg(source: Source, root: str, *arguments: Any, **options: Any) -> Any:
    from torch_geometric import datasets

    # PyG's constructors offer no way to turn their log off.
    quiet = type("Quiet", (getattr(datasets, source.pyg_class),), {"log": _ALWAYS_FALSE})
    return quiet(root, *arguments, **options)


_ALWAYS_FALSE = property(lambda _: False, lambda _, __: None)


def _one_graph(source: Source, root: str) -> Arrays:
    data = _pyg(source, root, source.pyg_name)[0]
    arrays = _graph_arrays(data, [data.num_nodes])
    if source.pyg_class == "Planetoid":
        # CiteSeer pads its gaps with featureless nodes, whose label means nothing.
        arrays["labels"][(data.x.sum(1) == 0).numpy()] = NO_CLASS
    if source.pyg_class == "CitationFull":
        with np.load(Path(root, source.folder, source.files[0])) as raw:
            arrays |= {"vocabulary": raw["attr_names"]} if "attr_names" in raw else {}
    for part in Split._fields if "train_mask" in data else ():
        first_mask = data[f"{part}_mask"].view(data.num_nodes, -1)[:, 0]
        arrays[part] = first_mask.nonzero().flatten().int().numpy()
    return arrays


def _graphs_by_split(source: Source, root: str) -> Arrays:
    from torch_geometric.data import Batch

    parts = [list(_pyg(source, root, part)) for part in Split._fields]
    graphs = [graph for part in parts for graph in part]
    arrays = _graph_arrays(Batch.from_data_list(graphs), [graph.num_nodes for graph in graphs])
    ends = np.cumsum([sum(graph.num_nodes for graph in part) for part in parts])
    return arrays | dict(zip(Split._fields, np.split(np.arange(ends[-1]), ends[:-1]), strict=True))


def _molecules(source: Source, root: str) -> Arrays:
    from torch_geometric.data import Data

    # Our own features are computed later, from the SMILES.
    rows = list(
        _pyg(source, root, source.pyg_name, from_smiles=lambda text: Data(smiles=text, num_nodes=1))
    )
    labels = torch.cat([row.y for row in rows]).numpy()
    return {"smiles": np.array([row.smiles.strip() for row in rows]), "labels": labels}


def _smiles_table(source: Source, root: str) -> Arrays:
    """A CSV file that PyG has no class for, with the SMILES first and the label last."""
    with Path(root, source.folder, source.files[0]).open(encoding="utf-8", newline="") as file:
        _, *rows = filter(None, csv.reader(file))
    return {
        "smiles": np.array([r[0] for r in rows]),
        "labels": np.array([[float(r[-1])] for r in rows]),
    }


def _graph_arrays(data: Any, sizes: list[int]) -> Arrays:
    return pack_features(data.x.float()) | {
        "edge_index": data.edge_index.numpy().astype(np.min_scalar_type(data.num_nodes)),
        "sizes": np.array(sizes),
        "labels": data.y.numpy() if data.y.is_floating_point() else data.y.numpy().astype(np.int16),
    }


_PARSERS = {"PPI": _graphs_by_split, "MoleculeNet": _molecules, "": _smiles_table}
