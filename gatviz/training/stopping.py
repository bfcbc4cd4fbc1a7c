"""Which epoch's weights to keep, and when to stop. Only validation figures decide."""

import math

import torch

from gatviz.catalogue.recipes import Recipe
from gatviz.nn.model import Model


class BestEpoch:
    def __init__(self, model: Model, recipe: Recipe) -> None:
        self.parameters = [parameter.detach() for parameter in model.parameters()]
        self.kept = [parameter.clone() for parameter in self.parameters]
        self.keep, self.patience = recipe.keep, recipe.patience
        self.sign = -1 if model.config.task.metric == "rmse" else 1
        self.loss, self.merit = math.inf, -math.inf
        self.epoch = self.waited = 0

    @property
    def out_of_patience(self) -> bool:
        return self.patience is not None and self.waited >= self.patience

    def offer(self, epoch: int, loss: float, score: float) -> None:
        # A score can be undefined, as AUC is with one class; the loss then stands in.
        merit = -loss if math.isnan(score) else self.sign * score
        bests = {"loss": [loss <= self.loss], "score": [merit >= self.merit], "last": [True]}
        watched = bests.get(self.keep, bests["loss"] + bests["score"])
        self.loss, self.merit = min(loss, self.loss), max(merit, self.merit)
        self.waited = 0 if any(watched) else self.waited + 1
        if all(watched):
            self.epoch = epoch
            torch._foreach_copy_(self.kept, self.parameters)

    def restore(self) -> None:
        torch._foreach_copy_(self.parameters, self.kept)
