"""Dropout, driven by an argument rather than by a training mode.

A model called without `generator` is in eval mode, so one model can serve many threads while
its copy trains, and a run's random numbers are its own.
"""

from typing import TypeVar

import torch
from torch import Tensor

from gatviz.core.edges import SparseRows

Generator = torch.Generator | None
Rows = TypeVar("Rows", Tensor, SparseRows, Tensor | SparseRows)

_LEVELS = 2**16


def dropout(rows: Rows, rate: float, generator: Generator) -> Rows:
    """Zero a share `rate` of the entries, and scale up the rest to keep the mean."""
    if generator is None or rate == 0:
        return rows
    if isinstance(rows, SparseRows):
        return rows.with_entries(rows.entries * _mask(rows.entries, rate, generator))
    return rows * _mask(rows, rate, generator)


def _mask(like: Tensor, rate: float, generator: torch.Generator) -> Tensor:
    # Drawing is the slow part, so each 64-bit draw serves four entries.
    count = like.numel()
    draws = torch.empty((count + 3) // 4, dtype=torch.int64, device=like.device)
    levels = draws.random_(-(2**63), None, generator=generator).view(torch.int16)[:count]
    dropped = min(round(rate * _LEVELS), _LEVELS - 1)
    kept = levels.to(like.dtype).ge_(dropped - _LEVELS // 2)
    return kept.mul_(_LEVELS / (_LEVELS - dropped)).view(like.shape)
