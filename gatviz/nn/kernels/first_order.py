"""The kernels' backward passes are written by hand, and cannot be differentiated again."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

Gradients = TypeVar("Gradients")


def first_order(backward: Callable[[Any, Tensor], Gradients]) -> Callable[[Any, Tensor], Gradients]:
    """Mark a backward pass `once_differentiable`, and refuse `create_graph=True` at once.

    The mark alone is not enough: `torch.autograd.grad` goes round it where there is another path,
    such as a skip connection, and returns a wrong second derivative.
    """
    marked = once_differentiable(backward)

    @wraps(backward)
    def checked(ctx: Any, grad: Tensor) -> Gradients:
        if torch.is_grad_enabled():
            raise RuntimeError(
                "gatviz's layers are once_differentiable: they have no second derivative, so "
                "create_graph=True is refused. The layers in gatviz.nn.reference have one."
            )
        return marked(ctx, grad)

    return checked
