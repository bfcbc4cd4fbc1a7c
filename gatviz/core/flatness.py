"""How far weights are from uniform, and when that is called flat."""

from collections.abc import Callable
from typing import Any, TypeVar

# NumPy's or torch's: records and the training loop measure in the same way.
Array = TypeVar("Array", bound=Any)

# Attention is flat when less than this share of the weight has moved from uniform.
FLAT = 0.05


def total_variation(shares: Array, other: Array, total: Callable[[Array], Array]) -> Array:
    """The share of each receiver's weight that differs. `total` adds up each receiver's edges."""
    return total(abs(shares - other)) / 2


def is_flat(distance: float) -> bool:
    return distance < FLAT
