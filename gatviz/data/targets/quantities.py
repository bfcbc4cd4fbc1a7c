"""A column of measurements as one quantity: in one unit, on one scale, with its bounds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gatviz.core.wording import listed
from gatviz.data.dataset import Dataset
from gatviz.data.readers.tables.numbers import is_missing, parse_numbers
from gatviz.data.targets import units
from gatviz.data.targets.column_roles import (
    Qualifiers,
    names_logarithm,
    names_potency,
    qualifiers,
    unowned,
)
from gatviz.data.targets.measurements import Measurement, measurement, relation

# A concentration is learned on a log scale if its largest value is this many times its smallest,
LOG_SPAN = 100
# unless more than this share of its values, being 0 or less, have no logarithm.
MAX_WITHOUT_LOG = 0.1
MAX_LISTED_ROWS = 50


@dataclass(frozen=True)
class Quantity:
    name: str
    # [rows, 2]: the least and the most that each value can be. A gap is from -inf to inf.
    bounds: np.ndarray
    unit: str = ""
    logged: bool = False
    concentration: bool = False
    notes: tuple[str, ...] = ()

    @property
    def exact(self) -> np.ndarray:
        low, high = self.bounds.T
        return np.where(low == high, low, np.nan)

    @property
    def stated(self) -> np.ndarray:
        """For each row that is no gap, its value or a bound."""
        low, high = self.bounds.T
        values = np.where(np.isfinite(high), high, low)
        return values[np.isfinite(values)]

    @property
    def bounded(self) -> int:
        return len(self.stated) - int(np.isfinite(self.exact).sum())

    @property
    def spans_orders(self) -> bool:
        positive = self.stated[self.stated > 0]
        if not self.concentration or not len(positive):
            return False
        # The margin keeps rounding in a change of unit from deciding.
        return bool(positive.max() / positive.min() > LOG_SPAN * (1 - 1e-9))


def plain_quantity(data: Dataset, name: str) -> Quantity:
    """Only the cells that are plain numbers, as they stand."""
    values, notes = parse_numbers(data.columns[name], name)
    return Quantity(name, _with_gaps(np.stack([values, values], 1)), notes=tuple(notes))


def read_quantity(data: Dataset, name: str, unit: str | None = None) -> Quantity:
    """In `unit`, or else in the column's commonest."""
    column, beside = data.columns[name], qualifiers(data, name)
    types = Counter(filter(None, data.columns.get(beside.type, ())))
    potency = names_potency(name) or (bool(types) and all(map(names_potency, types)))
    parsed = {text: measurement(text) or Measurement(text) for text in set(column)}
    cells = [parsed[text] for text in column]
    bounds, notes = _bounds(cells, data.columns.get(beside.relation), name)
    given = ~np.isnan(bounds).any(1)
    written = _units(cells, data.columns.get(beside.unit), name, potency)
    unit = _commonest(written[given].tolist()) if unit is None else unit
    factors = _factors(data, written, unit)
    if sources := [other for other in (beside.relation, beside.unit) if other]:
        notes.append(f"{name!r} is read together with {listed(sources)}.")
    if others := sorted(set(written[given & ~np.isnan(factors)]) - {unit, ""}):
        by_weight = any((units.conversion(other, unit) or (1, 0))[1] for other in others)
        how = ", through each molecule's weight" * by_weight
        notes.append(f"In {name!r}, values in {listed(others)} were converted to {unit}{how}.")
    if len(lost := np.flatnonzero(given & np.isnan(factors))):
        shown = [f"{cells[row].number} {written[row] or 'with no unit'}" for row in lost]
        cause = f"cannot be converted to {unit}" if unit else "have a unit, unlike the rest"
        notes.append(_left_out(data, name, lost, shown, cause))
    if len(types) > 1:
        mix = ", ".join(f"{kind} ({count:,})" for kind, count in types.most_common(6))
        notes.append(
            f"{name!r} mixes {len(types)} kinds of measurement, by {beside.type!r}: {mix}. They "
            "are learned as one quantity; keep one kind in the file if they are not comparable."
        )
    concentration = units.is_concentration(unit) or (potency and not unit)
    concentration &= not names_logarithm(name)
    notes += _unclaimed(data, name, beside)
    converted = _with_gaps(bounds * factors[:, None])
    return Quantity(name, converted, unit, concentration=concentration, notes=tuple(notes))


def on_fitting_scale(data: Dataset, quantity: Quantity) -> Quantity:
    if not quantity.spans_orders:
        return quantity
    lost, count = int((quantity.stated <= 0).sum()), len(quantity.stated)
    if lost < MAX_WITHOUT_LOG * count:
        return on_log_scale(data, quantity)
    note = (
        f"{quantity.name!r} spans orders of magnitude, but stays on a linear scale, since {lost:,} "
        f"of its {count:,} values are 0 or less. If those mark no result, learn its logarithm, "
        "which leaves them out."
    )
    return replace(quantity, notes=(*quantity.notes, note))


def on_log_scale(data: Dataset, quantity: Quantity) -> Quantity:
    low, high = quantity.bounds.T
    with np.errstate(divide="ignore"):
        bounds = np.log10(quantity.bounds.clip(min=0))
    bounds[high <= 0] = np.nan
    notes = quantity.notes
    if len(lost := np.flatnonzero((high <= 0) | (np.isfinite(low) & (low <= 0) & np.isinf(high)))):
        shown = [data.columns[quantity.name][row] for row in lost.tolist()]
        notes += (_left_out(data, quantity.name, lost, shown, "have no logarithm"),)
    return replace(quantity, bounds=_with_gaps(bounds), logged=True, notes=notes)


def _bounds(
    cells: list[Measurement], relations: Sequence[str] | None, name: str
) -> tuple[np.ndarray, list[str]]:
    """NaN for a gap."""
    texts = [cell.number for cell in cells] + [cell.upper for cell in cells]
    numbers, notes = parse_numbers(texts, name)
    first, upper = numbers.reshape(2, -1)
    bounds = np.sort(np.stack([first, np.where(np.isnan(upper), first, upper)], 1), 1)
    beside = map(relation, relations or [""] * len(cells))
    sides = np.array([cell.side or side for cell, side in zip(cells, beside, strict=True)], float)
    bounds[sides > 0, 1], bounds[sides < 0, 0] = np.inf, -np.inf
    bounds[unknown := np.isnan(sides) & ~np.isnan(first)] = np.nan
    if relations and unknown.any():
        notes.append(
            f"In {name!r}, {unknown.sum():,} value(s) have an unknown relation, such as "
            f"{relations[int(unknown.argmax())]!r}, and count as missing."
        )
    return bounds, notes


def _units(
    cells: list[Measurement], beside: Sequence[str] | None, name: str, potency: bool
) -> np.ndarray:
    """Each row's unit: its cell's, or else the unit column's, or else the header's."""
    # In "log S (mol/L)", the unit is not that of the numbers.
    header = "" if names_logarithm(name) else units.header_unit(name, potency)[1]
    texts = [
        cell.unit or (header if is_missing(other) else other)
        for cell, other in zip(cells, beside or [""] * len(cells), strict=True)
    ]
    molar = potency or any(units.dimension_of(t.strip()) == units.MOLAR for t in set(texts))
    names = {text: units.unit_named(text, molar) for text in set(texts)}
    if set(names.values()) == {"", "%"}:
        names = dict.fromkeys(names, "%")
    return np.array([names[text] for text in texts], object)


def _commonest(written: list[str]) -> str:
    """The unit that most rows can be converted to; a molar one if there is a choice."""
    counts = Counter(written)
    common = dict(counts.most_common(20))

    def merit(unit: str) -> tuple[int, bool, int]:
        reach = sum(count for other, count in common.items() if units.conversion(other, unit))
        return reach, units.dimension_of(unit) == units.MOLAR, counts[unit]

    return max(common, key=merit, default="")


def _factors(data: Dataset, written: np.ndarray, unit: str) -> np.ndarray:
    """NaN where a row's unit cannot be converted."""
    ways = {other: units.conversion(other, unit) or (np.nan, 0) for other in set(written)}
    factors, powers = np.array([ways[other] for other in written], float).T
    for row in np.flatnonzero(powers):
        factors[row] *= _molecular_weight(data, int(row)) ** powers[row]
    return factors


def _molecular_weight(data: Dataset, row: int) -> float:
    from rdkit.Chem.Descriptors import MolWt

    return (MolWt(data.molecules[row]) or np.nan) if data.molecules else np.nan


def _unclaimed(data: Dataset, name: str, beside: Qualifiers) -> list[str]:
    """A note on each column of relations or units that no column is known to own."""
    return [
        f"The column {other!r} is not applied to {name!r}. If it belongs to it, rename it "
        f"{f'{name} {role}'!r}."
        for role in ("relation", "unit")
        if not getattr(beside, role)
        for other in unowned(data, role)
    ]


def _left_out(data: Dataset, name: str, rows: np.ndarray, shown: list[str], cause: str) -> str:
    names = data.domain.row_names
    named = [
        f"{(names[row] if names else '') or f'number {row + 1}'} ({text})"
        for row, text in zip(rows[:MAX_LISTED_ROWS], shown, strict=False)
    ]
    more = f" and {len(rows) - len(named):,} more" if len(rows) > len(named) else ""
    return (
        f"In {name!r}, {len(rows):,} value(s) {cause}, and are left out: {', '.join(named)}{more}."
    )


def _with_gaps(bounds: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(bounds).any(1, keepdims=True), [-np.inf, np.inf], bounds)
