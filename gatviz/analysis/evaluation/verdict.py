"""The verdict: three questions, answered in plain words from measurements."""

import numpy as np
import pandas as pd

from gatviz.analysis.evaluation.answers import Answer, interval_text, require_attention, too_few
from gatviz.analysis.evaluation.controls import Controls
from gatviz.analysis.evaluation.faithfulness import faithfulness
from gatviz.analysis.evaluation.helping import helps
from gatviz.analysis.statistics.flatness import furthest_layer
from gatviz.analysis.statistics.intervals import MIN_EXAMPLES, mean_interval
from gatviz.analysis.statistics.shares import Shares
from gatviz.attention.record import Attention
from gatviz.core.errors import GatvizError
from gatviz.core.flatness import FLAT, is_flat

__all__ = ["QUESTIONS", "Answer", "explains", "is_different", "require_attention", "verdict"]

QUESTIONS = ("Is it different from uniform?", "Does it help?", "Does it explain?")


def verdict(attention: Attention, uniform: Controls = None, examples: int = 40) -> pd.DataFrame:
    """`question, answer, reason`. Nothing is claimed that lies inside its 95% interval.

    `uniform` is a record of the same examples by a model that was trained with uniform weights, or
    a list of them, one for each seed.
    """
    steps = (
        lambda: is_different(attention),
        lambda: helps(attention, uniform),
        lambda: explains(faithfulness(attention, examples)),
    )
    rows = []
    for question, step in zip(QUESTIONS, steps, strict=True):
        try:
            require_attention(attention)
            rows.append((question, *step()[:2]))
        except GatvizError as error:
            rows.append((question, "unavailable", str(error)))
    return pd.DataFrame(rows, columns=["question", *Answer._fields])


def is_different(attention: Attention) -> Answer:
    """By the layer that departs most, so that flat layers do not hide one that is not."""
    require_attention(attention)
    layer, distances = furthest_layer(attention)
    if not len(distances):
        return Answer("no", "No node has more than one sender, so there is nothing to choose.")
    if distances.max() < 1e-6:
        return Answer("no", "Every recorded weight is uniform.")
    domain, level = attention.data.domain, attention.config.task.level
    count, noun = min(len(distances), len(attention.examples)), domain.node_noun
    mean, low, high = mean_interval(distances)
    if level.pooled or len(attention.data.molecules):
        shares = Shares(attention.layers[layer])
        graphs = attention.naming.locate(shares.receivers[shares.choices])[0]
        count, noun = len(np.unique(graphs)), domain.graph_noun
        mean, low, high = mean_interval(distances, graphs)
    moves = f"{mean:.1%} of a node's weight moves from uniform"
    if count < MIN_EXAMPLES:
        return Answer("unclear", f"{too_few(count, noun, MIN_EXAMPLES)} In layer {layer}, {moves}.")
    moves += interval_text(max(low, 0), high, lambda end, more: f"{end:.{1 + more}%}")
    if is_flat(high):
        return Answer("no", f"It is nearly flat. Even in layer {layer}, only {moves}.")
    if low > FLAT:
        return Answer("yes", f"In layer {layer}, {moves}.")
    return Answer(
        "unclear",
        f"In layer {layer}, {moves}, which is close to the {FLAT:.0%} that counts as flat.",
    )


def explains(table: pd.DataFrame) -> Answer:
    """From the table that `faithfulness` gives."""
    methods = table[~table.control].set_index("method")
    if (count := int(methods.examples.iloc[0])) < MIN_EXAMPLES:
        return Answer("unclear", too_few(count, "prediction", MIN_EXAMPLES))
    read = methods[methods.index.isin(["raw attention", "flow"])]
    best = read.loc[read.lead_low.idxmax()]
    lead = _signed(best.lead) + interval_text(best.lead_low, best.lead_high, _signed)
    agreement = _signed(best.agreement).lstrip("+")
    if best.lead_low > 0 >= best.low:
        agreement += interval_text(best.low, best.high, _signed)
    sentences = [
        "It ranks what removal does better than both controls."
        if best.beats_controls
        else "It is not shown to rank what removal does better than both controls.",
        f"{str(best.name).capitalize()} has an agreement of {agreement}, and differs from the "
        f"stronger control ({best.rival}) by {lead}.",
    ]
    if len(others := methods.drop(read.index).query("beats_controls")):
        name = others.agreement.idxmax()
        sentences.append(f"The best other method is {name}, at {others.agreement[name]:.2f}.")
    if not table.attrs.get("held_out", True):
        sentences.append("The model may have been trained on these examples.")
    return Answer("yes" if best.beats_controls else "no", " ".join(sentences))


def _signed(value: float, more: int = 0) -> str:
    return f"{value:+.{2 + more}f}".replace("-", "−") if value else "0.00"
