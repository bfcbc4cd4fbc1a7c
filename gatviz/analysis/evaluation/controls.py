"""Models that were trained with uniform weights: whether one is fair, and the spread over seeds."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from gatviz.analysis.statistics.shares import Shares
from gatviz.attention.record import Attention
from gatviz.attention.same_graph import check_same_graph
from gatviz.catalogue.recipes import RECIPES, SETTINGS
from gatviz.core.config import Card
from gatviz.training.plan import recipe_for
from gatviz.training.provenance import was_trained_on
from gatviz.training.seed_scores import shipped_seed_scores

Controls = Attention | Sequence[Attention] | None
# The fewest that show a spread.
MIN_SEEDS = 3


class SeedScores(NamedTuple):
    """Test scores, one for each seed."""

    ours: tuple[float, ...]
    uniform: tuple[float, ...]


def as_controls(attention: Attention, uniform: Controls) -> list[Attention]:
    """A training that is given twice counts once."""
    controls: list[Attention] = []
    for each in [uniform] if isinstance(uniform, Attention) else uniform or ():
        check_same_graph(attention, each, "uniform")
        if not any(np.array_equal(each.outputs, c.outputs, equal_nan=True) for c in controls):
            controls.append(each)
    return controls


def shipped_seeds(attention: Attention, controls: Sequence[Attention]) -> SeedScores | None:
    """They hold only for a shipped model as it is, on its own data, and for its own control."""
    card = attention.card
    if card is None or attention.changes or not was_trained_on(card, attention.data):
        return None
    scores = SeedScores(shipped_seed_scores(card), shipped_seed_scores(card, "uniform"))
    own = all(shipped_seed_scores(each.card) == scores.uniform for each in controls)
    return scores if own and len(scores.uniform) >= MIN_SEEDS else None


def unfairness(attention: Attention, controls: Sequence[Attention]) -> str:
    """A sentence, if a control is not the same model trained in the same way, but uniform."""
    if not all(map(_is_uniform, controls)):
        return "The control is not a fair one: its weights are not uniform."
    ours, names = _conditions(attention), list[str]()
    for theirs in map(_conditions, controls):
        differing = [name for name in ours if name in theirs and ours[name] != theirs[name]]
        names += differing[:1] if {"origin", "recipe"} & {*differing[:2]} else differing
    if not names:
        return ""
    return f"The control is not a fair one: it also differs in {', '.join(dict.fromkeys(names))}."


def _is_uniform(record: Attention) -> bool:
    moved = (Shares(layer).from_uniform.max(initial=0) for layer in record.layers)
    return all(each < 1e-3 for each in moved)


def _conditions(record: Attention) -> dict[str, Any]:
    """What is known of how a model came about, apart from its scorer and seed."""
    card, config = record.card, record.config
    found: dict[str, Any] = {"origin": card is None}
    if card:
        found |= {"recipe": card.recipe, "training data": card.fingerprint or card.dataset}
        found |= {"split": card.split, "sampling": bool(card.training.get("sampled"))}
        found |= _settings(card)
    else:
        widths = [layer.values.shape[1] * layer.values.shape[2] for layer in record.layers]
        found |= {"width": widths, "skip connections": config.residual}
    removals = {change for change in record.changes if change.removes}
    return found | {"layers": len(config.heads), "what-if changes": removals}


def _settings(card: Card) -> dict[str, Any]:
    """With defaults filled in, since a setting may be given its default value."""
    if card.recipe not in RECIPES:
        return {"settings": card.changes}
    recipe = recipe_for(card.dataset, card.recipe, "uniform", card.changes)
    values = asdict(recipe) | asdict(recipe.architecture) | card.training
    values["epochs"] = (recipe.epochs, recipe.patience)
    return {setting.title.lower(): values[name] for name, setting in SETTINGS.items()}
