"""Scores. They return tensors, so the caller decides when to wait for a GPU."""

import torch
from torch import Tensor


def score(metric: str, outputs: Tensor, labels: Tensor) -> Tensor:
    """Labels that are NaN are left out."""
    return _METRICS[metric](outputs, labels)


def reported_score(metric: str, outputs: Tensor, labels: Tensor) -> float:
    """A score to report: NaN if the labels are all of one class, which any constant gets right."""
    known = labels[labels == labels]
    if metric in ("accuracy", "micro-f1") and (known == known[:1]).all():
        return torch.nan
    return float(score(metric, outputs, labels))


def _accuracy(logits: Tensor, labels: Tensor) -> Tensor:
    return (logits.argmax(1) == labels).double().mean()


def _auc(logits: Tensor, labels: Tensor) -> Tensor:
    """The chance that a positive outranks a negative, with ties counting half.

    Of several labels, it is the mean over those that have both.
    """
    several = labels.dim() > 1
    margins = logits.t().contiguous() if several else logits[:, 1] - logits[:, 0]
    positive, negative = labels.t() == 1, labels.t() == 0
    # Masks would make a GPU wait for their size, so the rest are sorted out of the way instead.
    negatives = margins.where(negative, torch.inf).contiguous().sort().values
    below = torch.searchsorted(negatives, margins)
    up_to = torch.searchsorted(negatives, margins, right=True)
    pairs = positive.sum(-1) * negative.sum(-1)
    return (((below + up_to) * positive).sum(-1).double() / (2 * pairs)).nanmean()


def _micro_f1(logits: Tensor, labels: Tensor) -> Tensor:
    predicted, true = (logits > 0) & ~labels.isnan(), labels > 0
    return 2 * (predicted & true).sum().double() / (predicted.sum() + true.sum()).clamp(min=1)


def _rmse(outputs: Tensor, labels: Tensor) -> Tensor:
    return (outputs.double() - labels).square().nanmean().sqrt()


def _relative_rmse(outputs: Tensor, labels: Tensor) -> Tensor:
    """The mean of each target's RMSE over its labels' standard deviation: 1 for their mean."""
    errors, spread = (
        (outputs.double() - labels).square().nanmean(0).sqrt(),
        spread_of(labels.double()),
    )
    return (errors / spread.where(spread > 0, torch.nan)).nanmean()


def spread_of(values: Tensor) -> Tensor:
    return (values - values.nanmean(0)).square().nanmean(0).sqrt()


_METRICS = {
    "accuracy": _accuracy,
    "auc": _auc,
    "micro-f1": _micro_f1,
    "rmse": _rmse,
    "relative-rmse": _relative_rmse,
}
