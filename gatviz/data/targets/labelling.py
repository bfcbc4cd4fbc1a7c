"""Putting labels on a file's data, with notes on what was done to them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from gatviz.core.objectives import NO_CLASS
from gatviz.core.tasks import Task
from gatviz.core.wording import counted, listed
from gatviz.data.dataset import Dataset, find_column
from gatviz.data.split_column import FILE_SPLIT, file_split
from gatviz.data.splits import completed
from gatviz.data.targets.classes import Classes, read_classes, yes_or_no
from gatviz.data.targets.quantities import Quantity

# Labels stay in double precision if single would move them by this share of their range.
MAX_ROUNDING = 1e-6


def as_classes(data: Dataset, task: Task, classes: Classes) -> Dataset:
    codes = classes.codes(task.outputs)
    notes = [f"{task.target!r} is learned as {len(task.outputs)} classes.", *classes.notes]
    notes += _gap_notes(task, (codes != NO_CLASS)[:, None])
    return _labelled(data, task, torch.from_numpy(codes), None, notes)


def as_yes_or_no(data: Dataset, task: Task) -> Dataset:
    columns, notes = [], [f"{listed(task.columns)} are learned together, each as yes or no."]
    for name in task.columns:
        classes = read_classes(data.columns[find_column(data.columns, name)], name)
        answers = np.array([*map(yes_or_no, classes.names), np.nan], np.float32)
        columns.append(answers[classes.codes(classes.names)])
        notes += classes.notes
    labels = np.stack(columns, 1)
    notes += _gap_notes(task, ~np.isnan(labels))
    return _labelled(data, task, torch.from_numpy(labels), None, notes)


def as_quantities(data: Dataset, task: Task, quantities: Sequence[Quantity]) -> Dataset:
    precision = torch.float64 if any(map(_needs_double, quantities)) else torch.float32
    labels = torch.from_numpy(np.stack([each.exact for each in quantities], 1)).to(precision)
    bounds = torch.from_numpy(np.stack([each.bounds for each in quantities], 1)).to(precision)
    notes = [note for each in quantities for note in _quantity_notes(each)]
    notes += _gap_notes(task, bounds.isfinite().any(2).numpy())
    bounded = any(each.bounded for each in quantities)
    return _labelled(data, task, labels, bounds if bounded else None, notes)


def with_split(data: Dataset) -> Dataset:
    """Labelled data with the split that its file gives, if it gives one."""
    if not data.source.split_column:
        return replace(data, splits={})
    given, notes = file_split(data)
    split = completed(data, given)
    if not len(given.train):
        notes = [f"{data.source.split_column!r} names no training set, so the rest are trained on."]
    notes += [
        f"{data.source.split_column!r} names no {role} set, so {counted(len(made), 'example')} "
        "of the training set became one."
        for role, own, made in zip(("validation", "test"), given[1:], split[1:], strict=True)
        if not len(own)
    ]
    return replace(data, splits={FILE_SPLIT: split}, notes=(*data.notes, *notes))


def _labelled(
    data: Dataset, task: Task, labels: Tensor, bounds: Tensor | None, notes: list[str]
) -> Dataset:
    told = (*data.notes, *notes)
    return replace(data, task=task, labels=labels, bounds=bounds, splits={}, notes=told)


def _needs_double(quantity: Quantity) -> bool:
    values = quantity.stated
    rounding = np.abs(values - values.astype(np.float32)).max(initial=0)
    return bool(len(values) and rounding > MAX_ROUNDING * np.ptp(values))


def _quantity_notes(quantity: Quantity) -> list[str]:
    name, unit = quantity.name, f" in {quantity.unit}" * bool(quantity.unit)
    scale = f", on a log scale: predictions and errors are of log10 of its value{unit}"
    notes = [f"{name!r} is learned as a quantity{scale if quantity.logged else unit}."]
    if quantity.bounded:
        notes.append(
            f"In {name!r}, {quantity.bounded:,} value(s) are bounds. Training counts an error "
            "only on the wrong side of one, and scores leave them out."
        )
    return [*notes, *quantity.notes]


def _gap_notes(task: Task, known: np.ndarray) -> list[str]:
    """`known` is [rows, targets]."""
    gaps, rows = (~known).sum(0).tolist(), len(known)
    ending = "on for that target" if task.targets else "on"
    return [
        f"{count:,} of {rows:,} have no {name!r}, and are not trained or scored {ending}."
        for name, count in zip(task.columns, gaps, strict=True)
        if count
    ]
