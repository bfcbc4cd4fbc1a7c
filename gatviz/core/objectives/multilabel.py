"""Each example has any number of labels. Outputs are logits, and a label is 0 or 1."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gatviz.core.objectives.objective import Objective, Wording
from gatviz.core.wording import MAX_NAMED, counted

if TYPE_CHECKING:
    from torch import Tensor

    from gatviz.core.tasks import Task


class MultiLabel(Objective):
    name = "multilabel"

    def pointwise_loss(
        self, outputs: Tensor, labels: Tensor, robust: bool, reduction: str
    ) -> Tensor:
        from torch.nn.functional import binary_cross_entropy_with_logits

        return binary_cross_entropy_with_logits(outputs, labels, reduction=reduction)

    def prediction(self, outputs: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):  # A row is NaN where a model predicts nothing.
            return np.exp(-np.logaddexp(0, -outputs.astype(np.float64)))

    def word_truth(self, task: Task, label: np.ndarray) -> str:
        return _named(task, label == 1) + _unknown(label)

    def word_prediction(self, task: Task, row: np.ndarray, label: np.ndarray | None) -> Wording:
        predicted, detail = row > 0.5, ""
        if label is not None:
            detail = f"{int(np.nansum(label[predicted]))} of them true{_unknown(label[predicted])}"
        return Wording(_named(task, predicted), detail)


def _named(task: Task, holds: np.ndarray) -> str:
    """A user's own columns go by their names, while they are few."""
    names = [task.outputs[output] for output in np.flatnonzero(holds)]
    few = task.targets and 0 < len(names) <= MAX_NAMED
    return "; ".join(names) if few else counted(len(names), "label")


def _unknown(label: np.ndarray) -> str:
    count = int(np.isnan(label).sum())
    return f", {count} unknown" if count else ""
