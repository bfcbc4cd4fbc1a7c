"""`gatviz predict`"""

import sys
from argparse import Namespace

from gatviz.analysis.predictions import predict
from gatviz.cli.source import open_source
from gatviz.data.benchmarks import terminal_progress
from gatviz.paths import atomic_write
from gatviz.training.checkpoints import load_model
from gatviz.views.spreadsheet import to_csv


def run(options: Namespace) -> None:
    model, data = load_model(options.model, options.device), open_source(options)
    with terminal_progress() as progress:
        table = to_csv(predict(model, data, progress))
    if options.out is None:
        sys.stdout.write(table)
        return
    with atomic_write(options.out) as scratch:
        scratch.write_text(table, "utf-8")
    print(f"Wrote {options.out}", file=sys.stderr)
