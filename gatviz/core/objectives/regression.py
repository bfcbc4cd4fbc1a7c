"""Each example has one or more quantities. A label is a value, or the interval that holds it."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from gatviz.core.objectives.objective import Objective, Wording
from gatviz.core.wording import first_few, number_text

if TYPE_CHECKING:
    from torch import Tensor

    from gatviz.core.tasks import Task


class Regression(Objective):
    name = "regression"
    has_units, truth_title, unscorable = True, "Measured", "too few exact values"

    def pointwise_loss(
        self, outputs: Tensor, labels: Tensor, robust: bool, reduction: str
    ) -> Tensor:
        from torch.nn.functional import mse_loss, smooth_l1_loss

        if robust:
            return smooth_l1_loss(outputs, labels, reduction=reduction, beta=0.2)
        return mse_loss(outputs, labels, reduction=reduction)

    def per_target_metric(self, task: Task) -> str | None:
        return "rmse" if len(task.outputs) > 1 else None

    def leading_output(self, outputs: np.ndarray) -> int:
        return 0

    def explained_unit(self, task: Task, output: int) -> str:
        return task.unit_of(output)

    def columns(self, task: Task, prediction: np.ndarray) -> dict[str, np.ndarray]:
        """A logarithm also comes in its own unit. Nodes' quantities are summed for each graph."""
        columns, summed = {}, "" if task.level.pooled else ", summed"
        for output, column in enumerate(prediction.T):
            columns[f"predicted {task.heading(output)}{summed}"] = column
            if task.logged and task.logged[output]:
                linear = replace(task, logged=(False,) * len(task.logged))
                columns[f"predicted {linear.heading(output)}"] = 10**column
        return columns

    def word_truth(self, task: Task, label: np.ndarray) -> str:
        intervals = label if label.ndim > 1 else np.stack([label, label], 1)
        return first_few([_interval(task, k, *ends) for k, ends in enumerate(intervals.tolist())])

    def word_prediction(self, task: Task, row: np.ndarray, label: np.ndarray | None) -> Wording:
        named = len(task.outputs) == 1 or task.targets
        detail = f"predicted {first_few(task.outputs)}" if named else "outputs"
        return Wording(self.word_truth(task, row), detail)


def _interval(task: Task, output: int, low: float, high: float) -> str:
    """A value, a bound, a range or a gap."""
    if not np.isfinite([low, high]).any():
        return "no value"
    if np.isinf(low) or np.isinf(high):
        text = f"< {number_text(high)}" if np.isinf(low) else f"> {number_text(low)}"
    else:
        text = number_text(low) if low == high else f"{number_text(low)} to {number_text(high)}"
    return f"{text} {task.unit_of(output)}".strip()
