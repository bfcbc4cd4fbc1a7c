"""Mean, GCN and attention on one neighbourhood."""

from gatviz.catalogue.metrics import score_heading, stated_score
from gatviz.lessons import fixtures, papers
from gatviz.lessons.lesson import Check, Lesson, Options, Outcome


def run(rule: str) -> Outcome:
    model = fixtures.shipped(f"pubmed-{rule}")
    scene = fixtures.picture(model, fixtures.opening_node("pubmed-gatv2"))
    weights, card = fixtures.weights_in(scene), model.provenance
    return Outcome(
        f"This paper hears {len(weights)} senders, itself included. Their weights run from "
        f"**{min(weights):.2f}** to **{max(weights):.2f}**, and sum to {sum(weights):.2f}. With "
        f"this rule, PubMed's test {score_heading(card)} is {stated_score(card)}.",
        scene,
    )


LESSON = Lesson(
    "Should a node listen to all its neighbours alike?",
    "To guess a paper's topic, a graph network mixes its words with those of the papers that it is "
    "linked to. Each drop in the picture is one neighbour's **weight** in that mix.\n\n"
    "A **mean** gives each the same. A **GCN** gives less to neighbours that have many links. Both "
    "are *isotropic*: blind to what a neighbour says. **Attention** is *anisotropic*: it reads "
    "both papers, and then decides. It also decides how much a paper **listens to itself**, and a "
    "better score may come from that alone, with no choice among the neighbours.",
    {"rule": Options("Rule", {"uniform": "Mean", "gcn": "GCN", "gatv2": "Attention"})},
    run,
    Check(
        "One neighbour's words are replaced, and every link stays. Whose weights can change?",
        ("GCN's and attention's", "Only attention's", "No one's"),
        1,
        "The mean and GCN count links, and nothing else. Only attention reads the words.",
    ),
    (papers.GCN, papers.GAT),
)
