"""One model on graphs that it was not trained on."""

from functools import cache

from gatviz.catalogue.metrics import score_heading, stated_score
from gatviz.data.splits import get_split
from gatviz.lessons import fixtures, papers
from gatviz.lessons.lesson import Check, Lesson, Outcome, Slider


def run(molecule: int) -> Outcome:
    model, (trained, tested) = fixtures.shipped("nci_benzene-gatv2"), _sets()
    scene = fixtures.picture(model, 1, tested[molecule - 1], beside="contribution")
    card, learned = model.provenance, sum(weights.numel() for weights in model.parameters())
    return Outcome(
        f"This molecule has {len(scene['nodes'])} atoms, and is not among the {trained:,} that the "
        f"model learned from. The same **{learned:,}** numbers serve every molecule. The test "
        f"{score_heading(card)} is **{stated_score(card)}**.",
        scene,
    )


@cache
def _sets() -> tuple[int, list[int]]:
    """How many molecules were trained on, and those of the test set that draw well."""
    data = fixtures.dataset("nci_benzene")
    split = get_split(data, fixtures.shipped("nci_benzene-gatv2").provenance.split)
    return len(split.train), [k for k in split.test.tolist() if 8 <= len(data.node_range(k)) <= 16]


LESSON = Lesson(
    "Can a model work on a graph that it has never seen?",
    "A GAT stores no weight for any particular edge. It stores a **rule** that computes weights "
    "from features, and the rule applies to a graph of any size or shape. Such a model is "
    "*inductive*.\n\n"
    "This one learned to say whether a molecule has a benzene ring. Each molecule here is new to "
    "it.",
    {"molecule": Slider("Test molecule", range(1, 21), 1)},
    run,
    Check(
        "What must a new graph share with the training graphs?",
        ("The number of nodes", "The edges", "The meaning of the features"),
        2,
        "The learned matrices act on features. Nodes and edges only say where to apply them.",
    ),
    (papers.GAT, papers.SAGE),
)
