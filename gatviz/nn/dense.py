"""Dense products. torch gives them to MKL, which has half of oneDNN's speed on AMD processors."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function

# oneDNN compiles a kernel for each new shape, which only a product this large repays at once.
LARGE = 2**28
_HAS_BOTH = torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()


def affine(h: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """`h @ weight + bias`."""
    if _HAS_BOTH and h.is_cpu and h.dtype == torch.float32 and h.numel() * weight.shape[1] >= LARGE:
        return _OneDnn.apply(h, weight, bias)
    return h @ weight if bias is None else torch.addmm(bias, h, weight)


class _OneDnn(Function):
    @staticmethod
    def forward(ctx: Any, h: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(h, weight)
        return _times(h, weight, bias)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (h, weight), needs = ctx.saved_tensors, ctx.needs_input_grad
        # oneDNN copies a transposed left side, which costs more than it saves unless W is wide.
        times = _times if weight.shape[1] >= 256 else torch.mm
        return (
            _times(grad, weight.t()) if needs[0] else None,
            times(h.t(), grad) if needs[1] else None,
            grad.sum(0) if needs[2] else None,
        )


def _times(left: Tensor, right: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(left, right.t(), bias, "none", [], "")
