"""The accuracy table in docs/accuracy.md: test scores over seeds, beside the published ones.

python -m benchmarks.accuracy [--seeds N] [--device cuda] [DATASET ...]
"""

import argparse
import statistics
from typing import NamedTuple

import torch

import gatviz
from gatviz.catalogue.datasets import base_name, dataset_title
from gatviz.catalogue.metrics import score_heading


class Row(NamedTuple):
    dataset: str
    recipe: str
    seeds: int
    published: tuple[str, str, str] = ("", "", "")


SCORERS = ("gat", "gatv2", "gcn", "uniform")
ROWS = (
    Row("cora", "paper", 20, ("83.0 ± 0.7", "", "81.5")),
    Row("citeseer", "paper", 20, ("72.5 ± 0.7", "", "70.3")),
    Row("pubmed", "paper", 20, ("79.0 ± 0.3", "", "79.0")),
    Row("cora", "full", 5),
    Row("citeseer", "full", 5),
    Row("pubmed", "full", 3),
    Row("citeseer+random", "full", 5),
    Row("cora_ml", "full", 5),
    Row("minesweeper", "residual", 3, ("92.0", "", "89.8")),
    Row("texas", "full", 10),
    Row("wisconsin", "full", 10),
    Row("lookup", "lookup", 5),
)


def table_line(row: Row, seeds: int, device: str) -> str:
    data, cells = gatviz.load_dataset(row.dataset), []
    for scorer, published in zip(SCORERS, (*row.published, ""), strict=True):
        models = [
            gatviz.train(data, scorer, row.recipe, seed, device=device) for seed in range(seeds)
        ]
        scores = [100 * model.metrics["test"] for model in models]
        measured = f"{statistics.mean(scores):.1f} ± {statistics.stdev(scores):.1f}"
        cells.append(f"{measured} ({published})" if published else measured)
    labels = [dataset_title(data.name), row.recipe, score_heading(models[0].provenance), str(seeds)]
    return f"| {' | '.join([*labels, *cells])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*")
    parser.add_argument("--seeds", type=int, help="at least 2; default: each row's own")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    # Sums depend on the number of threads, so one thread makes the table repeatable.
    torch.set_num_threads(1)
    print(
        "| Data set | Recipe | Test score | Seeds | GAT | GATv2 | GCN | Uniform |\n"
        + "|---" * 8
        + "|"
    )
    for row in ROWS:
        if not options.datasets or base_name(row.dataset) in options.datasets:
            print(table_line(row, options.seeds or row.seeds, options.device), flush=True)


if __name__ == "__main__":
    main()
