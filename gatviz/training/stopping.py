"""Which epoch's weights to keep, and when to stop. Only validation figures decide.

It is all worked out on the device, so a GPU can run several epochs without waiting for the host.
"""

import math

import torch
from torch import Tensor

from gatviz.catalogue.metrics import lower_is_better
from gatviz.training.plan import Plan


class BestEpoch:
    def __init__(self, parameters: list[Tensor], plan: Plan) -> None:
        self.parameters, recipe, device = parameters, plan.recipe, parameters[0].device
        self.kept = [parameter.clone() for parameter in self.parameters]
        self.patience = recipe.patience or math.inf
        task = plan.config.task
        self.sign = -1 if lower_is_better(task.metric) else 1
        # One RMSE over several quantities depends on their units, and the loss does not.
        self.by_loss = task.metric == "rmse" and len(task.outputs) > 1
        # Which of the loss and the score count. With neither, the last epoch is kept.
        counts = [recipe.keep in (name, "both") for name in ("loss", "score")]
        self.ignored = ~torch.tensor(counts, device=device)
        self.records = torch.full((2,), -math.inf, dtype=torch.float64, device=device)
        self.epoch, self.waited = torch.zeros(2, device=device).unbind()

    def offer(self, epoch: int, loss: Tensor, score: Tensor) -> Tensor:
        """Returns whether patience has run out. Epochs after that change nothing."""
        score = loss if self.by_loss else score
        # A score can be undefined, as AUC is with one class; the loss then stands in.
        merits = torch.stack([-loss, (self.sign * score).where(~score.isnan(), -loss)])
        bests, going = merits >= self.records, self.waited < self.patience
        self.records = torch.maximum(merits, self.records)
        keep = (bests | self.ignored).all() & going
        progress = ((bests & ~self.ignored).any() & going) | keep
        self.waited = (self.waited + 1) * ~progress
        self.epoch = self.epoch.masked_fill(keep, epoch)
        for kept, parameter in zip(self.kept, self.parameters, strict=True):
            torch.where(keep, parameter, kept, out=kept)
        return self.waited >= self.patience

    def restore(self) -> None:
        for parameter, kept in zip(self.parameters, self.kept, strict=True):
            parameter.copy_(kept)
