"""Choosing what a model learns from a user's file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from gatviz.config import Task
from gatviz.data.computed_targets import ATOM_TARGETS, COMMUNITIES, atom_labels, communities
from gatviz.data.dataset import NO_CLASS, Dataset, find_column, listed
from gatviz.data.readers.numbers import is_missing, is_numeric, parse_numbers
from gatviz.data.readers.tables import gist
from gatviz.errors import GatvizError

KINDS = ("regression", "classes")
MAX_CLASSES = 50
# Up to this many different whole numbers are taken for classes.
MAX_NUMBERED_CLASSES = 10
# Node columns that say how to draw a graph.
_DRAWING = frozenset(("x", "y", "z", "size", "r", "g", "b", "shape_type", "color", "colour"))


def label_columns(data: Dataset) -> list[str]:
    """The columns that could be learned: numbers, or a few repeated words."""

    def learnable(column: Sequence[str]) -> bool:
        given = [gist(text) for text in column if not is_missing(text)]
        kinds = len(set(given))
        return kinds > 1 and (
            is_numeric(column[:1000]) or kinds <= min(MAX_CLASSES, len(given) / 2)
        )

    drawing = () if data.molecules else _DRAWING
    return [
        n for n, column in data.columns.items() if n.lower() not in drawing and learnable(column)
    ]


def computed_targets(data: Dataset) -> dict[str, str]:
    """Targets that need no labels, with their titles."""
    if data.molecules:
        return {name: title for name, (title, _) in ATOM_TARGETS.items()}
    return {COMMUNITIES: "Detected communities (computed)"}


def with_target(data: Dataset, target: str | None = None, kind: str | None = None) -> Dataset:
    """Label a file's data with one of its columns, or with a computed target.

    `kind` is `"regression"` or `"classes"`. Without it, words and a few whole numbers are classes.
    """
    if kind not in (None, *KINDS):
        raise GatvizError(f"kind must be 'regression' or 'classes', not {kind!r}.")
    name = find_column([*data.columns, *computed_targets(data)], target or _only_target(data))
    if name in data.feature_columns:
        raise GatvizError(
            f"{name!r} is a feature, so it cannot be the target too. Choose one role."
        )
    if name in data.columns:
        task, labels, notes = _from_column(data.columns[name], name, kind, bool(data.molecules))
    elif data.molecules:
        task = Task("node", "regression", "rmse", (ATOM_TARGETS[name][0],), target=name)
        labels = atom_labels(data, name)
        notes = ["The target is computed by RDKit for each atom, and not measured."]
    else:
        task, labels, _ = _from_column(communities(data), name, "classes", False)
        notes = ["The labels are communities detected by the Louvain method, not ground truth."]
    labelled = replace(data, task=task, labels=labels, splits={})
    if gaps := len(labels) - len(labelled.labelled()):
        notes.append(
            f"{gaps:,} of {len(labels):,} have no {name!r}, and are not trained or scored on."
        )
    return replace(labelled, notes=(*data.notes, *notes))


def _only_target(data: Dataset) -> str:
    columns = [name for name in label_columns(data) if name not in data.feature_columns]
    if len(columns) > 1:
        raise GatvizError(
            f"Choose a target: {listed(columns)}; or a computed one: "
            f"{listed([*computed_targets(data)])}."
        )
    return (columns or [*computed_targets(data)])[0]


def _from_column(
    column: Sequence[str], name: str, kind: str | None, molecules: bool
) -> tuple[Task, torch.Tensor, list[str]]:
    task = Task("graph" if molecules else "node", "regression", "rmse", (name,), target=name)
    notes: list[str] = []
    if is_numeric(column):
        values, notes = parse_numbers(column, name)
        known = values[~np.isnan(values)]
        few = (
            len(set(known)) <= min(MAX_NUMBERED_CLASSES, len(known) / 2) and (known % 1 == 0).all()
        )
        if kind == "regression" or (kind is None and not few):
            return (
                task,
                torch.from_numpy(values).float()[:, None],
                [f"{name!r} is learned as a quantity.", *notes],
            )
        column = ["" if np.isnan(value) else f"{value:.15g}" for value in values]
        order = [f"{value:.15g}" for value in np.unique(known)]
    elif kind == "regression":
        raise GatvizError(f"The column {name!r} holds words, so it can only be learned as classes.")
    else:
        order = _spellings(column)
    if not 2 <= len(order) <= MAX_CLASSES:
        raise GatvizError(
            f"The column {name!r} has {len(order):,} different value(s), and classes need from 2 "
            f"to {MAX_CLASSES}. Choose another target."
        )
    codes = {gist(spelling): code for code, spelling in enumerate(order)}
    labels = torch.tensor([codes.get(gist(text), NO_CLASS) for text in column])
    task = replace(task, objective="classes", metric="accuracy", outputs=tuple(order))
    # AUC needs both classes among the held-out tenth, which a small file cannot promise.
    if len(order) == 2 and labels[labels != NO_CLASS].bincount().min() >= 50:
        task = replace(task, metric="auc")
    return task, labels, [f"{name!r} is learned as {len(order)} classes.", *notes]


def _spellings(column: Sequence[str]) -> list[str]:
    """Each class once, in its commonest spelling."""
    commonest: dict[str, str] = {}
    for text, _ in Counter(text for text in column if not is_missing(text)).most_common():
        commonest.setdefault(gist(text), text)
    return [commonest[key] for key in sorted(commonest)]


def labelled_for(data: Dataset, task: Task) -> Dataset:
    """A file's data with the labels that a model was trained to predict, if it has them."""
    if data.task or not task.target:
        return data
    try:
        found = with_target(data, task.target, task.objective)
    except GatvizError:
        return data
    return found if found.task and found.task.outputs == task.outputs else data
