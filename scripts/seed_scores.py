"""Train the shipped models again with other seeds, and keep only their test scores.

python -m scripts.seed_scores [--seeds N] [NAME ...]

Scores that are already there are kept, so delete a model's entry when its recipe changes.
"""

import argparse
import json

import torch

import gatviz
from gatviz.catalogue.shipped import SEED_SCORES, SHIPPED
from gatviz.core.errors import look_up


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seeds", type=int, default=5, help="counting the shipped model's, 0")
    options = parser.parse_args()
    torch.set_num_threads(1)
    scores = json.loads(SEED_SCORES.read_text("utf-8")) if SEED_SCORES.exists() else {}
    names = options.names or [name for name, row in SHIPPED.items() if row.scorer != "gcn"]
    for row in [look_up(SHIPPED, name, "shipped model") for name in names]:
        data, own = gatviz.load_dataset(row.dataset), scores.setdefault(row.name, {})
        for seed in [seed for seed in range(1, options.seeds) if str(seed) not in own]:
            model = gatviz.train(data, row.scorer, row.recipe, seed, device="cpu")
            own[str(seed)] = model.metrics["test"]
            SEED_SCORES.write_text(json.dumps(scores, indent=1, sort_keys=True) + "\n", "utf-8")
            print(row.name, seed, own[str(seed)], flush=True)


if __name__ == "__main__":
    main()
