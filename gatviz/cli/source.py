"""The SOURCE argument: a data set name, a file or a SMILES string."""

import sys
from argparse import Namespace

from gatviz.catalogue.datasets import DATASETS, base_name, dataset_row
from gatviz.data.benchmarks import load_dataset
from gatviz.data.dataset import Dataset
from gatviz.errors import GatvizError


def open_source(options: Namespace) -> Dataset:
    """What a user should know of a file goes to stderr."""
    if base_name(options.source) in DATASETS:
        return load_dataset(options.source)
    data = read_source(options)
    for line in data.remarks:
        print(line, file=sys.stderr)
    return data


def read_source(options: Namespace) -> Dataset:
    from gatviz.data.read import names_a_file, read

    source = options.source
    graph = {name: getattr(options, name) for name in ("nodes", "directed", "features", "weights")}
    try:
        return read(source, **graph)
    except GatvizError:
        wordlike = base_name(source).replace("_", "").isalpha() and source.islower()
        if wordlike and not names_a_file(source):
            # Most likely a mistyped name, for which the catalogue has the better message.
            dataset_row(source)
        raise
