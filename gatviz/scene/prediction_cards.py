"""Each model's prediction, beside the true label."""

import numpy as np

from gatviz.attention.record import Attention
from gatviz.data.splits import role_of, split_for
from gatviz.scene.types import PredictionCard


def prediction_cards(records: dict[str, Attention], node: int) -> list[PredictionCard]:
    """`records` are by the name to show, the main model first."""
    main = next(iter(records.values()))
    if not main.config.task.objective.predicts:
        return []
    example = int(main.examples[main.row_of(node)])
    label = _label(main, example)
    cards = [
        _predicted(who, record, node, label)
        for who, record in records.items()
        if record.config.task.objective.predicts
    ]
    if label is None:
        return cards
    task = main.data.task or main.config.task
    columns = {name.casefold() for name in main.data.columns}
    computed = task.target and not task.targets and task.target.casefold() not in columns
    truth = PredictionCard(
        who="Computed" if computed else task.objective.truth_title,
        what=task.objective.word_truth(task, label),
        detail=_role(main, example),
        right=None,
    )
    return [truth, *cards]


def _label(attention: Attention, example: int) -> np.ndarray | None:
    data = attention.data
    if not attention.fits_labels or data.labels is None:
        return None
    label = (data.labels if data.bounds is None else data.bounds)[example]
    return label.numpy() if attention.config.task.objective.known(label[None]) else None


def _role(attention: Attention, example: int) -> str:
    card, data = attention.card, attention.data
    if card is None or (card.dataset, card.fingerprint) != (data.name, data.source.fingerprint):
        return ""
    split = split_for(data, card)
    role = split and role_of(example, split)
    return f"in the {role} set" if role else "not used by this split"


def _predicted(
    who: str, attention: Attention, node: int, label: np.ndarray | None
) -> PredictionCard:
    task = attention.config.task
    rows = np.flatnonzero(attention.examples == attention.examples_of(np.array([node])))
    if not len(rows):
        return PredictionCard(who=who, what="Not recorded", detail="", right=None)
    if np.isnan(attention.outputs[rows[0]]).all():
        return PredictionCard(who=who, what="Not predicted", detail="", right=None)
    (prediction,) = task.objective.prediction(attention.outputs[rows[:1]])
    what, detail, right = task.objective.word_prediction(task, prediction, label)
    return PredictionCard(who=who, what=what, detail=detail, right=right)
