"""What a PyG `y` asks a model to learn."""

import torch
from torch import Tensor

from gatviz.core.errors import GatvizError
from gatviz.core.levels import Level
from gatviz.core.objectives import CLASSES, MULTILABEL, NO_CLASS, REGRESSION
from gatviz.core.tasks import Task

MAX_CLASSES = 100_000


def task_and_labels(y: Tensor, level: Level) -> tuple[Task, Tensor] | None:
    """`y` has a row for each example. Whole numbers too large to be classes give no task."""
    if y.shape[1] == 1 and _values(y) == [-1, 1]:
        labels = (y > 0).long().masked_fill(y.isnan(), NO_CLASS).flatten()
        return Task(level, CLASSES, "accuracy", ("Class -1", "Class +1")), labels
    if y.shape[1] == 1 and not y.is_floating_point():
        labels = y.flatten().long().clamp(min=NO_CLASS)
        if labels.max() >= MAX_CLASSES:
            return None
        names = tuple(f"Class {k}" for k in range(max(int(labels.max()) + 1, 2)))
        return Task(level, CLASSES, "accuracy", names), labels
    if y.shape[1] > 1 and ((y == 0) | (y == 1) | y.isnan()).all():
        names = tuple(f"Label {k}" for k in range(y.shape[1]))
        return Task(level, MULTILABEL, "auc" if y.isnan().any() else "micro-f1", names), y.float()
    names = ("y",) if y.shape[1] == 1 else tuple(f"y{k}" for k in range(y.shape[1]))
    return Task(level, REGRESSION, "rmse", names), y if y.dtype == torch.float64 else y.float()


def check_classes(y: Tensor, masks: list[Tensor]) -> None:
    """Refuse to train on whole numbers that could be read in two ways, or hold a single class."""
    if y.shape[1] > 1 or y.is_floating_point() or (values := _values(y)) == [-1, 1]:
        return
    known = [value for value in values if value >= 0]
    unknown_in_a_mask = any((y[mask] < 0).any() for mask in masks)
    if len(values) - len(known) > 1 or (values == [-1, 0, 1] and unknown_in_a_mask):
        raise GatvizError(
            "The negative numbers in the Data's y could be classes, or mean unknown. For classes, "
            "number them from 0. For unknown, use -1 alone, outside the masks. For a quantity, "
            "use y.float()."
        )
    if len(known) == 1:
        raise GatvizError(
            f"The Data's y has a single class, {known[0]}, so there is nothing to learn. "
            "Number two or more classes from 0; a negative number means unknown."
        )
    if values[-1] >= MAX_CLASSES:
        raise GatvizError(
            f"The Data's y runs up to {values[-1]:,}. For classes, number them from 0. "
            "For a quantity, use y.float()."
        )


def _values(y: Tensor) -> list[float]:
    return torch.unique(y[~y.isnan()]).tolist()
