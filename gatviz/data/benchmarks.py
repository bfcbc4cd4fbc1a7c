"""Loading a data set by name."""

import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager

from gatviz.catalogue.datasets import RANDOM_EDGES, base_name, dataset_row
from gatviz.data import pyg_benchmarks
from gatviz.data.dataset import Dataset
from gatviz.data.generated import with_random_edges
from gatviz.data.raw_files import Progress, is_ready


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
            pyg_benchmarks.fetch(row, progress or terminal)


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    from tqdm import tqdm

    bars: dict[str, tqdm] = {}

    def show(activity: str, share: float) -> None:
        if activity not in bars:
            bars[activity] = tqdm(
                desc=activity, total=1.0, bar_format="{l_bar}{bar}| {elapsed}", leave=False
            )
        bars[activity].update(share - bars[activity].n)

    try:
        yield show
    finally:
        for bar in bars.values():
            bar.close()
