"""How scores and quantities are named and written."""

import math

from gatviz.core.config import Card
from gatviz.core.tasks import Task
from gatviz.core.wording import number_text

METRICS = {
    "accuracy": "accuracy",
    "auc": "AUC",
    "micro-f1": "micro-F1",
    "rmse": "RMSE",
    "relative-rmse": "relative RMSE",
}
UNDEFINED = "undefined"
# With more targets than this, their own scores are only in `model.metrics`.
MAX_LISTED = 30


def lower_is_better(metric: str) -> bool:
    return metric in ("rmse", "relative-rmse")


def score_text(metric: str, value: float) -> str:
    if math.isnan(value):
        return UNDEFINED
    if metric == "rmse":
        return number_text(value)
    return f"{value:.1%}" if metric == "accuracy" else f"{value:.3f}"


def score_heading(card: Card) -> str:
    """A score never stands without its split."""
    return f"{METRICS[card.metrics['metric']]} on the {card.split} split"


def stated_score(card: Card) -> str:
    return score_text(card.metrics["metric"], card.metrics["test"])


def score_remarks(card: Card, task: Task) -> list[str]:
    """Sentences to go with the test score: each target's own, and why one is undefined."""
    each = card.metrics.get("per_target", {}) if len(task.outputs) <= MAX_LISTED else {}
    scores = [
        f"{name}: test {METRICS[own['metric']]} {score_text(own['metric'], own['test'])}"
        + (f" {unit}." if (unit := task.unit_of(output)) else ".")
        for output, (name, own) in enumerate(each.items())
    ]
    if card.metrics["metric"] == "relative-rmse":
        scores.append(
            "Relative RMSE is the mean of each RMSE over its target's standard deviation."
        )
    if any(math.isnan(own["test"]) for own in (card.metrics, *each.values())):
        scores.append(
            f"A score is {UNDEFINED} where the test set holds {task.objective.unscorable}."
        )
    return scores
