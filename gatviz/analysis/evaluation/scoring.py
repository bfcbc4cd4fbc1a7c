"""Scoring records on their held-out examples, with intervals."""

import numpy as np
import torch

from gatviz.analysis.statistics.intervals import quantiles
from gatviz.attention.record import Attention
from gatviz.catalogue.metrics import lower_is_better
from gatviz.core.errors import GatvizError
from gatviz.data.splits import split_for
from gatviz.training.metrics import reported_score, score

RESAMPLES = 400


def held_out(attention: Attention) -> np.ndarray:
    """The rows of `outputs` that are in the test set; if none is, all that have a label."""
    data = attention.data
    if not attention.fits_labels:
        return np.empty(0, dtype=int)
    pools = [data.labelled()]
    if split := split_for(data, attention.card):
        pools.insert(0, split.test)
    found = (
        np.flatnonzero(np.isin(attention.examples, pool.numpy()) & attention.predicted)
        for pool in pools
    )
    return next((rows for rows in found if len(rows)), np.empty(0, dtype=int))


class Scoring:
    def __init__(self, attention: Attention) -> None:
        if not attention.config.task.objective.predicts:
            raise GatvizError("This needs a prediction. Say what the model gives, with returns=.")
        self.examples = attention.examples[held_out(attention)]
        if not len(self.examples) or attention.data.labels is None:
            raise GatvizError(
                "This needs labels that fit the model's outputs, and the data has none."
            )
        self.metric = attention.config.task.metric
        self.labels = attention.data.labels[self.examples]
        self.sign = -1 if lower_is_better(self.metric) else 1
        if np.isnan(reported_score(self.metric, self._outputs(attention), self.labels)):
            lack = attention.config.task.objective.unscorable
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
        if not np.isin(self.examples, record.examples[record.predicted]).all():
            raise GatvizError(
                "Models can be compared only on the same examples. Record both on them."
            )
        return torch.from_numpy(record.outputs[np.searchsorted(record.examples, self.examples)])
