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
from gatviz.analysis.attribution.sample import sample_of, sample_text
from gatviz.analysis.evaluation.scoring import held_out
from gatviz.analysis.statistics.flow import why_no_flow
from gatviz.analysis.statistics.intervals import mean_interval
from gatviz.attention.adapters.adapter import Ability, adapter_of
from gatviz.attention.record import Attention
from gatviz.core.errors import GatvizError
from gatviz.core.progress import Progress
from gatviz.data.held_out import known_split, not_trained_on

METHODS = (*UNIFORM_CONTROLS, "contribution", *BY_GRADIENT)
CONTROLS = (*UNIFORM_CONTROLS.values(), RANDOM)
COLUMNS = (
    "method control agreement low high beats_controls auroc auroc_low auroc_high examples "
    "lead lead_low lead_high rival"
)


def faithfulness(
    attention: Attention, examples: int = 40, progress: Progress | None = None
) -> pd.DataFrame:
    """`method, control, agreement, low, high, beats_controls, auroc, ..., lead, ..., rival`.

    For up to `examples` held-out predictions, each atom, or up to 12 edges into the node, are
    removed one at a time, under the record's changes. Data with no test set is tested on any
    predictions; `attrs["held_out"]` and the sentence in `attrs["sample"]` say which it was.

    `agreement` is the mean rank correlation between the size of a method's number and the size of
    the effect, with a 95% interval. `lead` is its paired lead over `rival`, the stronger of random
    and uniform weights. A method `beats_controls` if both intervals are above 0. `auroc` is against
    planted edges or true atoms, and NaN where the truth is unknown. Where flow is unavailable it
    has no rows, and `attrs["note"]` says why.
    """
    adapter_of(attention, Ability.MASKS)
    rows, are_held_out = _rows_to_test(attention)
    predictions = sample_of(attention, rows, examples)
    answers, effects = attributions(predictions, progress), _effects(predictions, progress)
    agreements = pd.DataFrame(
        {name: rank_correlation(np.abs(values), np.abs(effect)) for name, values in answer.items()}
        for answer, effect in zip(answers, effects, strict=True)
    ).dropna(axis=1)
    truths = list(map(_truth, predictions))
    aurocs = pd.DataFrame(
        {name: auroc(values, truth) for name, values in answer.items()}
        for answer, truth in zip(answers, truths, strict=True)
    )
    names = (name for name in (*METHODS, *CONTROLS) if name in agreements)
    frame = pd.DataFrame([_row(n, agreements, aurocs) for n in names], columns=COLUMNS.split())
    method = predictions[0].contributions.method
    notes = (why_no_flow(attention), method and f"Contributions come {method}.")
    frame.attrs["note"] = " ".join(filter(None, notes))
    frame.attrs["held_out"] = are_held_out
    frame.attrs["sample"] = sample_text(attention, len(predictions), are_held_out)
    return frame


def paired_lead(agreements: pd.DataFrame, name: str) -> tuple[float, float, float, str]:
    """A method's lead over the stronger control, its interval, and that control.

    Which is the stronger is itself uncertain, so each end is the lower of the two leads' ends.
    """
    usual = UNIFORM_CONTROLS["flow" if "flow" in agreements else "raw attention"]
    rivals = (UNIFORM_CONTROLS.get(name, usual), RANDOM)
    leads = np.array([mean_interval((agreements[name] - agreements[r]).to_numpy()) for r in rivals])
    lead, low, high = leads.min(0).tolist()
    return lead, low, high, rivals[int(leads[:, 0].argmin())]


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
    first, cases = predictions[0], [each.case for each in predictions]
    for case, effects in first.adapter.removal_effects(cases, first.changes):
        found[case.example] = effects
        if progress:
            progress("Removing one at a time", (len(found) - 1) / len(predictions))
    return [found[each.example] for each in predictions]


def _row(name: str, agreements: pd.DataFrame, aurocs: pd.DataFrame) -> tuple[object, ...]:
    control, agreement = name in CONTROLS, mean_interval(agreements[name].to_numpy())
    lead = (np.nan, np.nan, np.nan, "") if control else paired_lead(agreements, name)
    beats, found = lead[1] > 0 and agreement[1] > 0, mean_interval(aurocs[name].to_numpy())
    return name, control, *agreement, beats, *found, len(agreements), *lead


def _rows_to_test(attention: Attention) -> tuple[np.ndarray, bool]:
    """Rows of `outputs`, and whether they are held out."""
    if len(rows := held_out(attention)):
        return rows, True
    rows = np.flatnonzero(attention.predicted)
    if not attention.fits_labels:
        return rows, False
    split = known_split(attention.data, attention.card)
    if len(split.test):
        raise GatvizError(
            "This record holds no example of the test set to test explanations on. "
            "gatviz.survey records some."
        )
    examples = attention.examples[rows]
    return rows[np.isin(examples, not_trained_on(torch.from_numpy(examples), split))], False


def _truth(prediction: Prediction) -> np.ndarray:
    """Which candidates are real edges, or true atoms. All false where nothing is known."""
    attention, case = prediction.attention, prediction.case
    graph = attention.data.graph
    if prediction.node is None or graph.planted is None:
        return np.isin(prediction.candidates, list(attention.true_nodes(attention.graph or 0)))
    senders = torch.from_numpy(case.candidates)
    return ~graph.planted[graph.edges.find(senders, torch.full_like(senders, case.example))].numpy()
