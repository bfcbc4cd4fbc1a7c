"""When attention is of use, one change at a time; and attention that is no explanation."""

import numpy as np

from gatviz.analysis.attribution.methods import Prediction
from gatviz.analysis.evaluation.faithfulness import auroc
from gatviz.analysis.evaluation.helping import helps
from gatviz.attention.adapters.gatviz_adapter import GatvizAdapter
from gatviz.attention.recording import survey
from gatviz.catalogue.metrics import score_heading, stated_score
from gatviz.core.config import Card
from gatviz.data.splits import get_split
from gatviz.lessons import fixtures, papers
from gatviz.lessons.lesson import Check, Lesson, Options, Outcome

# Each case's data set and scorer. One of the two changes at each step; recipe and split never do.
CITATIONS = {
    "clean": ("citeseer", "gatv2"),
    "noisy": ("citeseer+random", "gatv2"),
    "static": ("citeseer+random", "gat"),
}
MOLECULES = 40


def run(case: str) -> Outcome:
    if case not in CITATIONS:
        return _on_molecules()
    data, scorer = CITATIONS[case]
    model, control = (fixtures.shipped(f"{data}-{each}") for each in (scorer, "uniform"))
    ours, theirs = (survey(each, fixtures.dataset(data)) for each in (model, control))
    return Outcome(
        f"{_what_changed(case)}\n\n{helps(ours, theirs).reason}",
        fixtures.picture(model, fixtures.opening_node(f"{data}-gatv2")),
    )


def _what_changed(case: str) -> str:
    (clean, clean_mean), (noisy, noisy_mean), (static, _) = (
        [fixtures.shipped(f"{data}-{each}").provenance for each in (scorer, "uniform")]
        for data, scorer in CITATIONS.values()
    )
    if case == "clean":
        return (
            f"GATv2's test {score_heading(clean)} is **{stated_score(clean)}**, and that of a "
            f"plain mean **{stated_score(clean_mean)}**, with one seed each."
        )
    if case == "noisy":
        return (
            f"Only the edges change: half are now random. GATv2 goes {_step(clean, noisy)}, and "
            f"the mean {_step(clean_mean, noisy_mean)}, with one seed each."
        )
    return (
        "The random edges stay, and only the scorer changes, from GATv2 to GAT. The test "
        f"{score_heading(static)} goes {_step(noisy, static)}, with one seed each."
    )


def _step(before: Card, after: Card) -> str:
    return f"from **{stated_score(before)}** to **{stated_score(after)}**"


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
    "Often it does not. Where nearly every neighbour is useful, a plain mean is hard to beat. "
    "Misleading edges cost every model accuracy, but attention may lose less, in two ways: a node "
    "can **listen to itself** more, which one fixed weight could also do, or it can **choose among "
    "its neighbours**. The first three cases, on CiteSeer, change one thing at a time.\n\n"
    "And a weight is not an explanation: it says how much was heard, and not what was said. The "
    "Diagnose page runs these tests on any model.",
    {
        "case": Options(
            "Case",
            {
                "clean": "Clean graph",
                "noisy": "Random edges",
                "static": "Then GAT",
                "molecules": "Molecules",
            },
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
