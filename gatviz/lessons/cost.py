"""Work grows with the edges, and sampling trades exactness for less of it."""

from functools import cache

import torch

from gatviz.lessons import fixtures, papers
from gatviz.lessons.lesson import Check, Lesson, Outcome, Slider
from gatviz.nn.blocks import Sampling
from gatviz.render.charts.lessons import curves

CAPS = (2, 3, 4, 6, 10, 20, 50)


def run(cap: int) -> Outcome:
    graph, (all_edges, exact) = fixtures.dataset("pubmed").graph, _predict(None)
    shares = [_predict(each)[0] / all_edges for each in CAPS]
    changed = [float((_predict(each)[1] != exact).float().mean()) for each in CAPS]
    plots = {
        "Share of the edges computed": (shares,),
        "Share of predictions that change": (changed,),
    }
    return Outcome(
        f"PubMed has {len(graph.edges):,} edges, against {graph.num_nodes**2:,} pairs. Its "
        f"{len(exact):,} test nodes need {all_edges:,} scores a head. With at most {cap} senders "
        f"they need **{shares[CAPS.index(cap)]:.0%}** of that, and "
        f"**{changed[CAPS.index(cap)]:.1%}** of their predictions change.",
        chart=curves(CAPS, "Senders kept for each node", plots, marked=cap),
    )


@cache
@torch.no_grad()
def _predict(cap: int | None) -> tuple[int, torch.Tensor]:
    model, data = fixtures.shipped("pubmed-gatv2"), fixtures.dataset("pubmed")
    sampling = Sampling(cap, torch.Generator(model.device).manual_seed(0)) if cap else None
    batch = model.batch(
        model.adapt(data.graph), data.splits["full"].test.to(model.device), sampling
    )
    return sum(len(block.edges) for block in batch.blocks), model(batch).outputs.argmax(1)


LESSON = Lesson(
    "What happens when the graph is huge?",
    "A layer computes one score for each edge and head, so its cost grows with the **edges**, and "
    "not with all pairs of nodes. But each layer widens the circle that a node depends on, and one "
    "hub can pull in much of the graph.\n\n"
    "**Neighbour sampling** keeps a few senders of each node, at random. The work is then bounded, "
    "and the answer is an estimate: the one neighbour that mattered may be missed.",
    {"cap": Slider("Senders kept for each node", CAPS, 4)},
    run,
    Check(
        "A graph's nodes double, and each keeps its number of neighbours. What does a layer cost?",
        ("The same", "Twice as much", "Four times as much"),
        1,
        "The edges double. Only attention over all pairs, as in a Transformer, would take four "
        "times.",
    ),
    (papers.SAGE, papers.GAT),
)
