"""Requirements on arrays from a file. Each raises a ValueError that names what fails it."""

from typing import Any

import numpy as np


def require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def check_array(given: Any, kinds: str, shape: tuple[int | None, ...], what: str) -> np.ndarray:
    """`kinds` are NumPy's letters for types of number. None in `shape` is any length."""
    array = np.asarray(given)
    require(array.dtype.kind in kinds, f"{what} cannot be of type {array.dtype}")
    fits = all(wanted in (None, found) for wanted, found in zip(shape, array.shape, strict=False))
    require(fits and array.ndim == len(shape), f"{what} cannot have the shape {list(array.shape)}")
    return array


def check_indices(
    given: Any,
    count: int,
    what: str,
    length: int | None = None,
    *,
    lowest: int = 0,
    rising: bool = False,
    narrow: bool = False,
) -> None:
    """They are below `count`. Only `narrow` ones, which torch never sees, may be under 64 bits."""
    array = check_array(given, "i", (length,), what)
    require(narrow or array.dtype == np.int64, f"{what} cannot be of type {array.dtype}")
    inside = not len(array) or (lowest <= int(array.min()) and int(array.max()) < count)
    require(inside, f"{what} go outside {lowest} to {count - 1}")
    require(not rising or (np.diff(array) > 0).all(), f"{what} are out of order")


def check_offsets(given: Any, total: int, what: str) -> None:
    check_indices(given, total + 1, what)
    array = np.asarray(given)
    whole = len(array) > 1 and array[0] == 0 and array[-1] == total
    require(whole and (array[1:] >= array[:-1]).all(), f"{what} do not run from 0 to {total}")
