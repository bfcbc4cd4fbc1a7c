"""Losses and scores. They return tensors, so the caller decides when to wait for a GPU."""

import torch
from torch import Tensor
from torch.nn.functional import (
    binary_cross_entropy_with_logits,
    cross_entropy,
    mse_loss,
    smooth_l1_loss,
)

from gatviz.core.config import Task


class Objective:
    """Quantities are learned in standard units, so that their own unit does not matter.

    Labels with gaps or bounds are intervals, [examples, outputs, 2], as `Dataset.bounds` is.
    """

    def __init__(self, task: Task, training_labels: Tensor, robust: bool = False) -> None:
        self.task, self.robust = task, robust
        self.centre = training_labels.new_zeros(len(task.outputs), dtype=torch.float64)
        self.spread = torch.ones_like(self.centre)
        if task.objective == "regression":
            values = stated(training_labels).double()
            self.centre, spread = values.nanmean(0), _spread(values)
            # Values that are all alike still have a size.
            self.spread = spread.where(spread > 0, self.centre.abs().where(self.centre != 0, 1.0))

    def standardised(self, labels: Tensor) -> Tensor:
        if self.task.objective != "regression":
            return labels
        return ((labels.movedim(1, -1) - self.centre) / self.spread).movedim(-1, 1).float()

    def loss(self, outputs: Tensor, labels: Tensor) -> Tensor:
        """Of standardised labels. A `robust` loss spares outliers."""
        if self.task.objective == "classes":
            return cross_entropy(outputs, labels)
        if labels.dim() == 2:
            return self._loss(outputs, labels, "mean")
        low, high = labels.unbind(2)
        # An output inside its interval is its own label, and so has no error.
        nearest, known = outputs.detach().clamp(low, high), labels.isfinite().any(2)
        return (self._loss(outputs, nearest, "none") * known).sum() / known.sum().clamp(min=1)

    def _loss(self, outputs: Tensor, labels: Tensor, reduction: str) -> Tensor:
        if self.task.objective == "multilabel":
            return binary_cross_entropy_with_logits(outputs, labels, reduction=reduction)
        if self.robust:
            return smooth_l1_loss(outputs, labels, reduction=reduction, beta=0.2)
        return mse_loss(outputs, labels, reduction=reduction)


def as_intervals(labels: Tensor) -> Tensor:
    """Labels that have gaps, as intervals. Others stay as they are, and take the quicker loss."""
    if not labels.is_floating_point() or (known := labels.isfinite()).all():
        return labels
    return torch.stack([labels.where(known, -torch.inf), labels.where(known, torch.inf)], 2)


def exact(labels: Tensor) -> Tensor:
    """NaN for a gap or a bound."""
    if labels.dim() < 3:
        return labels
    low, high = labels.unbind(2)
    return low.where(low == high, torch.nan)


def stated(labels: Tensor) -> Tensor:
    """Each value or bound, and NaN for a gap."""
    return labels if labels.dim() < 3 else labels.where(labels.isfinite(), torch.nan).nanmean(2)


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
        _spread(labels.double()),
    )
    return (errors / spread.where(spread > 0, torch.nan)).nanmean()


def _spread(values: Tensor) -> Tensor:
    return (values - values.nanmean(0)).square().nanmean(0).sqrt()


_METRICS = {
    "accuracy": _accuracy,
    "auc": _auc,
    "micro-f1": _micro_f1,
    "rmse": _rmse,
    "relative-rmse": _relative_rmse,
}
