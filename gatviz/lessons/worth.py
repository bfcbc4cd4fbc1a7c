"""Flat attention, useful attention, and attention that is no explanation."""

import numpy as np

from gatviz import analysis
from gatviz.analysis.attribution.methods import Prediction
from gatviz.analysis.evaluation.faithfulness import auroc
from gatviz.analysis.evaluation.verdict import helps, is_different
from gatviz.attention.adapters.gatviz_adapter import GatvizAdapter
from gatviz.attention.recording import survey
from gatviz.data.splits import get_split
from gatviz.lessons import fixtures, papers
from gatviz.lessons.lesson import Check, Lesson, Options, Outcome

CITATIONS = {
    "clean": ("citeseer-gat-paper", "citeseer-uniform-paper"),
    "noisy": ("citeseer+random-gatv2", "citeseer+random-uniform"),
}
MOLECULES = 40


def run(case: str) -> Outcome:
    if case not in CITATIONS:
        return _on_molecules()
    model, control = map(fixtures.shipped, CITATIONS[case])
    ours, theirs = (
        survey(each, fixtures.dataset(model.provenance.dataset)) for each in (model, control)
    )
    gain = helps(analysis.attention_gain(ours, theirs), model.config.task.metric)
    return Outcome(
        f"On CiteSeer's {model.provenance.split} split: {is_different(ours).reason} {gain.reason}",
        fixtures.picture(model, fixtures.opening_node(CITATIONS[case][0])),
    )


def _on_molecules() -> Outcome:
    model, data = fixtures.shipped("nci_benzene-gatv2"), fixtures.dataset("nci_benzene")
    assert data.labels is not None
    test = get_split(data, model.provenance.split).test
    positives, scores = test[data.labels[test] == 1][:MOLECULES].tolist(), []
    for graph in positives:
        found = Prediction(GatvizAdapter(model, data), graph, output=1)
        truth = np.isin(found.candidates, [*found.attention.true_nodes(graph)])
        answers = found.read_off()
        scores.append([auroc(answers[name], truth) for name in ("raw attention", "contribution")])
    raw, amounts = np.nanmean(scores, 0)
    shown = min(positives, key=lambda graph: abs(len(data.node_range(graph)) - 13))
    return Outcome(
        f"Over {len(positives)} test molecules, the attention that an atom gets finds the benzene "
        f"ring with an AUROC of **{raw:.2f}**, where chance is a half. Each atom's contribution to "
        f"the prediction finds it with **{amounts:.2f}**.",
        fixtures.picture(model, 1, shown, beside="contribution"),
    )


LESSON = Lesson(
    "Does the attention matter at all?",
    "Often it does not. Where nearly every neighbour is useful, a plain mean is hard to beat, and "
    "attention stays flat. It earns its keep when some edges mislead.\n\n"
    "And a weight is not an explanation: it says how much was heard, and not what was said. The "
    "Diagnose page runs these tests on any model.",
    {
        "case": Options(
            "Case", {"clean": "Clean graph", "noisy": "Random edges", "molecules": "Molecules"}
        )
    },
    run,
    Check(
        "A neighbour gets most of the weight. Does it decide the prediction?",
        ("Yes, by definition", "Not necessarily", "Only in the last layer"),
        1,
        "Its value may be small, or the same as the others'. Remove it, and see what changes.",
    ),
    (papers.GATV2, papers.ATTRIBUTION),
)
