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
from gatviz.analysis.evaluation.scoring import held_out, mean_interval
from gatviz.attention.record import Attention
from gatviz.attention.recording import own_model
from gatviz.core.errors import GatvizError
from gatviz.core.progress import Progress

METHODS = (*UNIFORM_CONTROLS, "contribution", *BY_GRADIENT)
CONTROLS = (*UNIFORM_CONTROLS.values(), RANDOM)
# A ranking of fewer says little.
MIN_CANDIDATES = 3
MAX_CANDIDATES = 100


def faithfulness(
    attention: Attention, examples: int = 40, progress: Progress | None = None
) -> pd.DataFrame:
    """`method, control, agreement, low, high, beats_controls, auroc, auroc_low, auroc_high`.

    For up to `examples` held-out predictions, each edge into the node, or each atom, is removed in
    turn. `agreement` is the mean rank correlation between the size of a method's number and the
    size of the effect, with a 95% interval. A method `beats_controls` if its paired lead over both
    random and uniform weights is outside its interval. `auroc` is against planted edges or true
    atoms, and NaN where the truth is unknown.
    """
    predictions = _chosen(attention, examples)
    answers, agreements = attributions(predictions, progress), []
    for done, (prediction, answer) in enumerate(zip(predictions, answers, strict=True)):
        if progress:
            progress("Removing one at a time", done / len(predictions))
        effects = np.abs(prediction.effects())
        agreements.append(
            {name: rank_correlation(np.abs(answer[name]), effects) for name in answer}
        )
    table, truths, rows = pd.DataFrame(agreements), list(map(_truth, predictions)), []
    for name in (*METHODS, *CONTROLS):
        rivals = (RANDOM, UNIFORM_CONTROLS.get(name, UNIFORM_CONTROLS["flow"]))
        leads = [mean_interval((table[name] - table[rival]).to_numpy())[1] > 0 for rival in rivals]
        found = np.array(
            [auroc(answer[name], truth) for answer, truth in zip(answers, truths, strict=True)]
        )
        agreement = mean_interval(table[name].to_numpy())
        beats = name in METHODS and all(leads) and agreement[1] > 0
        rows.append((name, name in CONTROLS, *agreement, beats, *mean_interval(found), len(table)))
    columns = "method control agreement low high beats_controls auroc auroc_low auroc_high examples"
    return pd.DataFrame(rows, columns=columns.split())


def rank_correlation(one: np.ndarray, other: np.ndarray) -> float:
    """Spearman's. What is constant ranks nothing, and gets 0."""
    a, b = (ranks - ranks.mean() for ranks in (_ranks(one), _ranks(other)))
    return float(a @ b / np.sqrt((a @ a) * (b @ b))) if a.any() and b.any() else 0.0


def auroc(values: np.ndarray, truth: np.ndarray) -> float:
    """NaN unless there are both true and false candidates."""
    true, false = int(truth.sum()), int((~truth).sum())
    return (
        float((_ranks(values)[truth].mean() - (true + 1) / 2) / false) if true and false else np.nan
    )


def _ranks(values: np.ndarray) -> np.ndarray:
    """From 1, with values that differ only by rounding tied."""
    rounded = (values / max(np.abs(values).max(), 1e-30)).round(6)
    return pd.Series(rounded).rank().to_numpy()


def _chosen(attention: Attention, most: int) -> list[Prediction]:
    model, data = own_model(attention, "Testing explanations"), attention.data
    rows = held_out(attention)
    pool = attention.examples[rows] if len(rows) else attention.examples
    on_nodes = model.config.task.level == "node"
    sizes = (data.graph.edges.degrees - 1 if on_nodes else data.graph.ptr.diff()).numpy()[pool]
    pool = pool[(sizes >= MIN_CANDIDATES) & (on_nodes | (sizes <= MAX_CANDIDATES))]
    if attention.substructure:
        pool = np.array([k for k in pool.tolist() if _true_atoms(attention, k)], dtype=int)
    if not len(pool) or most < 1:
        raise GatvizError(
            f"No recorded example has {MIN_CANDIDATES} or more neighbours, or atoms, to rank."
        )
    picked = np.sort(np.random.default_rng(0).permutation(pool)[:most])
    return [Prediction(model, data, example) for example in picked.tolist()]


def _truth(prediction: Prediction) -> np.ndarray:
    """Which candidates are real edges, or true atoms. All false where nothing is known."""
    attention, case = prediction.attention, prediction.case
    graph = attention.data.graph
    if prediction.node is None or graph.added is None:
        return np.isin(prediction.candidates, list(_true_atoms(attention, attention.graph or 0)))
    senders = torch.from_numpy(case.candidates)
    return ~graph.added[graph.edges.find(senders, torch.full_like(senders, case.example))].numpy()


def _true_atoms(attention: Attention, graph: int) -> set[int]:
    if not attention.substructure:
        return set()
    from gatviz.data.molecules.build import matching_atoms

    return matching_atoms(attention.data.molecules[graph], attention.substructure)
