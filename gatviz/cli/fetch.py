"""`gatviz fetch`"""

import sys
from argparse import Namespace

from gatviz.catalogue.datasets import DATASETS, dataset_row
from gatviz.core.errors import GatvizError
from gatviz.data.benchmarks.loading import fetch_dataset


def run(options: Namespace) -> None:
    rows = {name: dataset_row(name) for name in options.datasets or DATASETS}
    failed = []
    for name, row in rows.items():
        try:
            fetch_dataset(name)
        except GatvizError as error:
            print(error, file=sys.stderr)
            failed.append(row.title)
        else:
            print(f"{row.title} is ready.")
    if failed:
        raise GatvizError(f"Not downloaded: {', '.join(failed)}.")
