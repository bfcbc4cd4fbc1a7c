"""What each head learned: the simple property of an edge that best explains its weights."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from gatviz.analysis.statistics.edge_properties import EdgeProperty, edge_properties
from gatviz.analysis.statistics.shares import Shares, layers_of
from gatviz.analysis.statistics.softmax_groups import MAX_DEGREE, SoftmaxGroups, held_out, sample_of
from gatviz.attention.record import Attention, LayerAttention
from gatviz.core.flatness import FLAT, is_flat
from gatviz.core.interventions import Changes

if TYPE_CHECKING:
    import pandas as pd

MIN_RECEIVERS = 20
# Shares of a head's pattern. A less plain property must lead by the margin.
MOSTLY, PARTLY, MARGIN = 0.5, 0.1, 0.01
# The z-scores that a rule needs: see `Contrast.evidence`. Many properties are tried on many heads.
AGAINST_SHUFFLING, OVER_SENDERS = 4.0, 4.5
SILENT = "Sends nothing: all its weights are 0"


class Rule(NamedTuple):
    name: str
    explained: float
    sentence: str


@dataclass(frozen=True)
class LayerRules:
    heads: Sequence[Rule]
    mean: Rule  # of the heads' mean weights
    receivers: int  # how many had senders to choose between


@dataclass(frozen=True)
class HeadRules:
    """By layer, for those that the record covers well enough."""

    layers: Mapping[int, LayerRules]
    changes: Changes = ()  # that the record was made under


_known: WeakKeyDictionary[Attention, list[LayerRules]] = WeakKeyDictionary()


def head_rules(attention: Attention) -> pd.DataFrame:
    """`layer, head, rule, explained, sentence`.

    The rule is `self`, `degree`, `similarity`, `class`, `planted`, `element`, `bond` or `none`.
    `explained` is the share of the head's divergence from uniform that the rule accounts for, on
    receivers that it was not fitted to. It is 0 for `none`, whose sentence gives the reason.
    """
    import pandas as pd

    layers_of(attention)
    rows = [
        (index, head, *rule)
        for index, layer in enumerate(_of_layers(attention))
        for head, rule in enumerate(layer.heads)
    ]
    return pd.DataFrame(rows, columns=["layer", "head", "rule", "explained", "sentence"])


def rules_of(attention: Attention) -> HeadRules:
    """For pictures. Unless it is a survey, a record of a few nodes says nothing general."""
    if attention.graph is None:
        return HeadRules(dict(enumerate(_of_layers(attention))), attention.changes)
    layers = _of_layers(attention) if len(attention.nodes) >= MIN_RECEIVERS else []
    enough = {k: each for k, each in enumerate(layers) if each.receivers >= MIN_RECEIVERS}
    return HeadRules(enough, attention.changes)


def _of_layers(attention: Attention) -> list[LayerRules]:
    if attention in _known:
        return _known[attention]
    found, last, properties = [], None, []
    for layer in attention.layers:
        sample, receivers = sample_of(layer)
        weights = np.nan_to_num(sample.weights, posinf=0).clip(0)
        weights = np.column_stack([weights, weights.mean(1)])
        rules = [_none(each) for each in _reasons(attention, layer, sample, weights)]
        if not all(rule.sentence for rule in rules):
            if last is None or not _same_edges(sample, last):
                last, properties = sample, edge_properties(attention, sample)
            fitted = _fit(sample, weights, properties)
            rules = [rule if rule.sentence else fitted[k] for k, rule in enumerate(rules)]
        found.append(LayerRules(rules[:-1], rules[-1], receivers))
    return _known.setdefault(attention, found)


def _none(reason: str) -> Rule:
    return Rule("none", 0.0, reason)


def _same_edges(one: LayerAttention, other: LayerAttention) -> bool:
    names = ("senders", "receivers", "origin")
    return all(np.array_equal(getattr(one, name), getattr(other, name)) for name in names)


def _reasons(
    attention: Attention, layer: LayerAttention, sample: LayerAttention, weights: np.ndarray
) -> list[str]:
    """For each column of `weights`, why there is nothing to fit; or empty."""
    shares, noun, columns = Shares(sample), attention.naming.noun, weights.shape[1]
    if not attention.config.softmax:
        return ["Learns no attention: its weights are fixed by the graph"] * columns
    if weights.size and not weights.any():
        return [SILENT] * columns
    if not (choices := int(shares.choices.sum())):
        return [f"No {noun} chooses among 2 to {MAX_DEGREE:,} senders"] * columns
    distances = shares.typical(shares.distance(shares.of(weights), shares.uniform))
    if (abs(distances[:-1] - FLAT) < FLAT / 5).any():
        # Too near for a sample to be sure of agreeing with `flatness`.
        whole = Shares(layer)
        distances[:-1] = whole.typical(whole.from_uniform)
    if columns == 2:
        distances[1] = distances[0]
    few = f"Too few {noun}s to tell: {choices}, where a rule needs {MIN_RECEIVERS}"

    def reason(column: np.ndarray, distance: float) -> str:
        if not column.any():
            return SILENT
        if is_flat(distance):
            return f"Flat: weighs its senders {'almost ' * (distance > 1e-6)}equally"
        return few if choices < MIN_RECEIVERS else ""

    return list(map(reason, weights.T, distances.tolist()))


def _fit(layer: LayerAttention, weights: np.ndarray, properties: list[EdgeProperty]) -> list[Rule]:
    groups, order = SoftmaxGroups.of(layer, weights)
    loops = (layer.senders == layer.receivers)[order]
    featureless = any(p.rule == "similarity" and np.isnan(p.values).all() for p in properties)
    untried = " (the record has no features to compare)" * featureless
    rules = [_none(f"No simple rule explains its pattern{untried}")] * weights.shape[1]
    for each in properties:
        values = each.values[order]
        # A self-loop is also the most similar, and of the same class. So any other rule must show
        # among the neighbours alone, and gets only as much of the self-loop as it then predicts.
        among = values if each.rule == "self" else np.where(loops, np.nan, values)
        if (contrast := groups.contrast(among)) is None:
            continue
        shuffled, by_sender = contrast.evidence()
        if not (sure := abs(shuffled) > AGAINST_SHUFFLING).any():
            continue
        gains = contrast.gains(contrast.scale)
        gained = held_out(gains, gains)
        if not np.isnan(values[np.isnan(among)]).all() and (whole := groups.contrast(values)):
            gained = np.maximum(gained, held_out(gains, whole.gains(contrast.scale)))
        explained = np.minimum(gained / groups.pattern, 1)
        # As in a t-test, a close fit needs fewer senders to show it.
        sure &= abs(by_sender) > OVER_SENDERS * np.sqrt(1 - explained)
        for head, share in enumerate(explained.tolist()):
            if sure[head] and share >= max(PARTLY, rules[head].explained + MARGIN):
                does = each.high if shuffled[head] > 0 else each.low
                extent = "Mostly" if round(share, 2) >= MOSTLY else "Partly"
                sentence = f"{extent} {does} ({share:.0%} of its pattern)"
                rules[head] = Rule(each.rule, share, sentence)
    return rules
