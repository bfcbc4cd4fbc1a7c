"""What the verdict's three answers share."""

from collections.abc import Callable
from typing import NamedTuple

from gatviz.attention.record import Attention
from gatviz.core.errors import GatvizError
from gatviz.core.wording import counted


class Answer(NamedTuple):
    answer: str  # yes, no, unclear or unavailable
    reason: str


def require_attention(attention: Attention) -> None:
    if attention.layers and not attention.config.softmax:
        raise GatvizError("A GCN's weights are fixed by the graph, so there is nothing to judge.")


def too_few(count: int, noun: str, needed: int) -> str:
    return f"Too few examples for a verdict: {counted(count, noun)}, where it takes {needed}."


def interval_text(low: float, high: float, text: Callable[[float, int], str]) -> str:
    """`text` takes a number of further digits, so that an end near 0 keeps its side of it."""

    def shown(end: float) -> str:
        texts = [text(end, more) for more in range(4)]
        return next((each for each in texts if each.strip("+-−0.%")), texts[0])

    return f" ({shown(low)} to {shown(high)})" if shown(low) != shown(high) else ""
