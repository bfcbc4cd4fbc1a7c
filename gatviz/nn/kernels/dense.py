"""Dense products. torch gives them to MKL, which leaves AVX-512 unused on AMD processors."""

import torch
from torch import Tensor
from torch.nn.functional import linear, pad

# Narrower or smaller products gain too little to repay the kernel that oneDNN compiles for them.
WIDE, LARGE = 256, 2**28
# Without AVX-512 the two are as fast, and oneDNN only adds copies.
ONEDNN_CAN_WIN = (
    torch.backends.mkl.is_available()
    and torch.backends.mkldnn.is_available()
    and torch.backends.cpu.get_cpu_capability() == "AVX512"
)


def affine(h: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """`h @ weight + bias`."""
    worth_it = ONEDNN_CAN_WIN and min(weight.shape) >= WIDE and len(h) * weight.numel() >= LARGE
    if not (worth_it and h.is_cpu and h.dtype == torch.float32):
        return h @ weight if bias is None else torch.addmm(bias, h, weight)
    # oneDNN keeps a kernel for each shape, so batches of about the same size are given one shape.
    spare = -len(h) % 2 ** max(len(h).bit_length() - 5, 0)
    rows = pad(h, (0, 0, 0, spare)).to_mkldnn()
    return linear(rows, weight.t().contiguous(), bias).to_dense()[: len(h)]
