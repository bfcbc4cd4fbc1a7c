"""How scores are named and written."""

from gatviz.config import Card

METRICS = {"accuracy": "accuracy", "auc": "AUC", "micro-f1": "micro-F1", "rmse": "RMSE"}


def score_text(metric: str, value: float) -> str:
    return f"{value:.1%}" if metric == "accuracy" else f"{value:.3f}"


def score_heading(card: Card) -> str:
    """A score never stands without its split."""
    return f"{METRICS[card.metrics['metric']]} on the {card.split} split"


def stated_score(card: Card) -> str:
    return score_text(card.metrics["metric"], card.metrics["test"])
