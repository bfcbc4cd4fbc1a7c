"""How a Scene's numbers are worded. No painter formats a number."""

import math
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from gatviz.core.wording import number_text
from gatviz.scene.types import NumberTexts

# Sent in place of a weight that would round to 0, so that only an exact zero prints as one.
_TRACE = 1e-9
# Rounded numbers come up again from view to view, and from click to click.
_remembered = lru_cache(maxsize=1 << 15)


@_remembered
def weight_text(value: float, decimals: int) -> str:
    if value == 0:
        return "0"
    text = _fixed(value, decimals)
    return text if text.strip("0.") else f"<{10**-decimals:.{decimals}f}"


@_remembered
def contribution_text(value: float) -> str:
    """Short enough to stand beside an atom."""
    return number_text(value, signed=True, figures=2 if abs(value) < 1 else 3)


def _fixed(value: float, decimals: int) -> str:
    """A half rounds up, as by hand: 1/8 is 0.13."""
    size = abs(value)
    if size * 2 ** (decimals + 1) % 2 == 1:
        size = math.nextafter(size, math.inf)
    return "−" * (value < 0) + f"{size:.{decimals}f}"


class NumberFormat:
    """Words the numbers that it is given, each distinct text once.

    A hub's table has thousands of cells in every view, but only a few hundred texts.
    """

    def __init__(
        self,
        text: Callable[[float], str],
        last_digit: Callable[[np.ndarray], np.ndarray | float],
        rounded: Callable[[np.ndarray], np.ndarray],
    ) -> None:
        """`last_digit` is the worth of the last printed digit, or less."""
        self.text, self._last_digit, self._rounded = text, last_digit, rounded
        self._sent: list[np.ndarray] = []

    def send(self, values: np.ndarray) -> list[float | None]:
        """The values for JSON, which has no NaN. `texts` will have a text for each."""
        rounded = self._rounded(values)
        self._sent.append(rounded)
        return _listed(rounded)

    @property
    def used(self) -> bool:
        return bool(self._sent)

    def texts(self) -> NumberTexts:
        values = np.concatenate([[0.0], *self._sent])
        values = np.unique(values[np.isfinite(values)])
        worth = self._last_digit(values)
        # A value that is halfway between two texts gets an entry of its own.
        printed = (np.rint(values / worth - 1e-6) + np.rint(values / worth + 1e-6)) * worth
        changes = np.diff([printed, np.sign(values), np.abs(values) < 1]).any(0)
        starts = values[np.append(True, changes)].tolist()
        return NumberTexts(starts=starts, texts=list(map(self.text, starts)), missing="–")


class NumberFormats(dict[str, NumberFormat]):
    """One Scene's formats, by name. The more neighbours, the more decimals a weight needs."""

    def __init__(self, neighbourhood: int) -> None:
        self.decimals = 2 + sum(neighbourhood > size for size in (30, 300, 3000))
        precise = max(self.decimals, 3)
        super().__init__(
            weight=NumberFormat(
                partial(weight_text, decimals=precise), lambda _: 10**-precise, _weights
            ),
            ratio=NumberFormat(lambda value: f"{weight_text(value, 2)}×", lambda _: 0.01, _weights),
            difference=NumberFormat(contribution_text, _signed_digit, lambda each: each.round(5)),
            contribution=NumberFormat(contribution_text, _signed_digit, _in_any_unit),
            amount=NumberFormat(number_text, partial(_digit, figures=3), _in_any_unit),
            edge_weight=NumberFormat(_four_figures, partial(_digit, figures=4), _in_any_unit),
            step=NumberFormat(partial(_fixed, decimals=3), lambda _: 0.001, np.asarray),
        )

    def label(self, name: str) -> Callable[[float], str]:
        """In the picture, a weight has fewer decimals than in the table."""
        return partial(weight_text, decimals=self.decimals) if name == "weight" else self[name].text


def _weights(values: np.ndarray) -> np.ndarray:
    return np.maximum(values.round(5), _TRACE * (values > 0))


def _in_any_unit(values: np.ndarray) -> np.ndarray:
    return np.array([float(f"{value:.6g}") for value in values.tolist()])


def _four_figures(value: float) -> str:
    return f"{float(f'{value:.4g}') or 0:.15g}"


def _digit(values: np.ndarray, figures: np.ndarray | int) -> np.ndarray:
    powers = np.floor(np.log10(np.where(values == 0, 1, np.abs(values))))
    return np.asarray(10.0 ** np.minimum(powers + 1 - figures, 0))


def _signed_digit(values: np.ndarray) -> np.ndarray:
    return _digit(values, np.where(np.abs(values) < 1, 2, 3))


def _listed(values: np.ndarray) -> list[float | None]:
    listed: list[float | None] = values.tolist()
    for place in np.isnan(values).nonzero()[0].tolist():
        listed[place] = None
    return listed
