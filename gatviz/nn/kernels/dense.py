"""Dense products. torch gives them to MKL, which has half of oneDNN's speed on AMD processors."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function
from torch.nn.functional import pad

# Narrower or smaller products gain too little to repay the kernel that oneDNN compiles for them.
WIDE, LARGE = 256, 2**28
_HAS_BOTH = torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()


def affine(h: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """`h @ weight + bias`."""
    worth_it = min(weight.shape) >= WIDE and len(h) * weight.numel() >= LARGE
    if not (worth_it and _HAS_BOTH and h.is_cpu and h.dtype == torch.float32):
        return h @ weight if bias is None else torch.addmm(bias, h, weight)
    # It keeps a kernel for each shape, so batches of about the same size are given one shape.
    spare = -len(h) % 2 ** max(len(h).bit_length() - 5, 0)
    return _OneDnn.apply(pad(h, (0, 0, 0, spare)), weight, bias)[: len(h)]


class _OneDnn(Function):
    @staticmethod
    def forward(ctx: Any, h: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(h, weight)
        return _times(h, weight, bias)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (h, weight), needs = ctx.saved_tensors, ctx.needs_input_grad
        return (
            _times(grad, weight.t()) if needs[0] else None,
            _times(h.t(), grad) if needs[1] else None,
            grad.sum(0) if needs[2] else None,
        )


def _times(left: Tensor, right: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(left, right.t(), bias, "none", [], "")
