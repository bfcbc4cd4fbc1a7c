"""`gatviz list`"""

from argparse import Namespace
from collections.abc import Iterable, Sequence

from gatviz.catalogue.datasets import DATASETS, RANDOM_EDGES
from gatviz.catalogue.metrics import score_heading, stated_score
from gatviz.catalogue.recipes import RECIPES
from gatviz.catalogue.scorers import SCORERS
from gatviz.catalogue.shipped import SHIPPED
from gatviz.data.benchmarks.raw_files import is_ready
from gatviz.nn.model_file import read_header


def run(_: Namespace) -> None:
    _section(
        f"Data sets (end a node benchmark's name with {RANDOM_EDGES} to add random edges)",
        (
            (name, "ready" if is_ready(row) else "needs a download", row.summary)
            for name, row in DATASETS.items()
        ),
    )
    _section("Scorers", ((name, row.summary) for name, row in SCORERS.items()))
    _section("Recipes", ((name, row.summary) for name, row in RECIPES.items()))
    cards = {name: read_header(row.path)[1] for name, row in SHIPPED.items()}
    _section(
        "Models",
        ((name, stated_score(card), f"test {score_heading(card)}") for name, card in cards.items()),
    )


def _section(title: str, rows: Iterable[Sequence[str]]) -> None:
    table = list(rows)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    print(title)
    for row in table:
        print("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
    print()
