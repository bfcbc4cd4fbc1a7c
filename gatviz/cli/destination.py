"""The --out option."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from gatviz.core.paths import check_destination


def checked_out(options: Namespace, endings: Sequence[str]) -> Path:
    """Call it before any slow work."""
    inputs = (getattr(options, name, None) for name in ("source", "nodes", "model"))
    return check_destination(options.out, endings, inputs)
