"""`gatviz predict`"""

import sys
from argparse import Namespace

from gatviz.analysis.predictions import predict
from gatviz.cli.destination import checked_out
from gatviz.cli.source import open_source
from gatviz.core.paths import atomic_write
from gatviz.core.progress import terminal_progress
from gatviz.render.spreadsheet import TABLE_ENDINGS, table_bytes, to_csv
from gatviz.training.checkpoints import load_model


def run(options: Namespace) -> None:
    out = None if options.out is None else checked_out(options, TABLE_ENDINGS)
    model, data = load_model(options.model, options.device), open_source(options)
    with terminal_progress() as progress:
        table = predict(model, data, progress)
    if out is None:
        sys.stdout.write(to_csv(table))
        return
    with atomic_write(out) as scratch:
        scratch.write_bytes(table_bytes(table, out.suffix.lower()))
    print(f"Wrote {options.out}", file=sys.stderr)
