"""A model as a function of a mask on each candidate edge or node, to explain it by gradients."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from gatviz.core.objectives import Objective


class Case(NamedTuple):
    """One prediction to explain. Nodes are numbered as in the whole data set."""

    example: int
    candidates: np.ndarray  # the node's neighbours, or the graph's nodes
    direction: np.ndarray  # [outputs], which turns the outputs into the number explained


class MaskedModel(nn.Module):
    """`forward` takes masks [candidates, 1], and gives a row of outputs for each case."""

    def __init__(self, cases: Sequence[Case], objective: Objective, device: torch.device) -> None:
        super().__init__()
        self.cases, self.objective, self.device = list(cases), objective, device
        self.directions = self.tensor([case.direction for case in cases]).float()
        self.sizes = [len(case.candidates) for case in cases]

    def tensor(self, values: object) -> Tensor:
        return torch.from_numpy(np.asarray(values)).to(self.device)

    def full_masks(self) -> Tensor:
        return self.directions.new_ones(sum(self.sizes), 1)

    def by_case(self, values: Tensor) -> list[np.ndarray]:
        return [part.double().cpu().numpy() for part in values.detach().flatten().split(self.sizes)]
