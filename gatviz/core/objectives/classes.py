"""Each example has one class. Outputs are logits, and a label is a class's number."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gatviz.core.errors import GatvizError
from gatviz.core.objectives.objective import Objective, Wording
from gatviz.core.wording import share_text

if TYPE_CHECKING:
    from torch import Tensor

    from gatviz.core.tasks import Task

NO_CLASS = -1


class Classes(Objective):
    name = "classes"
    explainer_mode = "multiclass_classification"

    def known(self, labels: Tensor) -> Tensor:
        return labels != NO_CLASS

    def class_of(self, labels: Tensor) -> np.ndarray:
        return labels.numpy()

    def check_learnable(self, task: Task, labels: Tensor) -> None:
        if (labels == labels[0]).all():
            raise GatvizError(
                f"Every training example is of one class, {task.outputs[int(labels[0])]!r}, so "
                "there is nothing to learn. Add examples of another class."
            )

    def loss(self, outputs: Tensor, labels: Tensor, robust: bool) -> Tensor:
        from torch.nn.functional import cross_entropy

        return cross_entropy(outputs, labels)

    def per_target_metric(self, task: Task) -> None:
        return None

    def prediction(self, outputs: np.ndarray) -> np.ndarray:
        logits = outputs.astype(np.float64)
        with np.errstate(invalid="ignore"):  # A row is NaN where a model predicts nothing.
            return np.exp(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True))

    def errors(self, prediction: np.ndarray, labels: np.ndarray, scale: np.ndarray) -> np.ndarray:
        return np.where(labels < 0, np.nan, 1 - prediction[np.arange(len(labels)), labels])

    def correct(self, outputs: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return np.asarray(outputs.argmax(1) == labels)

    def direction(self, task: Task, output: int) -> np.ndarray:
        one_hot = super().direction(task, output)
        return 2 * one_hot - 1 if len(task.outputs) == 2 else one_hot

    def explained_unit(self, task: Task, output: int) -> str:
        return "log-odds" if len(task.outputs) == 2 else "logit"

    def columns(self, task: Task, prediction: np.ndarray) -> dict[str, np.ndarray]:
        """Of two classes, the second's probability says it all."""
        chances = list(super().columns(task, prediction).items())[len(task.outputs) == 2 :]
        return {"predicted": self.label_column(task, prediction.argmax(1)), **dict(chances)}

    def label_column(self, task: Task, labels: np.ndarray) -> np.ndarray:
        return np.array(task.outputs, object)[labels]

    def word_truth(self, task: Task, label: np.ndarray) -> str:
        return task.outputs[int(label)]

    def word_prediction(self, task: Task, row: np.ndarray, label: np.ndarray | None) -> Wording:
        best = int(row.argmax())
        right = None if label is None else best == int(label)
        outcome = {True: ", right", False: ", wrong", None: ""}[right]
        return Wording(task.outputs[best], f"{share_text(row[best])} sure{outcome}", right)
