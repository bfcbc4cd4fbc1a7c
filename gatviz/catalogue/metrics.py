"""How scores and quantities are named and written."""

import math

from gatviz.core.config import Card, Task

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


def number_text(value: float, signed: bool = False, figures: int = 3) -> str:
    """To significant figures, but with every whole digit. `dom.js` has the same rule."""
    if not math.isfinite(value):
        return "–"
    if value == 0:
        return "0"
    digits, _, exponent = f"{abs(value):.{figures - 1}e}".partition("e")
    power = int(exponent)
    plain = f"{abs(value):,.{max(figures - 1 - power, 0)}f}"
    size = plain if -4 < power < 10 else f"{digits}e{power}"
    return (("-" if value < 0 else "+" * signed) + size).replace("-", "−")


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
        lack = "too few exact values" if task.objective == "regression" else "only one class"
        scores.append(f"A score is {UNDEFINED} where the test set holds {lack}.")
    return scores
