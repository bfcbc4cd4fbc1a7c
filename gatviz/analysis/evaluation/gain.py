"""What a model's attention is worth on held-out examples, and which part of it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from torch import Tensor

from gatviz.analysis.evaluation.controls import (
    MIN_SEEDS,
    Controls,
    SeedScores,
    as_controls,
    unfairness,
)
from gatviz.analysis.evaluation.scoring import Scoring, trained_elsewhere
from gatviz.analysis.statistics.intervals import difference_margin
from gatviz.analysis.statistics.shares import layers_of
from gatviz.attention.adapters.adapter import rerun
from gatviz.attention.record import Attention
from gatviz.core.interventions import Change

if TYPE_CHECKING:
    import pandas as pd

PARTS = ("its own weight", "choosing among neighbours")


class Comparison(NamedTuple):
    """A positive gain is better, whichever way the metric runs."""

    score: float
    their_score: float
    gain: float
    low: float
    high: float


def attention_gain(attention: Attention, uniform: Controls = None) -> pd.DataFrame:
    """`against, score, their_score, gain, low, high`, with a 95% interval over held-out examples.

    The rows are the same model with its weights "forced uniform"; `uniform`, a record of the same
    examples by a model that was "trained uniform"; and the same model with "equal neighbours",
    where each node keeps its weight on itself. A positive gain is better. With too few examples
    the interval is NaN. For several `uniform` records it also covers their spread.
    `attrs["note"]` names an unfair control, or a model that was trained on other data.
    """
    import pandas as pd

    controls, gains = as_controls(attention, uniform), Gains(attention)
    rows = {"forced uniform": gains.compare(attention, gains.forced)}
    if controls:
        rows["trained uniform"] = gains.over_trained(controls)
    rows["equal neighbours"] = gains.choosing
    table = pd.DataFrame(rows.values(), pd.Index(rows, name="against")).reset_index()
    notes = (unfairness(attention, controls), trained_elsewhere(attention))
    table.attrs["note"] = " ".join(filter(None, notes))
    return table


def gain_parts(attention: Attention) -> pd.DataFrame:
    """`part, gain, low, high`: the two parts that add up to the gain over forced uniform weights.

    "its own weight" is the step from uniform weights to each node's learned weight on itself, with
    equal neighbours. "choosing among neighbours" is the step from there to the model as it is.
    """
    return Gains(attention).parts()


class Gains:
    def __init__(self, attention: Attention) -> None:
        self.attention, self.scoring = attention, Scoring(attention)
        self.forced = self._in_every_layer(Change.force_uniform)
        self.equal = self._in_every_layer(Change.equal_neighbours)

    @cached_property
    def own_weight(self) -> Comparison:
        return self.compare(self.equal, self.forced)

    @cached_property
    def choosing(self) -> Comparison:
        return self.compare(self.attention, self.equal)

    def parts(self) -> pd.DataFrame:
        import pandas as pd

        table = pd.DataFrame([self.own_weight, self.choosing]).assign(part=PARTS)
        return table[["part", "gain", "low", "high"]]

    def compare(self, record: Attention, rival: Attention | Tensor) -> Comparison:
        scoring = self.scoring
        scores = (scoring.score(record), scoring.score(rival))
        return Comparison(*scores, scoring.gain(record, rival), *scoring.interval(record, rival))

    def over_trained(
        self, controls: list[Attention], seeds: SeedScores | None = None
    ) -> Comparison:
        """Of mean scores. The interval is the wider of those over examples and over seeds."""
        pairs = np.array([self.compare(self.attention, each) for each in controls or [self.forced]])
        mean = Comparison(*pairs.mean(0).tolist())
        seeds = seeds or SeedScores((mean.score,), tuple(pairs[:, 1]))
        ours, theirs = np.array(seeds.ours), np.array(seeds.uniform)
        margin = difference_margin(ours, theirs) if len(theirs) >= MIN_SEEDS else 0.0
        gain = self.scoring.sign * float(ours.mean() - theirs.mean())
        below, above = np.maximum([mean.gain - mean.low, mean.high - mean.gain], margin).tolist()
        return Comparison(
            float(ours.mean()), float(theirs.mean()), gain, gain - below, gain + above
        )

    def _in_every_layer(self, change: Callable[[int], Change]) -> Attention:
        return rerun(self.attention, *map(change, range(len(layers_of(self.attention)))))
