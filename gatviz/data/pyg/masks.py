"""Sets of nodes as PyG's users write them: a mask or indices, in torch, NumPy or a list."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gatviz.core.arguments import described
from gatviz.core.errors import GatvizError, check_index
from gatviz.data.dataset import Split

# One example in this many is held out for a set that has no mask and no spare labels.
HELD_OUT_EVERY = 10


def as_array(values: Any, name: str) -> np.ndarray:
    if isinstance(values, Tensor):
        values = values.detach().cpu().to_dense()
        return np.atleast_1d((values.float() if values.dtype == torch.bfloat16 else values).numpy())
    listed = isinstance(values, Iterable) and not isinstance(values, np.ndarray | str)
    try:
        array = np.atleast_1d(list(values) if listed else values)
    except (TypeError, ValueError, RuntimeError):
        array = np.array([None])
    if array.dtype.kind not in "biuf":
        raise GatvizError(f"{name} must hold numbers, not {described(values)}.")
    return array


def is_mask(array: np.ndarray, count: int) -> bool:
    return len(array) == count and bool(((array == 0) | (array == 1)).all())


def chosen_nodes(values: Any, count: int, name: str) -> np.ndarray:
    """Rising indices. As indices, more than two zeros and ones would repeat, so they are a mask."""
    array = as_array(values, name)
    if array.size != len(array):
        raise GatvizError(f"{name} must have one dimension, not the shape {list(array.shape)}.")
    if is_mask(array, count) and (count > 2 or array.dtype.kind != "i"):
        return np.flatnonzero(array)
    if array.size and array.dtype.kind in "bf":
        raise GatvizError(
            f"{name} must be whole numbers, or a mask with True or False for each of the "
            f"{count:,} nodes. It has {len(array):,} of type {array.dtype}."
        )
    indices = np.unique(array.astype(np.int64))
    try:
        for index in (*indices[:1], *indices[-1:]):
            check_index(index, count, "node")
    except GatvizError as error:
        raise GatvizError(f"{name} is out of range. {error}") from None
    return indices


def as_mask(values: Any, count: int, name: str) -> Tensor:
    """Of several columns, the first."""
    array = as_array(values, name)
    if is_mask(array, count):
        return torch.from_numpy(array.reshape(count, -1)[:, 0] != 0)
    return torch.from_numpy(np.isin(np.arange(count), chosen_nodes(array, count, name)))


def split_from_masks(masks: Mapping[str, Tensor], labelled: Tensor) -> Split:
    """Labels outside the masks stand in for a missing one: first of all, for training."""
    parts = {part: labelled[mask[labelled]] for part, mask in masks.items()}
    spare = labelled[~torch.isin(labelled, torch.cat(list(parts.values())))]
    if "train" not in parts:
        parts["train"], spare = spare, spare[:0]
    missing = [part for part in Split._fields if part not in parts]
    if len(spare) < len(missing):
        spare = parts["train"][:: HELD_OUT_EVERY // len(missing)]
        parts["train"] = parts["train"][~torch.isin(parts["train"], spare)]
    return Split(**parts, **{part: spare[k :: len(missing)] for k, part in enumerate(missing)})


def stated_split(masks: Mapping[str, Tensor], labelled: Tensor) -> Split:
    """For a model that was trained elsewhere, so that no set can be carved out of another.

    With a training mask but no test mask, the labels in no mask are held out.
    """
    train, val, test = (
        masks[part][labelled] if part in masks else torch.zeros_like(labelled, dtype=torch.bool)
        for part in Split._fields
    )
    if train.any() and not test.any():
        test = ~val
    return Split(labelled[train], labelled[val], labelled[test & ~train])


def check_disjoint(split: Split) -> None:
    sets = split._asdict()
    for one, other in (("train", "val"), ("train", "test"), ("val", "test")):
        if shared := int(torch.isin(sets[one], sets[other]).sum()):
            raise GatvizError(
                f"{one}_mask and {other}_mask overlap in {shared:,} labelled example(s), so the "
                f"scores would be too good. Put each in one mask, or delete {other}_mask."
            )
