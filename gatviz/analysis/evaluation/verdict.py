"""The verdict: three questions, answered in plain words from measurements."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gatviz.analysis.evaluation.faithfulness import faithfulness
from gatviz.analysis.evaluation.what_if import attention_gain
from gatviz.analysis.statistics.flatness import furthest_layer
from gatviz.analysis.statistics.intervals import mean_interval
from gatviz.attention.record import Attention
from gatviz.catalogue.metrics import METRICS, score_text
from gatviz.core.errors import GatvizError
from gatviz.core.flatness import FLAT, is_flat
from gatviz.core.wording import number_text

QUESTIONS = ("Is it different from uniform?", "Does it help?", "Does it explain?")


class Answer(NamedTuple):
    answer: str  # yes, no, unclear or unavailable
    reason: str


def verdict(
    attention: Attention, uniform: Attention | None = None, examples: int = 40
) -> pd.DataFrame:
    """`question, answer, reason`. Nothing is claimed that lies inside its 95% interval.

    `uniform` is a record of the same examples by a model that was trained with uniform weights.
    """
    task = attention.config.task
    steps = (
        lambda: is_different(attention),
        lambda: helps(attention_gain(attention, uniform), task.metric, task.unit),
        lambda: explains(faithfulness(attention, examples)),
    )
    rows = []
    for question, step in zip(QUESTIONS, steps, strict=True):
        try:
            rows.append((question, *step()))
        except GatvizError as error:
            rows.append((question, "unavailable", str(error)))
    return pd.DataFrame(rows, columns=["question", *Answer._fields])


def is_different(attention: Attention) -> Answer:
    """By the layer that departs most, so that flat layers do not hide one that is not."""
    layer, distances = furthest_layer(attention)
    if not len(distances):
        return Answer("no", "No node has more than one sender, so there is nothing to choose.")
    mean, low, high = mean_interval(distances)
    moves = f"{mean:.1%} of a node's weight moves from uniform"
    moves += "" if np.isnan(low) else f" ({max(low, 0):.1%} to {high:.1%})"
    if is_flat(high):
        return Answer("no", f"It is nearly flat. Even in layer {layer}, only {moves}.")
    if low > FLAT:
        return Answer("yes", f"In layer {layer}, {moves}.")
    return Answer(
        "unclear",
        f"In layer {layer}, {moves}, which is close to the {FLAT:.0%} that counts as flat.",
    )


def helps(gains: pd.DataFrame, metric: str, unit: str = "") -> Answer:
    rivals = list(gains.itertuples())
    facts = [f"The {METRICS[metric]} is {score_text(metric, rivals[0].score)} {unit}".strip() + "."]
    for rival, lead in zip(
        rivals, ("With weights forced uniform it is", "A model trained uniform gets"), strict=False
    ):
        gain, low, high = (
            _gain_text(metric, value) for value in (rival.gain, rival.low, rival.high)
        )
        facts.append(
            f"{lead} {score_text(metric, rival.their_score)}: a gain of {gain} ({low} to {high})."
        )
    relies, fair = rivals[0].low > 0, rivals[-1]
    if len(rivals) == 1 and relies:
        answer, gist = (
            "unclear",
            "The model relies on it, but one trained without it might do as well.",
        )
    elif relies and fair.low > 0:
        answer, gist = "yes", "Attention matters here."
    elif fair.high < 0:
        answer, gist = "no", "Uniform weights do better."
    elif relies:
        answer, gist = (
            "unclear",
            "The model relies on it, but is not measurably better than one trained without it.",
        )
    else:
        answer, gist = "no", "Taking it away makes no measurable difference."
    return Answer(answer, " ".join([gist, *facts]))


def explains(table: pd.DataFrame) -> Answer:
    methods = table[~table.control].set_index("method")
    read = methods[methods.index.isin(["raw attention", "flow"])]

    def agreement(name: str) -> str:
        row = methods.loc[name]
        return f"{name} at {row.agreement:.2f} ({row.low:.2f} to {row.high:.2f})".replace("-", "−")

    if methods.examples.iloc[0] < 2:
        return Answer("unclear", "One example gives no interval. Record more.")
    winners = read.index[read.beats_controls].tolist()
    gist = "Neither raw attention nor flow beats both controls at ranking what removal does."
    if "flow" not in read.index:
        gist = "Raw attention does not beat both controls at ranking what removal does."
    if winners:
        gist = (
            "It ranks what removal does better than both controls: "
            f"{' and '.join(map(agreement, winners))}."
        )
    others = methods.drop(read.index).query("beats_controls")
    if len(others):
        gist += (
            " Of the other methods that beat them, the highest is "
            f"{agreement(others.agreement.idxmax())}."
        )
    return Answer("yes" if winners else "no", gist)


def _gain_text(metric: str, gain: float) -> str:
    if metric == "accuracy":
        return f"{100 * gain:+.1f}".replace("-", "−")
    return number_text(gain, signed=True, figures=2)
