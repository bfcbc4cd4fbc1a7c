"""The table in docs/calibration.md: how often the verdict says that choosing neighbours helps.

python -m benchmarks.calibration [--seeds N] [--first-seed N]
"""

import argparse

import pandas as pd
import torch

import gatviz
from benchmarks.calibration_tasks import TASKS
from gatviz import analysis
from gatviz.analysis.evaluation.linear_rival import linear_outputs
from gatviz.analysis.evaluation.scoring import Scoring


def trial(task: str, seed: int) -> dict[str, float]:
    """The seed draws the data and its split, and starts both trainings."""
    torch.manual_seed(seed)
    data = TASKS[task].make()
    ours, control = (
        gatviz.survey(gatviz.train(data, scorer, seed=seed), data)
        for scorer in ("gatv2", "uniform")
    )
    # The third question is not under test, so it gets as few examples as it can.
    answer = analysis.verdict(ours, control, examples=1).answer[1]
    gains, scoring = analysis.attention_gain(ours, control).set_index("against"), Scoring(ours)
    relies, beats = gains.low[["equal neighbours", "trained uniform"]] > 0
    linear = linear_outputs(ours, scoring.examples)
    assert linear is not None
    return {
        **{each.capitalize(): answer == each for each in ("yes", "unclear", "no")},
        "Test 1 alone": relies,
        "Tests 1 and 2": relies and beats,
        "GATv2": scoring.score(ours),
        "Equal neighbours": gains.their_score["equal neighbours"],
        "Trained uniform": gains.their_score["trained uniform"],
        "Linear": scoring.score(linear),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    for number, (name, task) in enumerate(TASKS.items()):
        trials = pd.DataFrame([trial(name, seed) for seed in seeds])
        if not number:
            print("| Task | Choosing can help |", " | ".join(trials.columns), "|")
            print("|---" * (trials.shape[1] + 2) + "|")
        cells = [
            str(column.sum()) if column.dtype == bool else f"{column.mean():.1%}"
            for _, column in trials.items()
        ]
        row = [name.capitalize(), "Yes" if task.needs_choice else "No", *cells]
        print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
