"""Merging heads, how they differ, and whether they come back under another seed."""

from gatviz import analysis
from gatviz.attention.recording import record
from gatviz.lessons import fixtures, papers
from gatviz.lessons.lesson import Check, Lesson, Options, Outcome, Slider


def run(layer: int, seed: int) -> Outcome:
    model, data = fixtures.karate_model("gatv2", seed), fixtures.dataset("karate")
    other = 1 if seed == 0 else 0
    records = [record(each, data) for each in (model, fixtures.karate_model("gatv2", other))]
    _, heads, channels = records[0].layers[layer].values.shape
    pairs = analysis.head_similarity(records[0]).query("head < other")
    likeness = pairs.similarity[pairs.layer == layer].mean()
    agreement = analysis.seed_agreement(records).iloc[layer]
    merged = (
        f"averaged into **{channels}** outputs"
        if layer
        else f"joined into **{heads * channels}** numbers"
    )
    across, within = (f"{value:.2f}".replace("-", "−") for value in (agreement["mean"], likeness))
    return Outcome(
        f"{heads} heads of {channels} channels are {merged}. On average two heads correlate at "
        f"**{within}**. Against seed {other}, the mean of the heads correlates at "
        f"**{across}**, where 1 is the same pattern.",
        fixtures.picture(model, 2, layer=layer, head="all"),
    )


LESSON = Lesson(
    "Why have more than one head?",
    "A **head** is one whole attention mechanism, with its own weights. Several can listen to "
    "different neighbours at once: here each has a colour. Hidden layers **concatenate** them, to "
    "keep all that they heard. The last layer **averages** them, to get one number for each class."
    "\n\nNothing tells a head what to specialise in. Change the seed, and this model is trained "
    "again from other random weights.",
    {
        "layer": Options("Layer", {0: "Hidden: concatenate", 1: "Last: average"}),
        "seed": Slider("Seed", range(6), 0),
    },
    run,
    Check(
        "Head 2 favours hubs in your model. What should you expect after training it again?",
        ("Head 2 favours hubs again", "Some head might, or none", "Every head favours hubs"),
        1,
        "Heads have no fixed roles or order. Trust a pattern only if it comes back across seeds.",
    ),
    (papers.GAT, papers.TRANSFORMER),
)
