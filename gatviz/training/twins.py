"""Finding the controls that a model can fairly be compared with."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import NamedTuple, Protocol, TypeVar

from gatviz.catalogue.recipes import RECIPES, STORED_SETTINGS, Recipe
from gatviz.catalogue.shipped import SHIPPED
from gatviz.core.config import Card, ModelConfig
from gatviz.nn.model import Model
from gatviz.nn.model_file import read_header
from gatviz.training.plan import Plan


class Trained(Protocol):
    @property
    def config(self) -> ModelConfig: ...

    @property
    def card(self) -> Card: ...


Candidate = TypeVar("Candidate", bound=Trained)


class ShippedHeader(NamedTuple):
    name: str
    config: ModelConfig
    card: Card


def find_twin(
    config: ModelConfig, card: Card, among: Iterable[Candidate], scorer: str = "gcn"
) -> Candidate | None:
    """The first control with this scorer, and with the same seed if there is one.

    It differs in nothing else, except that a GCN differs as its recipe says.
    """
    if config.scorer == scorer:
        return None
    wanted = _conditions(config, card, for_gcn=scorer == "gcn")
    controls = (each for each in among if each.config.scorer == scorer)
    fair = (each for each in controls if _conditions(each.config, each.card) == wanted)
    return min(fair, key=lambda each: each.card.seed != card.seed, default=None)


def shipped_twin(model: Model) -> str | None:
    """The name of the shipped GCN that is this model's twin."""
    card = model.provenance
    twin = find_twin(model.config, card, shipped_headers(card.dataset))
    return twin.name if twin else None


@cache
def shipped_headers(dataset: str) -> tuple[ShippedHeader, ...]:
    rows = (row for row in SHIPPED.values() if row.dataset == dataset)
    return tuple(ShippedHeader(row.name, *read_header(row.path)) for row in rows)


def differ_only_in_seed(one: Trained, other: Trained) -> bool:
    same_scorer = one.config.scorer == other.config.scorer
    return same_scorer and _conditions(one.config, one.card) == _conditions(
        other.config, other.card
    )


def repeats(plan: Plan, model: Trained) -> bool:
    """Whether the plan, run on the model's data, would differ from it in the seed alone."""
    config, card = model.config, model.card
    same = (plan.config, plan.recipe_name, plan.split) == (config, card.recipe, card.split)
    stored = _settings(_as_trained(config, card), bool(card.training.get("sampled")))
    return same and _settings(plan.recipe, plan.sampled) == stored


def _conditions(config: ModelConfig, card: Card, for_gcn: bool = False) -> tuple[object, ...]:
    """All that a training depends on but its scorer and seed: the model's own, or its twin's."""
    recipe = _as_trained(config, card)
    if for_gcn:
        recipe = recipe.for_gcn(card.changes)
    data = (card.dataset, card.fingerprint, card.split, config.schema, config.task)
    settings = _settings(recipe, bool(card.training.get("sampled")))
    return *data, card.recipe, recipe.architecture, *settings


def _settings(recipe: Recipe, sampled: bool) -> tuple[object, ...]:
    # A run that may stop early has its recipe's limit, and its length is a result.
    epochs = None if recipe.patience else recipe.epochs
    return *map(recipe.setting, STORED_SETTINGS), epochs, sampled


def _as_trained(config: ModelConfig, card: Card) -> Recipe:
    """From the file itself, since a recipe may have changed after the model was stored."""
    named = RECIPES.get(card.recipe) or RECIPES["full"]
    stored = {name: card.training[name] for name in STORED_SETTINGS if name in card.training}
    return replace(named, architecture=config.architecture, epochs=card.metrics["epochs"], **stored)
