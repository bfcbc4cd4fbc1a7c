"""The verdict's second question: does choosing among neighbours help?"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gatviz.analysis.evaluation.answers import Answer, interval_text, require_attention, too_few
from gatviz.analysis.evaluation.controls import (
    MIN_SEEDS,
    Controls,
    SeedScores,
    as_controls,
    shipped_seeds,
    unfairness,
)
from gatviz.analysis.evaluation.gain import Comparison, Gains
from gatviz.analysis.evaluation.scoring import MIN_SCORED, trained_elsewhere
from gatviz.attention.record import Attention
from gatviz.catalogue.metrics import METRICS, lower_is_better, score_text
from gatviz.core.tasks import Task
from gatviz.core.wording import number_text
from gatviz.data.splits import MIN_GRAPHS

RELIES = "It relies on its choice of neighbours, but"
LINEAR = "a linear model of each node and its neighbours' mean"
NONLINEAR = "a small network on each node and its neighbours' mean"
# As a share of the model's error.
WIDE_MARGIN = 0.2


class Help(NamedTuple):
    answer: str
    reason: str
    parts: pd.DataFrame | None = None  # as from `gain_parts`


def helps(attention: Attention, uniform: Controls = None, seeds: SeedScores | None = None) -> Help:
    """Yes if equal neighbours cost the model, it beats uniform training, and is not outdone.

    `seeds` are by default the shipped scores, or else those of the records.
    """
    require_attention(attention)
    controls, gains = as_controls(attention, uniform), Gains(attention)
    if np.isnan(gains.choosing.low):
        return Help("unclear", _too_few(gains))
    words = _Words(attention.config.task)
    trained, about_trained = _against_trained(gains, controls, seeds, words)
    answer, gist = _decide(gains, trained, words)
    sentences = (gist, words.split(gains), about_trained, trained_elsewhere(attention))
    return Help(answer, " ".join(filter(None, sentences)), gains.parts())


class _Words:
    def __init__(self, task: Task) -> None:
        self.metric, self.unit = task.metric, task.unit
        self.lower = lower_is_better(task.metric)

    def score(self, value: float) -> str:
        return score_text(self.metric, value)

    def change(self, found: Comparison) -> str:
        """In the metric's own direction, so that a rise in RMSE is never called a gain."""
        sign = -1 if self.lower else 1
        low, high = sorted((sign * found.low, sign * found.high))
        points = " points" * (self.metric == "accuracy")
        return self._signed(sign * found.gain) + points + interval_text(low, high, self._signed)

    def split(self, gains: Gains) -> str:
        own, choosing = gains.own_weight, gains.choosing
        ours, equal = self.score(choosing.score), self.score(own.their_score)
        if self.metric != "accuracy":
            name = " ".join(filter(None, (METRICS[self.metric], ours, self.unit)))
            ours = name + " (lower is better)" * self.lower
        return (
            f"Attention gets {ours}; with equal weights it would get {equal}. Listening to itself "
            f"accounts for {self.change(own)}, and choosing among neighbours for "
            f"{self.change(choosing)}."
        )

    def _signed(self, value: float, more: int = 0) -> str:
        if self.metric != "accuracy":
            return number_text(round(value, 12), signed=True, figures=2 + more)
        return f"{100 * value:+.{1 + more}f}".replace("-", "−") if value else "0.0"


def _decide(gains: Gains, trained: Comparison | None, words: _Words) -> Answer:
    own, choosing = gains.own_weight, gains.choosing
    if choosing.high < 0:
        return Answer("no", "It does better with equal neighbours.")
    if choosing.low <= 0 and own.low > 0:
        return Answer("no", "Listening to itself helps; choosing among neighbours is not shown to.")
    if choosing.low <= 0:
        return Answer("no", "Choosing among neighbours makes no measurable difference.")
    if trained and trained.low <= 0:
        return Answer("unclear", f"{RELIES} is not shown to beat training without attention.")
    linear = _against_linear(gains)
    rival = f"{LINEAR} gets {words.score(linear.their_score)}" if linear else ""
    if linear and _outdone(linear, words.lower):
        return Answer("unclear", f"{RELIES} does not need it: {rival}.")
    if (nonlinear := _against_linear(gains, nonlinear=True)) and _outdone(nonlinear, words.lower):
        score = words.score(nonlinear.their_score)
        return Answer("unclear", f"{RELIES} does not need it: {NONLINEAR} gets {score}.")
    if trained is None:
        return Answer("unclear", f"{RELIES} a model trained without attention might do as well.")
    caveat = f", though {rival}" if linear and linear.low <= 0 else ""
    return Answer("yes", f"Attention matters here: choosing among neighbours helps it{caveat}.")


def _against_linear(gains: Gains, nonlinear: bool = False) -> Comparison | None:
    # SciPy's optimisers are slow to import, and most verdicts are reached without them.
    from gatviz.analysis.evaluation.linear_rival import linear_outputs

    outputs = linear_outputs(gains.attention, gains.scoring.examples, nonlinear)
    return None if outputs is None else gains.compare(gains.attention, outputs)


def _outdone(found: Comparison, score_is_error: bool) -> bool:
    """Measurably, or by a wide margin that a small test set cannot confirm."""
    ours, theirs = (each if score_is_error else 1 - each for each in found[:2])
    return found.high < 0 or theirs <= (1 - WIDE_MARGIN) * ours


def _against_trained(
    gains: Gains, controls: list[Attention], seeds: SeedScores | None, words: _Words
) -> tuple[Comparison | None, str]:
    """An unfair control is named, and counts for nothing."""
    if unfair := unfairness(gains.attention, controls):
        return None, unfair
    if not (seeds and seeds.ours and len(seeds.uniform) >= MIN_SEEDS):
        seeds = shipped_seeds(gains.attention, controls)
    if not (controls or seeds):
        return None, ""
    found = gains.over_trained(controls, seeds)
    ours, theirs = map(len, seeds) if seeds else (1, len(controls))
    score, their_score = words.score(found.score), words.score(found.their_score)
    if theirs < MIN_SEEDS:
        runs = "One uniform training gets" if theirs == 1 else "Two uniform trainings average"
        return found, f"{runs} {their_score}; it takes more seeds to rank the two methods."
    if ours == theirs:
        return found, (
            f"Over {ours} seeds, attention averages {score} and uniform training {their_score}: "
            f"{words.change(found)}."
        )
    who = "this model gets" if ours == 1 else f"{ours} seeds with attention average"
    return found, (
        f"Uniform training averages {their_score} over {theirs} seeds, and {who} {score}: "
        f"{words.change(found)}."
    )


def _too_few(gains: Gains) -> str:
    scoring, domain = gains.scoring, gains.attention.data.domain
    if scoring.by_graph:
        return too_few(scoring.count, f"held-out {domain.graph_noun}", MIN_GRAPHS)
    noun = gains.attention.config.task.level.noun(domain.node_noun, domain.graph_noun)
    return too_few(scoring.count, f"held-out {noun}", MIN_SCORED)
