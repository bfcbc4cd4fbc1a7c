"""Settling what to train, from the data's defaults and the user's choices."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from gatviz.catalogue.datasets import DATASETS, base_name
from gatviz.catalogue.recipes import RECIPES, Recipe, check_settings
from gatviz.catalogue.scorers import SCORERS
from gatviz.core.config import ModelConfig
from gatviz.core.errors import GatvizError, check_index, look_up
from gatviz.data.dataset import Dataset
from gatviz.data.split_column import FILE_SPLIT
from gatviz.data.splits import split_names
from gatviz.nn.all_pairs import fits_all_pairs

FULL_BATCH_BYTES = 2e9
# Past this multiple of its range, a quantity's size leaves float32 too few digits for the rest.
MAX_OFFSET = 1000


@dataclass(frozen=True)
class Plan:
    config: ModelConfig
    recipe: Recipe  # with every change applied
    recipe_name: str
    split: str
    seed: int
    changes: Mapping[str, Any]
    sampled: bool  # whether nodes hear a sample of their senders in training


def make_plan(
    data: Dataset,
    scorer: str | None = None,
    recipe: str | None = None,
    seed: int = 0,
    split: str | None = None,
    changes: Mapping[str, Any] | None = None,
    sampled: bool | None = None,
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
    splits = offered_splits(data, chosen)
    split = split or splits[0]
    chosen = chosen.changed({"withheld": data.domain.withheld_features(data.task.level)})
    architecture = replace(chosen.architecture, offset=_far_from_zero(data))
    config = ModelConfig(scorer, architecture, data.schema, data.task)
    seed = check_index(seed, 2**32, "seed")
    can_sample = not (data.task.level.pooled or chosen.architecture.all_pairs)
    if sampled and not can_sample:
        raise GatvizError(
            "Neighbour sampling is for node tasks that attend along edges. Leave it off."
        )
    if sampled is None:
        sampled = can_sample and _step_bytes(data, chosen) > FULL_BATCH_BYTES
    return Plan(
        config, chosen, name, _key(dict.fromkeys(splits), split, "split"), seed, changes, sampled
    )


def _far_from_zero(data: Dataset) -> bool:
    if data.labels is None or data.task is None or not data.task.objective.has_units:
        return False
    known = (column[column.isfinite()] for column in data.labels.t())
    return any(0 < MAX_OFFSET * (v.max() - v.min()) < v.abs().max() for v in known if len(v))


def _step_bytes(data: Dataset, recipe: Recipe) -> float:
    """About what one full batch holds. It ignores the scorer, so that twins train alike."""
    architecture, share = recipe.architecture, min((recipe.batch_size or len(data)) / len(data), 1)
    numbers = (
        24 * len(data.graph.edges)
        + 4 * (2 + architecture.feed_forward) * data.graph.num_nodes * architecture.width
    )
    return 4 * architecture.layers * numbers * share


def default_recipe(data: Dataset) -> str:
    if own := own_recipes(data.name):
        return next(iter(own))
    suited = data.domain.default_recipe or (data.task.level.default_recipe if data.task else None)
    return suited or ("inductive" if len(data) > 1 else "full")


def offered_recipes(data: Dataset) -> list[str]:
    """What menus offer: the data's own recipes, then the general ones that fit."""
    general = data.domain.general_recipes
    small = ["transformer"] * fits_all_pairs(data.graph)
    return list(dict.fromkeys([default_recipe(data), *own_recipes(data.name), *general, *small]))


def offered_splits(data: Dataset, recipe: Recipe) -> list[str]:
    """The default first: the file's own, or else the recipe's."""
    return sorted(split_names(data), key=lambda name: (name != FILE_SPLIT, name != recipe.split))


def own_recipes(dataset: str) -> Mapping[str, Mapping[str, Any]]:
    row = DATASETS.get(base_name(dataset))
    return row.recipes if row else {}


def recipe_for(dataset: str, name: str, scorer: str, changes: Mapping[str, Any]) -> Recipe:
    """A recipe as it applies to one data set and scorer, with the user's changes."""
    recipe = RECIPES[name].changed(own_recipes(dataset).get(name, {}))
    implied: dict[str, Any] = {"patience": None} if "epochs" in changes else {}
    for name in ("weight_dropout", "value_dropout") if "dropout" in changes else ():
        implied |= {name: changes["dropout"]} if recipe.setting(name) else {}
    recipe = recipe.changed({**changes, **implied})
    return recipe.for_gcn(changes) if scorer == "gcn" else recipe


def _key(table: Mapping[str, Any], name: str, kind: str) -> str:
    return look_up({key: key for key in table}, name, kind)
