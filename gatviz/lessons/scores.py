"""Additive, bilinear, MLP and dot-product scores."""

import torch

from gatviz.catalogue.scorers import SCORERS
from gatviz.lessons import fixtures, papers
from gatviz.lessons.lesson import Check, Lesson, Options, Outcome
from gatviz.nn.model import Model


def run(scorer: str) -> Outcome:
    model, row = fixtures.karate_model(scorer), SCORERS[scorer]
    learned = sum(weights.numel() for weights in model.stage(0).layer.scorer.parameters())
    return Outcome(
        f"${row.formula}$\n\n{row.summary} In layer 0 it learns **{learned}** numbers. If every "
        "node's query and key swap roles, each edge gets the score that its reverse had, to within "
        f"**{_gap_after_swapping(model):.4f}**.",
        fixtures.picture(model, 2, layer=0),
    )


@torch.no_grad()
def _gap_after_swapping(model: Model) -> float:
    graph = model.adapt(fixtures.dataset("karate").graph)
    batch = model.batch(graph, torch.arange(graph.num_nodes, device=graph.device))
    found, block = model(batch).layers[0], batch.blocks[0]
    swapped = model.stage(0).layer.scorer(found.keys, found.queries, block)
    reverse = block.edges.find(block.edges.receivers, block.edges.senders)
    return float((swapped - found.scores[reverse]).abs().max())


LESSON = Lesson(
    "Is there one right way to score a pair?",
    "Any function of two nodes will do. Softmax and the weighted sum stay as they are. Each of "
    "these models is trained on the karate club when you choose it.\n\n"
    "The receiver's half of a score is often called a **query**, and the sender's a **key**. These "
    "are only labels. Both are learned maps of the same features, and nothing makes one ask and "
    "the other answer.",
    {
        "scorer": Options(
            "Score", {"gat": "Additive", "bilinear": "Bilinear", "mlp": "MLP", "dot": "Dot"}
        )
    },
    run,
    Check(
        r"A dot product $(Q h_i)^\top (K h_j)$ is a special case of which score?",
        ("Additive", "Bilinear", "Neither"),
        1,
        r"It equals $h_i^\top M h_j$ with $M = Q^\top K$. Only that product matters.",
    ),
    (papers.GAT, papers.TRANSFORMER),
)
