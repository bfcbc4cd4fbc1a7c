"""Train the shipped models: all of them, or those named.

python -m scripts.build_pretrained [NAME ...]
"""

import sys

import torch

import gatviz
from gatviz.catalogue.metrics import score_heading, stated_score
from gatviz.catalogue.shipped import SHIPPED
from gatviz.core.errors import look_up


def main(names: list[str]) -> None:
    # Sums depend on the number of threads, so one thread makes a rebuild repeatable.
    torch.set_num_threads(1)
    for row in [look_up(SHIPPED, name, "shipped model") for name in names or SHIPPED]:
        model = gatviz.train(gatviz.load_dataset(row.dataset), row.scorer, row.recipe, device="cpu")
        model.save(row.path)
        card = model.provenance
        print(f"{row.name}: test {score_heading(card)} {stated_score(card)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
