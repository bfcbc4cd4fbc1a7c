"""Fused Adam through torch's functional form.

Building a `torch.optim.Adam` imports the compiler stack, which takes about as long as a small
model takes to train.
"""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor
from torch.nn.utils import parameters_to_vector, vector_to_parameters
from torch.optim.adam import adam


class Adam:
    """Its parameters become views of one vector, so a step is one call however many they are."""

    def __init__(
        self, parameters: Iterable[Tensor], weight_decay: float, decoupled: bool = False
    ) -> None:
        self.parameters = list(parameters)
        self.weight_decay, self.decoupled = weight_decay, decoupled
        self.vector = parameters_to_vector(self.parameters).detach()
        vector_to_parameters(self.vector, self.parameters)
        self.mean, self.square = torch.zeros_like(self.vector), torch.zeros_like(self.vector)
        self.steps = self.vector.new_zeros(())

    def step(self, gradient: Tensor, rate: float) -> None:
        adam(
            [self.vector], [gradient], [self.mean], [self.square], [], [self.steps],
            fused=True, amsgrad=False, beta1=0.9, beta2=0.999, lr=rate,
            weight_decay=self.weight_decay, eps=1e-8, maximize=False,
            decoupled_weight_decay=self.decoupled,
        )  # fmt: skip


def descend(loss: Tensor, optimisers: Sequence[Adam], rate: float, clip: bool) -> None:
    """One step. With `clip`, the gradient is scaled down, if need be, to a length of 1."""
    found = torch.autograd.grad(loss, [p for each in optimisers for p in each.parameters])
    gradient = torch.cat([part.reshape(-1) for part in found])
    if clip:
        gradient /= gradient.norm().clamp(min=1)
    parts = gradient.split([len(each.vector) for each in optimisers])
    for optimiser, part in zip(optimisers, parts, strict=True):
        optimiser.step(part, rate)
