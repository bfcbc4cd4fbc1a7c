"""The SOURCE argument: a data set name, a file or a SMILES string."""

import sys

from gatviz.catalogue.datasets import DATASETS, base_name, dataset_row
from gatviz.data.benchmarks import load_dataset
from gatviz.data.dataset import Dataset
from gatviz.errors import GatvizError


def open_source(source: str) -> Dataset:
    if base_name(source) in DATASETS:
        return load_dataset(source)
    from gatviz.data.read import names_a_file, read

    try:
        data = read(source)
    except GatvizError as error:
        if (
            base_name(source).replace("_", "").isalpha()
            and source.islower()
            and not names_a_file(source)
        ):
            # Most likely a mistyped name, for which the catalogue has the better message.
            dataset_row(source)
        raise error
    for place, cause in data.skipped:
        print(f"Skipped {place}: {cause}.", file=sys.stderr)
    for note in data.notes:
        print(note, file=sys.stderr)
    return data
