"""What every objective can do. By default, labels are a float for each output, or NaN for a gap.

torch is imported only where a loss needs it, since the catalogue must load without it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gatviz.core.errors import GatvizError
from gatviz.core.named import Named

if TYPE_CHECKING:
    from torch import Tensor

    from gatviz.core.tasks import Task


class Wording(NamedTuple):
    """One prediction, in words."""

    what: str
    detail: str
    right: bool | None = None


class Objective(Named):
    # Whether outputs are quantities, which have a unit and are learned in standard deviations.
    has_units = False
    predicts = True
    truth_title = "True"
    # What a set of labels holds, if it gives no score.
    unscorable = "only one class"
    explainer_mode = "regression"  # as PyG's Explainer calls it

    def known(self, labels: Tensor) -> Tensor:
        """For each example, whether it has a label, or a bound, for any output."""
        return labels.flatten(1).isfinite().any(1)

    def class_of(self, labels: Tensor) -> np.ndarray | None:
        """Each example's one class, if that is what labels are."""
        return None

    def check_learnable(self, task: Task, labels: Tensor) -> None:
        finite = labels.isfinite() if labels.dim() == 2 else labels.isfinite().any(2)
        if lacking := (~finite.any(0)).nonzero().flatten().tolist():
            raise GatvizError(
                f"No training example has a value of {task.outputs[lacking[0]]!r}. Leave it out."
            )

    def loss(self, outputs: Tensor, labels: Tensor, robust: bool) -> Tensor:
        """Labels with gaps or bounds are intervals: [examples, outputs, 2]."""
        if labels.dim() == 2:
            return self.pointwise_loss(outputs, labels, robust, "mean")
        low, high = labels.unbind(2)
        # An output inside its interval is its own label, and so has no error.
        nearest, known = outputs.detach().clamp(low, high), labels.isfinite().any(2)
        losses = self.pointwise_loss(outputs, nearest, robust, "none")
        return (losses * known).sum() / known.sum().clamp(min=1)

    def pointwise_loss(
        self, outputs: Tensor, labels: Tensor, robust: bool, reduction: str
    ) -> Tensor:
        raise NotImplementedError

    def per_target_metric(self, task: Task) -> str | None:
        """What each output is scored by, if each is a target of its own."""
        return task.metric if len(task.outputs) > 1 else None

    def prediction(self, outputs: np.ndarray) -> np.ndarray:
        """A model's outputs as probabilities, or as quantities."""
        return outputs.astype(np.float64)

    def errors(self, prediction: np.ndarray, labels: np.ndarray, scale: np.ndarray) -> np.ndarray:
        """How wrong each row is; NaN if it has no exact label. Each output counts by `scale`."""
        apart = np.ma.masked_invalid(np.abs(prediction - labels)) / scale
        return np.ma.filled(apart.mean(1), np.nan)

    def correct(self, outputs: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
        """Whether each row is right, if a prediction can simply be right or wrong."""
        return None

    def leading_output(self, outputs: np.ndarray) -> int:
        """The output to explain, unless another is asked for."""
        return int(outputs.argmax())

    def direction(self, task: Task, output: int) -> np.ndarray:
        """What to multiply the outputs by, to get the one number that is explained."""
        return np.eye(1, len(task.outputs), output)[0]

    def explained_unit(self, task: Task, output: int) -> str:
        """The unit of that number."""
        return "logit"

    def columns(self, task: Task, prediction: np.ndarray) -> dict[str, np.ndarray]:
        """Predictions as the columns of a table."""
        pairs = zip(task.outputs, prediction.T, strict=True)
        return {f"probability of {name}": column for name, column in pairs}

    def label_column(self, task: Task, labels: np.ndarray) -> np.ndarray:
        return labels[:, 0]

    def word_truth(self, task: Task, label: np.ndarray) -> str:
        raise NotImplementedError

    def word_prediction(self, task: Task, row: np.ndarray, label: np.ndarray | None) -> Wording:
        raise NotImplementedError
