"""The molecule table in docs/accuracy.md.

python -m benchmarks.molecules [--scorer NAME] [--device cuda] [DATASET ...]
"""

import argparse
import statistics
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch

import gatviz
from gatviz.core.devices import choose_device
from gatviz.data.dataset import Dataset, Split
from gatviz.data.splits import groups_of
from gatviz.training.plan import make_plan
from gatviz.training.run import Run

FOLDS = SEEDS = 5
# GATv2, GAT and D-MPNN.
PUBLISHED = {
    "esol": ("0.665", "0.692", "0.620"),
    "freesolv": ("1.054", "1.033", "0.921"),
    "lipophilicity": ("0.606", "0.722", "0.546"),
    "bbbp": ("", "0.69", ""),
    "bace": ("", "0.82", ""),
}


def cross_validated(data: Dataset, scorer: str, device: str) -> Iterator[float]:
    """Each fold is scored by the last epoch on the other four, so it chooses nothing."""
    examples = data.labelled()
    groups = groups_of(data, examples, "random")
    folds = torch.from_numpy(np.random.default_rng(0).permutation(groups.max() + 1)[groups] % FOLDS)
    for fold in range(FOLDS):
        train, test = examples[folds != fold], examples[folds == fold]
        folded = replace(data, splits={"fold": Split(train, train[:8], test)})
        plan = make_plan(folded, scorer, seed=fold, split="fold")
        run = Run(
            folded, replace(plan, recipe=replace(plan.recipe, keep="last")), choose_device(device)
        )
        list(run)
        yield run.finish().metrics["test"]


def table_line(name: str, scorer: str, device: str) -> str:
    data = gatviz.load_dataset(name)
    if data.task and data.task.metric == "rmse":
        how, scores = f"RMSE, random {FOLDS}-fold", list(cross_validated(data, scorer, device))
    else:
        models = (gatviz.train(data, scorer, seed=seed, device=device) for seed in range(SEEDS))
        how, scores = f"AUC, scaffold, {SEEDS} seeds", [model.metrics["test"] for model in models]
    measured = f"{statistics.mean(scores):.3f} ± {statistics.stdev(scores):.3f}"
    return f"| {' | '.join([name, how, measured, *PUBLISHED[name]])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*")
    parser.add_argument("--scorer", default="gatv2")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    torch.set_num_threads(1)
    published = "Published GATv2 | Published GAT | D-MPNN"
    print(f"| Data set | Test score | Our {options.scorer} | {published} |\n{'|---' * 6}|")
    for name in options.datasets or PUBLISHED:
        print(table_line(name, options.scorer, options.device), flush=True)


if __name__ == "__main__":
    main()
