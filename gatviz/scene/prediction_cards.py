"""Each model's prediction, beside the true label."""

from collections.abc import Sequence

import numpy as np

from gatviz.attention.record import Attention
from gatviz.catalogue.metrics import number_text
from gatviz.core.config import Task
from gatviz.core.wording import counted
from gatviz.data.dataset import NO_CLASS, Dataset
from gatviz.data.splits import get_split, role_of, split_names
from gatviz.scene.styles.scales import share_text
from gatviz.scene.types import PredictionCard

MAX_SHOWN = 3
GAP = "no value"


def verdicts(records: dict[str, Attention], node: int) -> list[PredictionCard]:
    """`records` are by the name to show, the main model first."""
    main = next(iter(records.values()))
    task, data = main.config.task, main.data
    example = int(main.examples[main.row_of(node)])
    truth = _truth(main, example)
    found = [_predicted(who, record, node, truth) for who, record in records.items()]
    if truth is None:
        return found
    who = "Measured" if task.objective == "regression" else "True"
    if (
        task.target
        and not task.targets
        and task.target.casefold() not in map(str.casefold, data.columns)
    ):
        who = "Computed"
    what = _true_text(task, truth, data)
    return [PredictionCard(who=who, what=what, detail=_role(main, example), right=None), *found]


def _quantities(texts: list[str], task: Task) -> str:
    shown = [
        text if text == GAP else f"{text} {task.unit_of(output)}".strip()
        for output, text in enumerate(texts[:MAX_SHOWN])
    ]
    return _first_few(shown, len(texts))


def _first_few(texts: Sequence[str], count: int) -> str:
    return "; ".join([*texts[:MAX_SHOWN], *["…"] * (count > MAX_SHOWN)])


def _labels_text(holds: np.ndarray, task: Task) -> str:
    """A user's own columns go by their names, while they are few."""
    names = [task.outputs[output] for output in np.flatnonzero(holds)]
    named = task.targets and 0 < len(names) <= MAX_SHOWN
    return "; ".join(names) if named else counted(len(names), "label")


def _value_text(low: float, high: float) -> str:
    """Of a value, a bound, a range or a gap."""
    if not np.isfinite([low, high]).any():
        return GAP
    if np.isinf(low) or np.isinf(high):
        return f"< {number_text(high)}" if np.isinf(low) else f"> {number_text(low)}"
    return number_text(low) if low == high else f"{number_text(low)} to {number_text(high)}"


def _truth(attention: Attention, example: int) -> np.ndarray | None:
    data, task = attention.data, attention.config.task
    if not attention.fits_labels or data.labels is None:
        return None
    label = (data.labels if data.bounds is None else data.bounds)[example].numpy()
    known = label != NO_CLASS if task.objective == "classes" else np.isfinite(label).any()
    return label if known else None


def _true_text(task: Task, truth: np.ndarray, data: Dataset) -> str:
    if task.objective == "classes":
        return (data.task or task).outputs[int(truth)]
    if task.objective == "multilabel":
        unknown = int(np.isnan(truth).sum())
        return _labels_text(truth == 1, task) + f", {unknown} unknown" * bool(unknown)
    intervals = truth if truth.ndim > 1 else np.stack([truth, truth], 1)
    return _quantities([_value_text(*pair) for pair in intervals.tolist()], task)


def _role(attention: Attention, example: int) -> str:
    card, data = attention.card, attention.data
    if (
        card is None
        or (card.dataset, card.fingerprint) != (data.name, data.fingerprint)
        or card.split not in split_names(data)
    ):
        return ""
    role = role_of(example, get_split(data, card.split))
    return f"in the {role} set" if role else "not used by this split"


def _predicted(
    who: str, attention: Attention, node: int, truth: np.ndarray | None
) -> PredictionCard:
    task = attention.config.task
    rows = [0] if task.level == "graph" else np.flatnonzero(attention.nodes == node)
    if not len(rows):
        return PredictionCard(who=who, what="Not recorded", detail="", right=None)
    row = attention.prediction[rows[0]]
    if task.objective == "regression":
        named = len(task.outputs) == 1 or task.targets
        detail = f"predicted {_first_few(task.outputs, len(row))}" if named else "outputs"
        what = _quantities([number_text(value) for value in row.tolist()], task)
        return PredictionCard(who=who, what=what, detail=detail, right=None)
    if task.objective == "multilabel":
        hits = ""
        if truth is not None:
            unknown = int(np.isnan(truth[row > 0.5]).sum())
            hits = f"{int(np.nansum(truth[row > 0.5]))} of them true"
            hits += f", {unknown} unknown" * bool(unknown)
        return PredictionCard(who=who, what=_labels_text(row > 0.5, task), detail=hits, right=None)
    best = int(row.argmax())
    right = None if truth is None else best == int(truth)
    detail = f"{share_text(row[best])} sure" + {True: ", right", False: ", wrong", None: ""}[right]
    return PredictionCard(who=who, what=task.outputs[best], detail=detail, right=right)
