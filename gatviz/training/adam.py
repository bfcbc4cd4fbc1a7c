"""Fused Adam through torch's functional form.

Building a `torch.optim.Adam` imports the compiler stack, which takes about as long as a small
model takes to train.
"""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam


class Adam:
    def __init__(
        self, parameters: Iterable[Tensor], weight_decay: float, decoupled: bool = False
    ) -> None:
        self.parameters = list(parameters)
        self.weight_decay, self.decoupled = weight_decay, decoupled
        self.means = [torch.zeros_like(p) for p in self.parameters]
        self.squares = [torch.zeros_like(p) for p in self.parameters]
        self.steps = [p.new_zeros(()) for p in self.parameters]

    @torch.no_grad()
    def step(self, gradients: Iterable[Tensor], rate: float) -> None:
        # The fused kernel pairs entries by their place in memory.
        gradients = [gradient.contiguous() for gradient in gradients]
        adam(
            self.parameters, gradients, self.means, self.squares, [], self.steps,
            fused=True, amsgrad=False, beta1=0.9, beta2=0.999, lr=rate,
            weight_decay=self.weight_decay, eps=1e-8, maximize=False,
            decoupled_weight_decay=self.decoupled,
        )  # fmt: skip


def clipped(gradients: Sequence[Tensor]) -> Sequence[Tensor]:
    """Scaled down, if need be, to a total length of 1."""
    length = torch.stack(torch._foreach_norm(list(gradients))).norm()
    return torch._foreach_div(list(gradients), length.clamp(min=1))
