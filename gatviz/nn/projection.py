"""A linear map that takes sparse features as readily as dense ones."""

import math

import torch
from torch import Tensor, nn

from gatviz.core.edges import Features, SparseRows
from gatviz.nn.kernels.dense import affine
from gatviz.nn.kernels.sparse import weighted_sum


def glorot(*shape: int) -> nn.Parameter:
    """Glorot's uniform start, with the last two axes as fan-in and fan-out."""
    bound = math.sqrt(6 / (shape[-2] + shape[-1]))
    return nn.Parameter(torch.empty(shape).uniform_(-bound, bound))


class Projection(nn.Module):
    """`h W + b`, with `W` stored as [inputs, outputs]: the layout that sparse rows read fast."""

    def __init__(self, inputs: int, outputs: int, bias: bool = True) -> None:
        super().__init__()
        self.weight = glorot(inputs, outputs)
        self.bias = nn.Parameter(torch.zeros(outputs)) if bias else None

    def forward(self, h: Features, rows: Tensor | None = None) -> Tensor:
        """Project every row of `h`, or only `rows`."""
        if isinstance(h, SparseRows):
            out = weighted_sum(h.entries[:, None], self.weight[:, None], h.pattern).squeeze(1)
            out = out if rows is None else out.index_select(0, rows)
            return out if self.bias is None else out + self.bias
        h = h if rows is None else h.index_select(0, rows)
        return affine(h, self.weight, self.bias)
