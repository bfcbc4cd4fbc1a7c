"""GAT against GATv2 on dictionary lookup."""

from gatviz.attention.recording import record
from gatviz.catalogue.metrics import score_heading, stated_score
from gatviz.core.wording import counted
from gatviz.lessons import fixtures, papers
from gatviz.lessons.lesson import Check, Lesson, Options, Outcome, Slider
from gatviz.render.charts.lessons import matrices


def run(scorer: str, dictionary: int) -> Outcome:
    model, data = fixtures.shipped(f"lookup-{scorer}"), fixtures.dataset("lookup")
    # The last graphs are the test set.
    attention = record(model, data, graph=len(data) - dictionary)
    size = attention.num_nodes // 2
    grid = attention.layers[0].weights.reshape(size, size)
    names = [attention.naming.name(node) for node in range(2 * size)]
    return Outcome(
        f"The {size} queries have **{counted(len(set(grid.argmax(1))), 'favourite key')}** among "
        f"them. The test {score_heading(model.provenance)} is "
        f"**{stated_score(model.provenance)}**.",
        chart=matrices({"Weight": grid}, "Key", "Query", names[size:], names[:size]),
    )


LESSON = Lesson(
    "Can each node have its own favourite?",
    "Each query, such as **C?**, must find the key with its letter and report that key's value. "
    "That takes a different favourite for every query.\n\n"
    "GAT adds one number for the receiver to one for the sender, so every receiver ranks the "
    "senders alike: its attention is **static**. GATv2 applies the nonlinearity before $a$, which "
    "lets the two interact: its attention is **dynamic**.",
    {
        "scorer": Options("Scorer", {"gat": "GAT", "gatv2": "GATv2"}),
        "dictionary": Slider("Dictionary", range(1, 11), 1),
    },
    run,
    Check(
        "In one GAT head, node 1 prefers sender P to sender Q. Node 2 hears both. What does it "
        "prefer?",
        ("P as well", "Q", "It depends on node 2's features"),
        0,
        "The receiver adds the same number to both scores, and LeakyReLU keeps their order.",
    ),
    (papers.GATV2,),
)
