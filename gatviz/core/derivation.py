"""How a number is worked out for each sender of one node, in words and in values."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np


class Operand(NamedTuple):
    values: np.ndarray  # [senders, heads, ...]
    # Whose number it is, which decides its colour. A parameter is no one's.
    part: Literal["centre", "sender", "edge", ""] = ""


class Derivation(NamedTuple):
    formula: str
    says: str
    # The formula with its values filled in, left to right. A list holds a text for each sender.
    terms: Sequence[str | list[str] | Operand]
    by_channel: np.ndarray | None = None  # [senders, heads, channels], if the result is their sum
