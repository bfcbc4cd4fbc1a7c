"""Losses and scores. They return tensors, so the caller decides when to wait for a GPU."""

import torch
from torch import Tensor
from torch.nn.functional import (
    binary_cross_entropy_with_logits,
    cross_entropy,
    mse_loss,
    smooth_l1_loss,
)

from gatviz.config import Task


class Objective:
    def __init__(self, task: Task, training_labels: Tensor, robust: bool = False) -> None:
        self.task, self.robust = task, robust
        self.spread = torch.ones((), device=training_labels.device)
        if task.objective == "regression":
            spread = training_labels.std(0, correction=0)
            self.spread = spread.where(spread > 0, 1.0)

    def loss(self, outputs: Tensor, labels: Tensor) -> Tensor:
        """A quantity's errors are in units of its spread. A `robust` loss spares outliers."""
        if self.task.objective == "regression":
            pair = (outputs / self.spread, labels / self.spread)
            return smooth_l1_loss(*pair, beta=0.2) if self.robust else mse_loss(*pair)
        if self.task.objective == "multilabel":
            return binary_cross_entropy_with_logits(outputs, labels)
        return cross_entropy(outputs, labels)


def score(metric: str, outputs: Tensor, labels: Tensor) -> Tensor:
    return _METRICS[metric](outputs, labels)


def _accuracy(logits: Tensor, labels: Tensor) -> Tensor:
    return (logits.argmax(1) == labels).double().mean()


def _auc(logits: Tensor, labels: Tensor) -> Tensor:
    """The chance that a positive outranks a negative, with ties counting half."""
    margins = logits[:, 1] - logits[:, 0]
    # Masks would make a GPU wait for their size, so positives are sorted out of the way instead.
    negatives, positive = margins.where(labels == 0, torch.inf).sort().values, labels == 1
    below = torch.searchsorted(negatives, margins)
    up_to = torch.searchsorted(negatives, margins, right=True)
    return ((below + up_to) * positive).sum().double() / (2 * positive.sum() * (labels == 0).sum())


def _micro_f1(logits: Tensor, labels: Tensor) -> Tensor:
    predicted, true = logits > 0, labels > 0
    return 2 * (predicted & true).sum().double() / (predicted.sum() + true.sum()).clamp(min=1)


def _rmse(outputs: Tensor, labels: Tensor) -> Tensor:
    return mse_loss(outputs, labels).sqrt()


_METRICS = {"accuracy": _accuracy, "auc": _auc, "micro-f1": _micro_f1, "rmse": _rmse}
