"""Each model's prediction, beside the true label."""

import numpy as np

from gatviz.attention.record import Attention
from gatviz.config import Task
from gatviz.data.dataset import NO_CLASS
from gatviz.data.splits import get_split, role_of, split_names
from gatviz.scene.scales import share_text
from gatviz.scene.types import Verdict


def verdicts(records: dict[str, Attention], node: int) -> list[Verdict]:
    """`records` are by the name to show, the main model first."""
    main = next(iter(records.values()))
    task, data = main.config.task, main.data
    example = int(main.examples[main.row_of(node)])
    truth = _truth(main, example)
    found = [_predicted(who, record, node, truth) for who, record in records.items()]
    if truth is None:
        return found
    who = "Measured" if task.objective == "regression" else "True"
    if task.target and task.target not in data.columns:
        who = "Computed"
    what = _true_text(task, truth, data.task.outputs if data.task else ())
    return [Verdict(who=who, what=what, detail=_role(main, example), right=None), *found]


def quantity(values: np.ndarray, task: Task) -> str:
    shown = [f"{value:.2f}" for value in values[:3]] + ["…"] * (len(values) > 3)
    return f"{', '.join(shown)} {task.unit}".strip().replace("-", "−")


def _truth(attention: Attention, example: int) -> np.ndarray | None:
    data, task = attention.data, attention.config.task
    if not attention.fits_labels or data.labels is None:
        return None
    label = data.labels[example].numpy()
    known = label != NO_CLASS if task.objective == "classes" else np.isfinite(label).all()
    return label if known else None


def _true_text(task: Task, truth: np.ndarray, classes: tuple[str, ...]) -> str:
    if task.objective == "classes":
        return classes[int(truth)]
    return f"{int(truth.sum())} labels" if task.objective == "multilabel" else quantity(truth, task)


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


def _predicted(who: str, attention: Attention, node: int, truth: np.ndarray | None) -> Verdict:
    task = attention.config.task
    rows = [0] if task.level == "graph" else np.flatnonzero(attention.nodes == node)
    if not len(rows):
        return Verdict(who=who, what="Not recorded", detail="", right=None)
    row = attention.prediction[rows[0]]
    if task.objective == "regression":
        detail = f"predicted {task.outputs[0]}" if len(task.outputs) == 1 else "outputs"
        return Verdict(who=who, what=quantity(row, task), detail=detail, right=None)
    if task.objective == "multilabel":
        hits = "" if truth is None else f"{int(truth[row > 0.5].sum())} of them true"
        return Verdict(who=who, what=f"{int((row > 0.5).sum())} labels", detail=hits, right=None)
    best = int(row.argmax())
    right = None if truth is None else best == int(truth)
    detail = f"{share_text(row[best])} sure" + {True: ", right", False: ", wrong", None: ""}[right]
    return Verdict(who=who, what=task.outputs[best], detail=detail, right=right)
