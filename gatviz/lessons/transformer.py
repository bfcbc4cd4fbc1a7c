"""Attention on the complete graph, and what positions, residuals and norms add."""

from dataclasses import replace

import numpy as np
import torch

from gatviz.attention.recording import record
from gatviz.catalogue.recipes import RECIPES
from gatviz.core.config import ModelConfig
from gatviz.data.dataset import schema_of
from gatviz.data.read import read_text
from gatviz.lessons import fixtures, papers
from gatviz.lessons.lesson import Check, Lesson, Options, Outcome
from gatviz.nn.model import seeded_model
from gatviz.render.charts.lessons import curves
from gatviz.scene.build import build_scene

DEPTH = 8
WITHOUT: dict[str, dict[str, int]] = {
    "nothing": {},
    "positions": {"positions": 0},
    "residuals": {"residual": False},
    "norms": {"norm": False},
}
# Differences below this share are rounding.
FLOOR = 1e-6


def run(without: str) -> Outcome:
    (spread, size), whole = _through_the_layers(without), _through_the_layers("nothing")
    paracetamol = record(fixtures.shipped("esol-dot-transformer"), read_text("CC(=O)Nc1ccc(O)cc1"))
    plots = {
        "How much the nodes differ": (spread, whole[0]),
        "Size of their vectors": (size, whole[1]),
    }
    names = ("Whole",) if without == "nothing" else (f"Without {without}", "Whole")
    return Outcome(
        f"In the last of {DEPTH} untrained layers, the nodes differ by **{spread[-1]:.2%}** of "
        f"their size, and that size is **{size[-1]:.1f}**.",
        build_scene(paracetamol, 3, layer=0, head="mean"),
        curves(range(DEPTH), "Layer", plots, names, log=True),
    )


def _through_the_layers(without: str) -> tuple[np.ndarray, np.ndarray]:
    """On the karate club with all members alike, so that only the edges can tell them apart."""
    club = fixtures.dataset("karate")
    graph = replace(club.graph, features=torch.ones(club.graph.num_nodes, 1))
    data = replace(club, graph=graph, schema=schema_of("alike", graph))
    architecture = (
        RECIPES["transformer"].changed({"layers": DEPTH, **WITHOUT[without]}).architecture
    )
    assert club.task
    layers = record(
        seeded_model(ModelConfig("dot", architecture, data.schema, club.task), 0), data
    ).layers
    sizes = np.array([np.sqrt(np.mean(layer.values**2)) for layer in layers])
    spreads = np.array([np.sqrt(layer.values.var(0).mean()) for layer in layers])
    return np.maximum(spreads / sizes, FLOOR), sizes


LESSON = Lesson(
    "What has a Transformer to do with graphs?",
    "Join every node to every other, score pairs by a dot product, and a GAT layer is a "
    "Transformer's attention. The matrix shows a trained one on a molecule.\n\n"
    "Three parts make it work. **Positions** give back the structure that the complete graph "
    "hides. "
    "**Residuals** keep nodes from blurring into their mean. **Norms** keep the numbers in range. "
    "Take one away, and watch a deep stack run on the karate club.",
    {"without": Options("Take away", {name: name.capitalize() for name in WITHOUT})},
    run,
    Check(
        "With no positions and no edge terms, what can a Transformer tell of a sentence?",
        ("Its words, but not their order", "Its words and their order", "Nothing"),
        0,
        "On the complete graph every word has the same neighbours, so order has to be a feature.",
    ),
    (papers.TRANSFORMER,),
)
