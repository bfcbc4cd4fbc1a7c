"""Numbers, counts and lists, as people read them."""

import math
from collections.abc import Sequence

MAX_NAMED = 3


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Sequence[str], most: int = 12) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


def first_few(texts: Sequence[str]) -> str:
    return "; ".join([*texts[:MAX_NAMED], *["…"] * (len(texts) > MAX_NAMED)])


def number_text(value: float, signed: bool = False, figures: int = 3) -> str:
    """To significant figures, but with every whole digit. `dom.js` has the same rule."""
    if not math.isfinite(value):
        return "–"
    if value == 0:
        return "0"
    digits, _, exponent = f"{abs(value):.{figures - 1}e}".partition("e")
    power = int(exponent)
    plain = f"{abs(value):,.{max(figures - 1 - power, 0)}f}"
    size = plain if -4 < power < 10 else f"{digits}e{power}"
    return (("-" if value < 0 else "+" * signed) + size).replace("-", "−")


def share_text(share: float) -> str:
    """For a share that is never quite the whole."""
    return f"{share:.0%}".replace("100%", "over 99%")
