"""Loading a data set by name."""

import pkgutil

from gatviz.catalogue.datasets import RANDOM_EDGES, base_name, dataset_row
from gatviz.core.progress import Progress, terminal_progress
from gatviz.data.benchmarks import pyg_parsers
from gatviz.data.benchmarks.generated import with_random_edges
from gatviz.data.benchmarks.raw_files import is_ready
from gatviz.data.dataset import Dataset


def load_dataset(name: str, progress: Progress | None = None) -> Dataset:
    """Load a benchmark, downloading it if need be. `gatviz list` gives the names.

    A name that ends in `+random`, such as `"citeseer+random"`, adds one random edge for each
    real one.
    """
    row = dataset_row(name)
    fetch_dataset(name, progress)
    data: Dataset = pkgutil.resolve_name(row.loader)(base_name(name), row)
    return with_random_edges(data) if name.strip().lower().endswith(RANDOM_EDGES) else data


def fetch_dataset(name: str, progress: Progress | None = None) -> None:
    """Download a benchmark unless it is here. Progress goes to stderr by default."""
    row = dataset_row(name)
    if not is_ready(row):
        with terminal_progress() as terminal:
            pyg_parsers.fetch(row, progress or terminal)
