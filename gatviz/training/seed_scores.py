"""The test scores of the shipped models, when they are trained with other seeds."""

import json
from functools import cache

from gatviz.catalogue.shipped import SEED_SCORES
from gatviz.core.config import Card
from gatviz.training.twins import find_twin, shipped_headers


def shipped_seed_scores(card: Card | None, scorer: str | None = None) -> tuple[float, ...]:
    """In the order of their seeds, the model's own first. Empty unless it is a shipped model.

    With another `scorer` than the model's, they are those of that control.
    """
    return tuple(shipped_scores_by_seed(card, scorer).values())


def shipped_scores_by_seed(card: Card | None, scorer: str | None = None) -> dict[int, float]:
    """A card holds its run's scores and time, so another run with the same settings has another."""
    headers = shipped_headers(card.dataset) if card else ()
    model = next((each for each in headers if each.card == card), None)
    if model and scorer and scorer != model.config.scorer:
        model = find_twin(model.config, model.card, headers, scorer)
    if model is None:
        return {}
    others = {int(seed): score for seed, score in _stored().get(model.name, {}).items()}
    return dict(sorted((others | {model.card.seed: model.card.metrics["test"]}).items()))


@cache
def _stored() -> dict[str, dict[str, float]]:
    scores: dict[str, dict[str, float]] = json.loads(SEED_SCORES.read_text("utf-8"))
    return scores
