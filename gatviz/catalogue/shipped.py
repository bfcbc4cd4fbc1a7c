"""The models that come with gatviz."""

from pathlib import Path
from typing import NamedTuple

from gatviz.catalogue.datasets import DATASETS, base_name
from gatviz.core.paths import PRETRAINED

SUFFIX = ".safetensors"
# {model's name: {seed: test score}}, for the seeds that were trained and not kept.
SEED_SCORES = PRETRAINED / "seed_scores.json"
SHIPPED_SCORERS = ("gatv2", "gat", "gcn", "uniform")
SHIPPED_DATASETS = (
    "pubmed", "citeseer", "cora", "karate", "cora_ml", "minesweeper", "texas", "lookup",
    "esol", "freesolv", "lipophilicity", "bbbp", "bace", "ames", "nci_benzene",
)  # fmt: skip


class Shipped(NamedTuple):
    dataset: str
    scorer: str
    recipe: str

    @property
    def name(self) -> str:
        """DATASET-SCORER, and then -RECIPE unless that is the data set's default."""
        is_default = self.recipe == next(iter(DATASETS[base_name(self.dataset)].recipes))
        return "-".join(self[:2] if is_default else self)

    @property
    def path(self) -> Path:
        return PRETRAINED / f"{self.name}{SUFFIX}"


_ROWS = [
    *(
        Shipped(dataset, scorer, recipe)
        for dataset in SHIPPED_DATASETS
        for recipe in DATASETS[dataset].recipes
        for scorer in SHIPPED_SCORERS
    ),
    *(Shipped("citeseer+random", scorer, "full") for scorer in SHIPPED_SCORERS),
    Shipped("esol", "dot", "transformer"),
    Shipped("esol", "gcn", "transformer"),
]
SHIPPED = {row.name: row for row in _ROWS}
