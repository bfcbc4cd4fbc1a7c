"""One GAT layer on five nodes, with numbers that can be checked on paper."""

import inspect
from collections.abc import Callable

import pandas as pd
import torch

from gatviz.attention.recording import record
from gatviz.core.config import Architecture, ModelConfig
from gatviz.core.graph import Graph
from gatviz.core.levels import NODE
from gatviz.core.objectives import CLASSES
from gatviz.core.tasks import Task
from gatviz.data.dataset import Dataset, schema_of
from gatviz.data.domain import Domain
from gatviz.explorer.draw import steps_of
from gatviz.lessons import papers
from gatviz.lessons.lesson import Check, Lesson, Outcome, Slider
from gatviz.nn import reference
from gatviz.nn.model import seeded_model
from gatviz.scene.build import build_scene

NAMES = tuple("ABCDE")
HALVES = [k / 2 for k in range(-6, 7)]
CODE: dict[str, list[Callable[..., object]]] = {
    "GAT": [reference.gat, reference.softmax, reference.sum_by_receiver],
    "GATv2": [reference.gatv2, reference.softmax, reference.sum_by_receiver],
    "GCN": [reference.gcn, reference.sum_by_receiver],
}


def run(bx: float, by: float, ax: float, ay: float, own: float) -> Outcome:
    features = torch.tensor([[1, 0], [bx, by], [0, 1], [-1, 1], [1, -1]], dtype=torch.float32)
    spokes = torch.tensor([[0, 0, 0, 0, 1], [1, 2, 3, 4, 2]])
    graph = Graph.build(features, torch.cat([spokes, spokes.flip(0)], 1))
    data = Dataset("five nodes", graph, schema_of("by hand", graph), domain=Domain(NAMES))
    task = Task(NODE, CLASSES, "accuracy", ("x", "y"))
    model = seeded_model(ModelConfig("gat", Architecture(layers=1), data.schema, task), 0)
    settings = {
        "project.weight": torch.eye(2),
        "bias": torch.zeros(2),
        "scorer.a_receiver": torch.tensor([[own, 0.0]]),
        "scorer.a_sender": torch.tensor([[ax, ay]], dtype=torch.float32),
    }
    model.stage(0).layer.load_state_dict(settings)
    attention = record(model, data)
    incoming, (x, y) = attention.to_frame().query("receiver == 0"), attention.outputs[0]
    columns = {
        "x": features[:, 0],
        "y": features[:, 1],
        "Score": incoming.score,
        "Weight": incoming.weight,
    }
    table = pd.DataFrame(
        {"Sender": list(NAMES)} | {name: c.tolist() for name, c in columns.items()}
    )
    return Outcome(
        f"A gives B a weight of **{table.Weight[1]:.2f}**, and its output is **({x:.2f}, "
        f"{y:.2f})**.",
        build_scene(attention, 0, steps=steps_of(attention, 0, 0, 0)),
        table=table,
    )


LESSON = Lesson(
    "Where does a weight come from?",
    "A hears four neighbours and itself. Each has two features, $x$ and $y$, which this layer "
    "leaves as they are. A learned vector $a$ turns each pair of nodes into a score, and softmax "
    "turns the scores into weights:\n\n"
    r"$e_{ij} = \mathrm{LeakyReLU}(a_1 \cdot z_i + a_2 \cdot z_j)$"
    "\n\nTry to make A ignore B. Then follow the six steps.",
    {
        "bx": Slider("B's $x$", HALVES, 2),
        "by": Slider("B's $y$", HALVES, 1),
        "ax": Slider("$a_2$, for $x$", HALVES, 1),
        "ay": Slider("$a_2$, for $y$", HALVES, 0),
        "own": Slider("$a_1$, for $x$", HALVES, 0),
    },
    run,
    Check(
        "Every entry of $a$ is set to zero. What does A compute?",
        ("Nothing: its output is zero", "The mean of its senders", "A copy of itself"),
        1,
        "All scores are then equal, and softmax turns equal scores into equal weights.",
    ),
    (papers.GAT,),
    {title: "\n\n".join(map(inspect.getsource, parts)) for title, parts in CODE.items()},
)
