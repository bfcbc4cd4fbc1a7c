"""Permutation equivariance."""

from dataclasses import replace

import numpy as np
import torch

from gatviz.attention.record import Attention
from gatviz.attention.recording import record
from gatviz.core.graph import Graph
from gatviz.lessons import fixtures, papers
from gatviz.lessons.lesson import Check, Lesson, Options, Outcome, Slider
from gatviz.render.charts.lessons import matrices


def run(shuffle: int, move: str) -> Outcome:
    model, data = fixtures.shipped("karate-gatv2"), fixtures.dataset("karate")
    order = torch.from_numpy(np.random.default_rng(shuffle).permutation(data.graph.num_nodes))
    edges = order.argsort()[data.graph.edge_index] if move == "both" else data.graph.edge_index
    before = record(model, data)
    after = record(model, replace(data, graph=Graph.build(data.graph.features[order], edges)))
    back = order.argsort().numpy()
    gap = np.abs(after.prediction[back] - before.prediction).max()
    flips = (after.outputs[back].argmax(1) != before.outputs.argmax(1)).sum()
    grids = {
        "As numbered": _grid(before),
        "Shuffled": _grid(after),
        "Put back": _grid(after)[back][:, back],
    }
    return Outcome(
        f"After the shuffle, **{flips}** of {len(back)} members get another prediction. The "
        f"largest change in any probability is **{gap:.4f}**.",
        chart=matrices(grids, "Sender", "Receiver"),
    )


def _grid(attention: Attention) -> np.ndarray:
    layer, grid = attention.layers[0], np.full((attention.num_nodes,) * 2, np.nan)
    grid[layer.receivers, layer.senders] = layer.weights.mean(1)
    return grid


LESSON = Lesson(
    "Does it matter how the nodes are numbered?",
    "A graph's nodes have no natural order. Number them anew, and the matrix of weights looks "
    "nothing like it did. Yet each node gets the same answer: the layer is *permutation "
    "equivariant*.\n\n"
    "It has two reasons. Every edge is scored by the same function, which never sees a node's "
    "number. And a sum does not depend on the order of its terms.",
    {
        "shuffle": Slider("Shuffle number", range(1, 11), 1),
        "move": Options("Move", {"both": "Features and edges", "features": "Features only"}),
    },
    run,
    Check(
        "Which change would break equivariance?",
        (
            "Taking a maximum in place of the sum",
            "Adding more heads",
            "Joining the neighbours end to end, in order of number",
        ),
        2,
        "A maximum ignores order, as a sum does. A list of neighbours depends on their numbers.",
    ),
    (papers.GAT, papers.SAGE),
)
