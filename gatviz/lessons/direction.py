"""The two directions of an edge have different weights, even when their scores are equal."""

import pandas as pd

from gatviz.attention.recording import record
from gatviz.lessons import fixtures, papers
from gatviz.lessons.lesson import Check, Lesson, Options, Outcome

LEADER = 0


def run(scorer: str, member: int) -> Outcome:
    model = fixtures.karate_model(scorer)
    frame = record(model, fixtures.dataset("karate")).to_frame().query("layer == 0 and head == 0")
    rows = []
    for sender, receiver in ((member, LEADER), (LEADER, member)):
        incoming = frame[frame.receiver == receiver].set_index("sender")
        rows.append(
            (
                f"{receiver} hears {sender}",
                len(incoming),
                float(incoming.score[sender]),
                float(incoming.weight[sender]),
            )
        )
    table = pd.DataFrame(rows, columns=["Direction", "Senders", "Score", "Weight"])
    return Outcome(
        f"The two scores differ by {abs(table.Score[0] - table.Score[1]):.2f}. Member {member} "
        f"gives the leader **{table.Weight[1] / table.Weight[0]:.1f} times** the weight that it "
        "gets back.",
        fixtures.picture(model, member, layer=0, head=0),
        table=table,
    )


LESSON = Lesson(
    "If I listen to you, do you listen to me?",
    "Friendship in this karate club goes both ways, but each edge has two weights: the solid drop "
    "points into the centre, and the hollow one out of it.\n\n"
    "GAT scores the two directions differently. Even a scorer that is built to be **symmetric** "
    "gives different weights, because each node shares its attention among its own senders.",
    {
        "scorer": Options("Scorer", {"gat": "GAT", "symmetric": "Symmetric", "uniform": "Mean"}),
        "member": Options("A friend of the leader, node 0", {k: str(k) for k in (4, 11, 3, 2)}),
    },
    run,
    Check(
        "All scores are equal, and a hub is joined to a leaf. Which weight is larger?",
        ("The hub's, on the leaf", "The leaf's, on the hub", "They are equal"),
        1,
        "Each node's weights sum to one. The leaf shares that among few senders, the hub among "
        "many.",
    ),
    (papers.GAT,),
)
