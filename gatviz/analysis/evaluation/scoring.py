"""Scoring records on their held-out examples, with intervals."""

from collections.abc import Iterator

import numpy as np
import torch

from gatviz.analysis.statistics.errors import held_out
from gatviz.analysis.statistics.intervals import paired_proportions, quantiles
from gatviz.attention.record import Attention
from gatviz.catalogue.metrics import lower_is_better
from gatviz.core.errors import GatvizError
from gatviz.data.held_out import known_split
from gatviz.data.splits import MIN_GRAPHS
from gatviz.training.metrics import reported_score, score
from gatviz.training.provenance import other_training_data

__all__ = ["MIN_SCORED", "Scoring", "held_out", "trained_elsewhere", "why_none_held_out"]

RESAMPLES = 400
# A bootstrap of fewer examples gives intervals that are far too narrow.
MIN_SCORED = 20


def why_none_held_out(attention: Attention) -> str:
    if not attention.fits_labels:
        return "This needs labels that fit the model's outputs, and the data has none."
    data = attention.data
    # A saved record keeps only its own graphs' part of a split.
    if len(known_split(data, attention.card).test) or (data.held is not None and data.splits):
        return "This record has no held-out example to score. Use gatviz.survey."
    return (
        "No example is known to be held out, so none is scored. Mark those that the model never "
        "saw, with a test_mask or a split column."
    )


def trained_elsewhere(attention: Attention) -> str:
    """A sentence, if the model is known to have been trained on other data than the record's."""
    other = attention.card and other_training_data(attention.card, attention.data)
    return f"It was trained on {other}." if other else ""


class Scoring:
    """A rival is a record, or its outputs for `examples`."""

    def __init__(self, attention: Attention) -> None:
        task, data = attention.config.task, attention.data
        if not task.objective.predicts:
            raise GatvizError("This needs a prediction. Say what the model gives, with returns=.")
        self.examples = attention.examples[held_out(attention)]
        if not len(self.examples) or data.labels is None:
            raise GatvizError(why_none_held_out(attention))
        self.metric = task.metric
        self.labels = data.labels[self.examples]
        self.sign = -1 if lower_is_better(self.metric) else 1
        if np.isnan(reported_score(self.metric, self._outputs(attention), self.labels)):
            lack = task.objective.unscorable
            raise GatvizError(f"The examples to score hold {lack}, so they give no score.")
        graphs = task.level.graphs_of(data.graph, torch.from_numpy(self.examples)).numpy()
        # The nodes of one graph err together, so where there are many graphs those are resampled.
        by_graph = len(np.unique(graphs)) >= MIN_GRAPHS or len(data.molecules)
        self._starts = np.unique(graphs if by_graph else self.examples, return_index=True)[1]

    @property
    def count(self) -> int:
        """How many independent examples there are."""
        return len(self._starts)

    @property
    def by_graph(self) -> bool:
        return self.count < len(self.examples)

    def score(self, record: Attention | torch.Tensor) -> float:
        return float(score(self.metric, self._outputs(record), self.labels))

    def gain(self, record: Attention, rival: Attention | torch.Tensor) -> float:
        return self.sign * (self.score(record) - self.score(rival))

    def interval(self, record: Attention, rival: Attention | torch.Tensor) -> tuple[float, float]:
        """Of the gain, paired over the examples. NaN if they are too few."""
        if self.count < (MIN_GRAPHS if self.by_graph else MIN_SCORED):
            return np.nan, np.nan
        pair = (self._outputs(record), self._outputs(rival))
        if self.metric == "accuracy" and not self.by_graph:
            return paired_proportions(*((each.argmax(1) == self.labels).numpy() for each in pair))
        scores = np.array(
            [
                [float(score(self.metric, each[rows], self.labels[rows])) for each in pair]
                for rows in self._resamples()
            ]
        )
        low, high = quantiles(self.sign * (scores[:, 0] - scores[:, 1]))
        if np.isclose(low, high, rtol=0, atol=1e-12) and self.sign > 0:
            # The rule of three: what n examples never show may still happen in 3 of every n.
            return max(low - 3 / self.count, -1), min(high + 3 / self.count, 1)
        return low, high

    def _resamples(self) -> Iterator[torch.Tensor]:
        sizes = np.diff(self._starts, append=len(self.examples))
        generator = np.random.default_rng(0)
        for _ in range(RESAMPLES):
            times = np.bincount(generator.integers(self.count, size=self.count), None, self.count)
            yield torch.from_numpy(np.arange(len(self.examples)).repeat(times.repeat(sizes)))

    def _outputs(self, record: Attention | torch.Tensor) -> torch.Tensor:
        if isinstance(record, torch.Tensor):
            return record
        if not np.isin(self.examples, record.examples[record.predicted]).all():
            raise GatvizError(
                "Models can be compared only on the same examples. Record both on them."
            )
        return torch.from_numpy(record.outputs[np.searchsorted(record.examples, self.examples)])
