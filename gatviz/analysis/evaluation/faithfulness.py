"""Do the methods' answers match what removal really does, and the truth where it is known?"""

import numpy as np
import pandas as pd
import torch

from gatviz.analysis.attribution.methods import (
    BY_GRADIENT,
    RANDOM,
    UNIFORM_CONTROLS,
    Prediction,
    attributions,
)
from gatviz.analysis.evaluation.scoring import held_out
from gatviz.analysis.statistics.flow import why_no_flow
from gatviz.analysis.statistics.intervals import mean_interval
from gatviz.attention.adapters.adapter import Ability, adapter_of
from gatviz.attention.record import Attention
from gatviz.core.errors import GatvizError
from gatviz.core.progress import Progress

METHODS = (*UNIFORM_CONTROLS, "contribution", *BY_GRADIENT)
CONTROLS = (*UNIFORM_CONTROLS.values(), RANDOM)
# A ranking of fewer says little.
MIN_CANDIDATES = 3


def faithfulness(
    attention: Attention, examples: int = 40, progress: Progress | None = None
) -> pd.DataFrame:
    """`method, control, agreement, low, high, beats_controls, auroc, auroc_low, auroc_high`.

    For up to `examples` held-out predictions, each edge into the node, or each atom, is removed in
    turn. `agreement` is the mean rank correlation between the size of a method's number and the
    size of the effect, with a 95% interval. A method `beats_controls` if its paired lead over both
    random and uniform weights is outside its interval. `auroc` is against planted edges or true
    atoms, and NaN where the truth is unknown. Where flow is unavailable it has no rows, and
    `attrs["note"]` says why.
    """
    predictions = _chosen(attention, examples)
    answers, effects = attributions(predictions, progress), _effects(predictions, progress)
    table = pd.DataFrame(
        {name: rank_correlation(np.abs(values), np.abs(effect)) for name, values in answer.items()}
        for answer, effect in zip(answers, effects, strict=True)
    ).dropna(axis=1)
    truths, rows = list(map(_truth, predictions)), []
    usual_control = UNIFORM_CONTROLS["flow" if "flow" in table else "raw attention"]
    for name in (name for name in (*METHODS, *CONTROLS) if name in table):
        rivals = (RANDOM, UNIFORM_CONTROLS.get(name, usual_control))
        leads = [mean_interval((table[name] - table[rival]).to_numpy())[1] > 0 for rival in rivals]
        found = np.array(
            [auroc(answer[name], truth) for answer, truth in zip(answers, truths, strict=True)]
        )
        agreement = mean_interval(table[name].to_numpy())
        beats = name in METHODS and all(leads) and agreement[1] > 0
        rows.append((name, name in CONTROLS, *agreement, beats, *mean_interval(found), len(table)))
    columns = "method control agreement low high beats_controls auroc auroc_low auroc_high examples"
    frame, method = pd.DataFrame(rows, columns=columns.split()), predictions[0].contributions.method
    notes = (why_no_flow(attention), method and f"Contributions come {method}.")
    frame.attrs["note"] = " ".join(filter(None, notes))
    return frame


def rank_correlation(one: np.ndarray, other: np.ndarray) -> float:
    """Spearman's. What is constant ranks nothing, and gets 0."""
    from scipy.stats import spearmanr

    a, b = _rounded(one), _rounded(other)
    return float(spearmanr(a, b).statistic) if np.ptp(a) and np.ptp(b) else 0.0


def auroc(values: np.ndarray, truth: np.ndarray) -> float:
    """NaN unless there are both true and false candidates."""
    from scipy.stats import mannwhitneyu

    true, false = (_rounded(values)[side] for side in (truth, ~truth))
    pairs = len(true) * len(false)
    return mannwhitneyu(true, false, method="asymptotic").statistic / pairs if pairs else np.nan


def _rounded(values: np.ndarray) -> np.ndarray:
    """Values that differ only by rounding tie."""
    return (values / max(np.abs(values).max(), 1e-30)).round(6)


def _effects(predictions: list[Prediction], progress: Progress | None) -> list[np.ndarray]:
    found = {}
    for case, effects in predictions[0].adapter.removal_effects([p.case for p in predictions]):
        found[case.example] = effects
        if progress:
            progress("Removing one at a time", (len(found) - 1) / len(predictions))
    return [found[each.example] for each in predictions]


def _chosen(attention: Attention, most: int) -> list[Prediction]:
    adapter, level = adapter_of(attention, Ability.MASKS), attention.config.task.level
    rows = held_out(attention)
    pool = attention.examples[rows if len(rows) else attention.predicted]
    sizes = level.candidate_counts(attention.data.graph).numpy()[pool]
    pool = pool[(sizes >= MIN_CANDIDATES) & (sizes <= level.most_candidates)]
    if attention.substructure:
        pool = np.array([k for k in pool.tolist() if attention.true_nodes(k)], dtype=int)
    if not len(pool) or most < 1:
        raise GatvizError(
            f"No recorded example has {MIN_CANDIDATES} or more neighbours, or atoms, to rank."
        )
    picked = np.sort(np.random.default_rng(0).permutation(pool)[:most])
    return [Prediction(adapter, example) for example in picked.tolist()]


def _truth(prediction: Prediction) -> np.ndarray:
    """Which candidates are real edges, or true atoms. All false where nothing is known."""
    attention, case = prediction.attention, prediction.case
    graph = attention.data.graph
    if prediction.node is None or graph.planted is None:
        return np.isin(prediction.candidates, list(attention.true_nodes(attention.graph or 0)))
    senders = torch.from_numpy(case.candidates)
    return ~graph.planted[graph.edges.find(senders, torch.full_like(senders, case.example))].numpy()
