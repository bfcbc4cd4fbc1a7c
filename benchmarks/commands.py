"""Commands and API functions, cold and warm, on a small and a large input.

python -m benchmarks.commands
"""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from rdkit import Chem

import gatviz
from benchmarks.timing import seconds
from gatviz import analysis

REPEATS = 3
COMMANDS = (
    "--help",
    "list",
    "inspect CCO",
    "inspect 10000.smi",
    "predict CCO",
    "predict 10000.smi",
    "draw karate --out view.html",
    "draw pubmed --hops 2 --out view.png",
    "train karate --out model.safetensors",
    "train citeseer --recipe paper --out model.safetensors",
)
ANALYSES = (
    "heads",
    "find",
    "node_map",
    "class_matrix",
    "head_importance",
    "attention_gain",
    "faithfulness",
)


def time_commands(folder: Path) -> None:
    molecules = map(Chem.MolToSmiles, gatviz.load_dataset("nci_benzene").molecules)
    (folder / "10000.smi").write_text("\n".join(islice(cycle(molecules), 10_000)))

    def median(*arguments: str) -> float:
        command = [sys.executable, *arguments]
        run = partial(subprocess.run, command, cwd=folder, check=True, capture_output=True)
        return statistics.median(seconds(run) for _ in range(REPEATS))

    floor = median("-c", "import torch")
    print("| Command | Seconds | Against `import torch` |\n|---|---|---|")
    for command in COMMANDS:
        taken = median("-m", "gatviz", *command.split())
        print(f"| `gatviz {command}` | {taken:.2f} | {taken / floor:.2f} |", flush=True)


def calls_on(name: str) -> dict[str, Callable[[], object]]:
    data, model = gatviz.load_dataset(name), gatviz.load_model(f"{name}-gatv2")
    attention, sample = gatviz.record(model, data), gatviz.survey(model, data)
    return {
        "load_model": partial(gatviz.load_model, f"{name}-gatv2"),
        "record": partial(gatviz.record, model, data),
        "survey": partial(gatviz.survey, model, data),
        "draw": partial(gatviz.draw, attention, 1),
        "Figure.save, PNG": partial(gatviz.draw(attention, 1).to_bytes, ".png"),
        **{f"analysis.{each}": partial(getattr(analysis, each), sample) for each in ANALYSES},
    }


def time_functions() -> None:
    inputs = {name: calls_on(name) for name in ("karate", "pubmed", "nci_benzene")}
    print(f"\n| Milliseconds, first call / second | {' | '.join(inputs)} |\n{'|---' * 4}|")
    for name in inputs["karate"]:
        cells = (
            " / ".join(f"{1000 * seconds(calls[name]):,.0f}" for _ in range(2))
            for calls in inputs.values()
        )
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        time_commands(Path(scratch))
    time_functions()
