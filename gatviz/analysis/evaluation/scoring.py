"""Scoring records on their held-out examples, with intervals."""

import numpy as np
import torch

from gatviz.attention.record import Attention
from gatviz.catalogue.metrics import lower_is_better
from gatviz.core.errors import GatvizError
from gatviz.data.splits import get_split, split_names
from gatviz.training.objectives import reported_score, score

RESAMPLES = 400


def held_out(attention: Attention) -> np.ndarray:
    """The rows of `outputs` that are in the test set; if none is, all that have a label."""
    data = attention.data
    if not attention.fits_labels:
        return np.empty(0, dtype=int)
    pools = [data.labelled()]
    split = attention.card.split if attention.card else next(iter(data.splits), "")
    if split in split_names(data):
        pools.insert(0, get_split(data, split).test)
    found = (np.flatnonzero(np.isin(attention.examples, pool.numpy())) for pool in pools)
    return next((rows for rows in found if len(rows)), np.empty(0, dtype=int))


def errors(attention: Attention) -> np.ndarray:
    """For each row of `outputs`, how wrong it is; NaN if it has no exact label.

    Several quantities each count in their own standard deviations.
    """
    task, data = attention.config.task, attention.data
    if not attention.fits_labels or data.labels is None:
        return np.full(len(attention.outputs), np.nan)
    prediction, labels = attention.prediction, attention.labels
    if task.objective == "classes":
        return np.where(labels < 0, np.nan, 1 - prediction[np.arange(len(labels)), labels])
    apart = np.ma.masked_invalid(np.abs(prediction - labels))
    if task.metric == "relative-rmse":
        apart = apart / np.ma.masked_invalid(data.labels.double().numpy()).std(0)
    return np.ma.filled(apart.mean(1), np.nan)


class Scoring:
    def __init__(self, attention: Attention) -> None:
        self.examples = attention.examples[held_out(attention)]
        if not len(self.examples) or attention.data.labels is None:
            raise GatvizError(
                "This needs labels that fit the model's outputs, and the data has none."
            )
        self.metric = attention.config.task.metric
        self.labels = attention.data.labels[self.examples]
        self.sign = -1 if lower_is_better(self.metric) else 1
        if np.isnan(reported_score(self.metric, self._outputs(attention), self.labels)):
            lack = "too few exact values" if self.sign < 0 else "only one class"
            raise GatvizError(f"The examples to score hold {lack}, so they give no score.")

    def score(self, record: Attention) -> float:
        return float(score(self.metric, self._outputs(record), self.labels))

    def gain(self, record: Attention, rival: Attention) -> float:
        return self.sign * (self.score(record) - self.score(rival))

    def interval(self, record: Attention, rival: Attention) -> tuple[float, float]:
        """A paired bootstrap of the gain."""
        pair, count = (self._outputs(record), self._outputs(rival)), len(self.examples)
        draws = torch.from_numpy(np.random.default_rng(0).integers(count, size=(RESAMPLES, count)))
        scores = np.array(
            [
                [float(score(self.metric, each[rows], self.labels[rows])) for each in pair]
                for rows in draws
            ]
        )
        return quantiles(self.sign * (scores[:, 0] - scores[:, 1]))

    def _outputs(self, record: Attention) -> torch.Tensor:
        if not np.isin(self.examples, record.examples).all():
            raise GatvizError(
                "Models can be compared only on the same examples. Record both on them."
            )
        return torch.from_numpy(record.outputs[np.searchsorted(record.examples, self.examples)])


def mean_interval(values: np.ndarray) -> tuple[float, float, float]:
    """The mean of what is not NaN, and its 95% interval by Student's t."""
    from scipy.special import stdtrit

    known = values[~np.isnan(values)]
    if len(known) < 2:
        return float(known.mean()) if len(known) else np.nan, np.nan, np.nan
    reach = stdtrit(len(known) - 1, 0.975) * known.std(ddof=1) / np.sqrt(len(known))
    return float(known.mean()), float(known.mean() - reach), float(known.mean() + reach)


def quantiles(samples: np.ndarray) -> tuple[float, float]:
    known = samples[~np.isnan(samples)]
    low, high = np.quantile(known, [0.025, 0.975]) if len(known) else (np.nan, np.nan)
    return float(low), float(high)
