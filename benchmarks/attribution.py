"""The attribution table in docs/accuracy.md: finding the atoms that decide a label.

python -m benchmarks.attribution [--device cuda] [TASK ...]

It needs the GraphAttribution folder of Sanchez-Lengeling et al. 2020 under GATVIZ_DATA. The recipe
and the method are chosen on validation molecules, a tenth of the published training set.
"""

import argparse
import json
import sys
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch

import gatviz
from gatviz.analysis.attribution.methods import BY_GRADIENT, Prediction, attributions
from gatviz.analysis.evaluation.faithfulness import METHODS, auroc
from gatviz.attention.adapters.gatviz_adapter import GatvizAdapter
from gatviz.core.levels import GRAPH
from gatviz.core.objectives import CLASSES
from gatviz.core.paths import raw_data_dir
from gatviz.core.tasks import Task
from gatviz.data.dataset import Dataset, Split
from gatviz.data.molecules.build import benchmark_molecules
from gatviz.nn.model import Model

PUBLISHED = {"benzene": 0.99, "logic7": 0.74, "logic8": 0.84, "logic10": 0.65}
CANDIDATES = {"molecule": "gatv2", "transformer": "dot"}
EPOCHS, VALIDATED, AT_ONCE = 12, 60, 60
# For each molecule, its acceptable explanations. The last is the union of them all.
Truths = list[list[list[int]]]


def load(folder: Path) -> tuple[Dataset, Truths]:
    name = folder.name
    lines = (folder / f"{name}_atom_truth.jsonl").read_text("utf-8").splitlines()
    rows, smiles = list(map(json.loads, lines)), pd.read_csv(folder / f"{name}_smiles.csv").smiles
    # The CSV has a label too, which is not the target.
    labels = torch.tensor([row["y"] for row in rows])
    data = benchmark_molecules(name, Task(GRAPH, CLASSES, "auc", ("No", "Yes")), smiles, labels)
    assert [len(data.node_range(k)) for k in range(len(data))] == [row["num_atoms"] for row in rows]
    with np.load(folder / f"{name}_traintest_indices.npz") as given:
        train, test = (
            np.random.default_rng(0).permutation(given["train_index"]),
            given["test_index"],
        )
    parts = (train[len(train) // 10 :], train[: len(train) // 10], test)
    split = Split(*(torch.from_numpy(np.sort(part)).long() for part in parts))
    return replace(data, splits={"published": split}), [row["atom_sets"] for row in rows]


def mean_aurocs(
    model: Model, data: Dataset, truths: Truths, graphs: list[int], methods: Collection[str]
) -> pd.DataFrame:
    """For each method, the mean per-molecule AUROC against the union and the best-matching set."""
    rows = []
    for start in range(0, len(graphs), AT_ONCE):
        chunk = graphs[start : start + AT_ONCE]
        predictions = [Prediction(GatvizAdapter(model, data), graph, output=1) for graph in chunk]
        answers = attributions(
            predictions, gradients=[name for name in methods if name in BY_GRADIENT]
        )
        for graph, answer in zip(chunk, answers, strict=True):
            for name in methods:
                atoms = np.arange(len(answer[name]))
                scores = pd.Series([auroc(answer[name], np.isin(atoms, s)) for s in truths[graph]])
                rows.append((name, scores.iloc[-1], scores.max()))
    return pd.DataFrame(rows, columns=["method", "union", "best"]).groupby("method").mean()


def table_line(folder: Path, device: str) -> str:
    (data, truths), models, validated = load(folder), {}, {}
    val, test = ([k for k in part.tolist() if truths[k]] for part in data.splits["published"][1:])
    for recipe, scorer in CANDIDATES.items():
        models[recipe] = gatviz.train(data, scorer, recipe, epochs=EPOCHS, device=device)
        validated[recipe] = mean_aurocs(models[recipe], data, truths, val[:VALIDATED], METHODS)
    table = pd.concat(validated)
    print(f"{folder.name}, on validation molecules:\n{table.round(3)}", file=sys.stderr)
    recipe, method = table.union.idxmax()
    found = mean_aurocs(models[recipe], data, truths, test, {method, "raw attention"})
    scores = (
        f"{found.union[name]:.3f} / {found.best[name]:.3f}" for name in (method, "raw attention")
    )
    chosen, auc = f"{recipe}, {method}", f"{models[recipe].metrics['test']:.3f}"
    cells = [folder.name, len(test), auc, chosen, *scores, PUBLISHED[folder.name]]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*")
    parser.add_argument("--device", default="cpu")
    options, root = parser.parse_args(), raw_data_dir()
    if root is None or not (root / "GraphAttribution").is_dir():
        sys.exit("Set GATVIZ_DATA to a folder that holds GraphAttribution.")
    torch.set_num_threads(1)
    print(
        "| Task | Test positives | Model's AUC | Chosen | Its AUROC | Raw attention | Published |"
    )
    print(f"{'|---' * 7}|")
    for name in options.tasks or PUBLISHED:
        print(table_line(root / "GraphAttribution" / name, options.device), flush=True)


if __name__ == "__main__":
    main()
