"""Choosing what a model learns from a user's file."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import torch

from gatviz.core.errors import GatvizError
from gatviz.core.levels import NODE
from gatviz.core.objectives import CLASSES, MULTILABEL, REGRESSION
from gatviz.core.tasks import Task
from gatviz.core.wording import listed
from gatviz.data.dataset import Dataset, find_column
from gatviz.data.readers.tables.numbers import is_missing, is_numeric
from gatviz.data.readers.tables.table import gist
from gatviz.data.targets import column_roles
from gatviz.data.targets.classes import MAX_CLASSES, read_classes, yes_or_no
from gatviz.data.targets.computed import ATOM_TARGETS, COMMUNITIES, atom_labels, communities
from gatviz.data.targets.labelling import as_classes, as_quantities, as_yes_or_no, with_split
from gatviz.data.targets.measurements import MAX_NUMBERED_CLASSES, is_measured
from gatviz.data.targets.quantities import (
    Quantity,
    on_fitting_scale,
    on_log_scale,
    plain_quantity,
    read_quantity,
)

# "log" and "linear" are a quantity on that scale; "regression" leaves the scale to the evidence.
KINDS = ("regression", "classes", "log", "linear")
# AUC needs both classes among the held-out tenth, which a smaller class cannot promise.
MIN_CLASS_FOR_AUC = 50


def label_columns(data: Dataset) -> list[str]:
    """Every column but the one that gives the split, with the likely targets first."""
    likely = _likely_targets(data)
    return [
        *likely,
        *(n for n in data.columns if n not in likely and n != data.source.split_column),
    ]


def default_target(data: Dataset) -> str | None:
    """The only likely column; with none, a computed target; with several, None."""
    likely = _likely_targets(data) or [next(iter(computed_targets(data)))]
    return likely[0] if len(likely) == 1 else None


def computed_targets(data: Dataset) -> dict[str, str]:
    """Targets that need no labels, with their titles."""
    if data.molecules:
        return {name: title for name, (title, _) in ATOM_TARGETS.items()}
    return {COMMUNITIES: "Detected communities (computed)"}


def with_target(
    data: Dataset, target: str | Sequence[str] | None = None, kind: str | None = None
) -> Dataset:
    """Label a file's data with one or several of its columns, or with a computed target.

    `kind` is `"regression"`, `"classes"`, or a quantity's scale: `"log"` or `"linear"`. Without
    it, words and a few whole numbers are classes, and a wide-ranging concentration is logged.
    """
    if kind not in (None, *KINDS):
        raise GatvizError(f"kind must be one of {listed(KINDS)}, not {kind!r}.")
    names = _chosen(data, target)
    if names[0] not in data.columns:
        return with_split(_computed(data, names[0]))
    counted = [name for name in names if _is_classes(data, name, kind, len(names) > 1)]
    if not counted:
        quantities = [_quantity(data, name, kind) for name in names]
        return with_split(as_quantities(data, _quantities_task(data, quantities), quantities))
    if len(names) == 1:
        return with_split(_classified(data, names[0], data.columns[names[0]]))
    _check_yes_or_no(data, names, counted)
    task = Task(data.domain.row_level, MULTILABEL, "auc", names, "", ", ".join(names), names)
    return with_split(as_yes_or_no(data, task))


def labelled_for(data: Dataset, task: Task) -> Dataset:
    """A file's data labelled as a model's task says: its classes, units and scales.

    Data that has no such labels comes back as it is.
    """
    if data.task or not task.target:
        return data
    with suppress(GatvizError):
        found = _as_told(data, task, _chosen(data, task.columns))
        if len(found.labelled()):
            data = found
            data = with_split(found)
    return data


def _as_told(data: Dataset, task: Task, names: tuple[str, ...]) -> Dataset:
    if task.target in computed_targets(data) and names[0] not in data.columns:
        found = _computed(data, names[0])
        return found if found.task and found.task.outputs == task.outputs else data
    if task.level != data.domain.row_level:
        return data
    if task.objective == MULTILABEL:
        return as_yes_or_no(data, task)
    if task.objective == CLASSES:
        classes = read_classes(data.columns[names[0]], names[0])
        strange = {gist(n) for n in classes.names if not is_missing(n)} - {*map(gist, task.outputs)}
        return data if strange else as_classes(data, task, classes)
    if not task.units:
        return as_quantities(data, task, [plain_quantity(data, names[0])])
    read = [read_quantity(data, name, unit) for name, unit in zip(names, task.units, strict=True)]
    scaled = [on_log_scale(data, q) if log else q for q, log in zip(read, task.logged, strict=True)]
    return as_quantities(data, task, scaled)


def _likely_targets(data: Dataset) -> list[str]:
    """Numbers, or a few repeated words, that have no other job in the file."""

    def learnable(name: str) -> bool:
        if is_measured(sample := data.columns[name][: column_roles.SAMPLE]) and any(sample):
            return len({text for text in data.columns[name] if not is_missing(text)}) > 1
        with suppress(GatvizError):
            classes = read_classes(data.columns[name], name)
            most = min(MAX_CLASSES, sum(map(bool, classes.cells)) / 2)
            return 1 < len(classes.names) <= most or is_measured(data.columns[name])
        return True

    taken = {data.source.split_column, *data.source.feature_columns}
    taken |= {*column_roles.qualifying(data, "relation"), *column_roles.qualifying(data, "unit")}
    return [
        name
        for name in data.columns
        if name not in taken
        and not column_roles.is_for_drawing(data, name)
        and learnable(name)
        and not column_roles.is_identifier(data, name)
    ]


def _chosen(data: Dataset, target: str | Sequence[str] | None) -> tuple[str, ...]:
    if target is None or target == "":
        target = default_target(data)
    if target is None:
        raise GatvizError(
            f"Choose a target: {listed(_likely_targets(data))}; or a computed one: "
            f"{listed([*computed_targets(data)])}."
        )
    wanted = [target] if isinstance(target, str) else list(target)
    offered = [*data.columns, *computed_targets(data)]
    names = tuple(dict.fromkeys(find_column(offered, name) for name in wanted))
    if not names:
        raise GatvizError("The list of targets is empty. Name a column.")
    for name in names:
        if name in data.source.feature_columns or name == data.source.split_column:
            role = "gives the split" if name == data.source.split_column else "is a feature"
            raise GatvizError(f"{name!r} {role}, so it cannot be the target too. Choose one role.")
        if len(names) > 1 and name not in data.columns:
            raise GatvizError(f"{name!r} is computed, and trains only alone. Choose it by itself.")
    return names


def _computed(data: Dataset, name: str) -> Dataset:
    if not data.molecules:
        note = "The labels are communities detected by the Louvain method, not ground truth."
        return replace(_classified(data, name, communities(data)), notes=(*data.notes, note))
    task = Task(NODE, REGRESSION, "rmse", (ATOM_TARGETS[name][0],), target=name)
    notes = (*data.notes, "The target is computed by RDKit for each atom, and not measured.")
    return replace(data, task=task, labels=atom_labels(data, name), bounds=None, notes=notes)


def _is_classes(data: Dataset, name: str, kind: str | None, among_several: bool) -> bool:
    column = data.columns[name]
    if kind == "classes":
        return True
    if not is_measured(column):
        if kind:
            raise GatvizError(
                f"The column {name!r} holds words, so it can only be learned as classes."
            )
        return True
    if kind or not is_numeric(column):
        return False
    quantity = read_quantity(data, name)
    values = np.unique(quantity.stated)
    if quantity.bounded or (quantity.unit and not set(values) <= {0, 1}):
        return False
    if among_several:
        return set(values) <= {0, 1} or set(values) == {-1, 1}
    few = len(values) <= min(MAX_NUMBERED_CLASSES, len(quantity.stated) / 2)
    return few and bool((values % 1 == 0).all())


def _classified(data: Dataset, name: str, column: Sequence[str]) -> Dataset:
    classes = read_classes(column, name)
    if len(classes.names) < 2:
        held = f"only {classes.names[0]!r}" if classes.names else "no values"
        raise GatvizError(
            f"The column {name!r} holds {held}, so there is nothing to learn. Choose another "
            "target."
        )
    if len(classes.names) > MAX_CLASSES:
        raise GatvizError(
            f"The column {name!r} has {len(classes.names):,} different values, such as "
            f"{listed(classes.names, 2)}, and the limit is {MAX_CLASSES} classes. Choose another "
            "target, or write a quantity as plain numbers."
        )
    codes = torch.from_numpy(classes.codes(classes.names))
    ranked = len(classes.names) == 2 and codes[codes >= 0].bincount().min() >= MIN_CLASS_FOR_AUC
    outputs = tuple(classes.names)
    task = Task(
        data.domain.row_level, CLASSES, "auc" if ranked else "accuracy", outputs, target=name
    )
    return as_classes(data, task, classes)


def _check_yes_or_no(data: Dataset, names: Sequence[str], counted: list[str]) -> None:
    if others := [name for name in names if name not in counted]:
        raise GatvizError(
            f"Classes ({listed(counted)}) and quantities ({listed(others)}) cannot train together. "
            "Train a model for each kind, or learn numbers as quantities with kind='regression'."
        )
    for name in names:
        classes = read_classes(data.columns[name], name).names
        answers = np.array([yes_or_no(each) for each in classes])
        if set(answers) != {0, 1} or {"0", "-1"} <= set(classes):
            raise GatvizError(
                "Columns of classes train together only if each holds both yes and no, or 1 and "
                f"0, and nothing else. {name!r} holds {listed(classes, 4)}. Leave it out."
            )


def _quantity(data: Dataset, name: str, kind: str | None) -> Quantity:
    quantity = read_quantity(data, name)
    if kind != "linear":
        quantity = (on_log_scale if kind == "log" else on_fitting_scale)(data, quantity)
    if len(np.unique(quantity.stated)) < 2:
        raise GatvizError(
            f"The column {name!r} has fewer than 2 different values, so there is nothing to "
            "learn. Choose another target."
        )
    return quantity


def _quantities_task(data: Dataset, quantities: list[Quantity]) -> Task:
    names, several = tuple(each.name for each in quantities), len(quantities) > 1
    task = Task(
        data.domain.row_level,
        REGRESSION,
        "relative-rmse" if several else "rmse",
        names,
        target=", ".join(names),
        targets=names if several else (),
        units=tuple(each.unit for each in quantities),
        logged=tuple(each.logged for each in quantities),
    )
    return task if several else replace(task, unit=task.unit_of(0))
