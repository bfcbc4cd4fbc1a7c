"""Settling what to train, from the data's defaults and the user's choices."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gatviz.catalogue.datasets import DATASETS, base_name, dataset_row
from gatviz.catalogue.recipes import RECIPES, Recipe, check_settings
from gatviz.catalogue.scorers import SCORERS
from gatviz.config import ModelConfig
from gatviz.data.dataset import Dataset
from gatviz.data.splits import split_names
from gatviz.errors import GatvizError, check_index, look_up


@dataclass(frozen=True)
class Plan:
    config: ModelConfig
    recipe: Recipe  # with every change applied
    recipe_name: str
    split: str
    seed: int
    changes: Mapping[str, Any]


def make_plan(
    data: Dataset,
    scorer: str | None = None,
    recipe: str | None = None,
    seed: int = 0,
    split: str | None = None,
    changes: Mapping[str, Any] | None = None,
) -> Plan:
    if data.task is None or not len(data.labelled()):
        raise GatvizError(
            "This data has no labels to train on. Use a benchmark, or a PyG Data whose y has one "
            "row for each node or graph."
        )
    changes = dict(changes or {})
    check_settings(changes)
    name = _key(RECIPES, recipe, "recipe") if recipe else default_recipe(data)
    scorer = _key(SCORERS, scorer or RECIPES[name].scorer, "scorer")
    chosen = recipe_for(data.name, name, scorer, changes)
    splits = split_names(data)
    split = split or (chosen.split if chosen.split in splits else splits[0])
    config = ModelConfig(scorer, chosen.design, data.schema, data.task)
    seed = check_index(seed, 2**32, "seed")
    return Plan(config, chosen, name, _key(dict.fromkeys(splits), split, "split"), seed, changes)


def default_recipe(data: Dataset) -> str:
    if own := own_recipes(data.name):
        return next(iter(own))
    if data.molecules or (data.task and data.task.level == "graph"):
        return "molecule"
    return "inductive" if len(data) > 1 else "full"


def offered_recipes(dataset: str) -> list[str]:
    """What menus offer for a benchmark: its own recipes, then the general ones that fit."""
    row = dataset_row(dataset)
    general = ["full", "paper", "residual"] if row.task.level == "node" else []
    return list(dict.fromkeys([*row.recipes, *general, *["transformer"] * row.fits_transformer]))


def own_recipes(dataset: str) -> Mapping[str, Mapping[str, Any]]:
    row = DATASETS.get(base_name(dataset))
    return row.recipes if row else {}


def recipe_for(dataset: str, name: str, scorer: str, changes: Mapping[str, Any]) -> Recipe:
    """A recipe as it applies to one data set and scorer, with the user's changes."""
    recipe = RECIPES[name].changed(own_recipes(dataset).get(name, {}))
    if scorer == "gcn":
        # Once the user sets the width, the twin follows it, so that it stays a fair baseline.
        follows = {"heads", "channels"} if {"heads", "channels"} & set(changes) else set()
        recipe = recipe.changed({k: v for k, v in recipe.twin.items() if k not in follows})
    implied: dict[str, Any] = {"patience": None} if "epochs" in changes else {}
    if "dropout" in changes and recipe.design.weight_dropout:
        implied |= dict.fromkeys(("weight_dropout", "value_dropout"), changes["dropout"])
    recipe = recipe.changed({**changes, **implied})
    if scorer != "gcn":
        return recipe
    # GCN's heads would all be alike, so it has one head of the same total width.
    width = recipe.design.width
    return recipe.changed({"heads": 1, "channels": width, "output_heads": 1, "all_pairs": False})


def _key(table: Mapping[str, Any], name: str, kind: str) -> str:
    return look_up({key: key for key in table}, name, kind)
