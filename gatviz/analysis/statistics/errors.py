"""Which of a record's predictions can be scored, and how wrong each is."""

import numpy as np

from gatviz.attention.record import Attention
from gatviz.data.held_out import known_split


def held_out(attention: Attention) -> np.ndarray:
    """The rows of `outputs` that have a label which the model is known never to have seen."""
    if not attention.fits_labels:
        return np.empty(0, dtype=int)
    test = known_split(attention.data, attention.card).test.numpy()
    return np.flatnonzero(np.isin(attention.examples, test) & attention.predicted)


def errors(attention: Attention) -> np.ndarray:
    """For each row of `outputs`, how wrong it is; NaN if it has no exact label.

    Several quantities each count in their own standard deviations.
    """
    task, data = attention.config.task, attention.data
    if not attention.fits_labels or data.labels is None:
        return np.full(len(attention.outputs), np.nan)
    relative = task.metric == "relative-rmse"
    scale = np.ma.masked_invalid(data.labels.double().numpy()).std(0) if relative else np.ones(1)
    return task.objective.errors(attention.prediction, attention.labels, scale)
