"""Small tasks on which it is known whether choosing among neighbours can help."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize, one_hot
from torch_geometric.data import Data
from torch_geometric.utils import remove_self_loops, scatter, to_undirected

NODES, CLASSES, WIDTH, DEGREE = 800, 3, 8, 4
KEYS = 3


def shuffled_labels() -> Data:
    data = node_alone()
    data.y = data.y[torch.randperm(NODES)]
    return data


def mean_of_neighbours() -> Data:
    x, edges = _random_graph()
    means = scatter(x[edges[0]], edges[1], dim_size=NODES, reduce="mean")
    return _with_masks(x, edges, means[:, :CLASSES].argmax(1))


def node_alone() -> Data:
    x, edges = _random_graph()
    return _with_masks(x, edges, x[:, :CLASSES].argmax(1))


def node_alone_xor() -> Data:
    """No linear model can learn it."""
    x, edges = _random_graph()
    return _with_masks(x, edges, (x[:, 0] * x[:, 1] > 0).long())


def lookup() -> Data:
    """Each query hears every key of its dictionary, and must give the value of the matching one."""
    count = NODES // (2 * KEYS)
    names = one_hot(torch.arange(KEYS).repeat(count)).float()
    values = torch.rand(count, KEYS).argsort(1).flatten()
    keys = torch.cat([names, one_hot(values), torch.zeros_like(names)], 1)
    queries = torch.cat([torch.zeros(len(names), 2 * KEYS), names], 1)
    receivers = torch.arange(len(names)).repeat_interleave(KEYS)
    senders = receivers // KEYS * KEYS + torch.arange(KEYS).repeat(len(names))
    edges = torch.stack([senders + len(names), receivers])
    y = torch.cat([values, torch.full_like(values, -1)])
    return _with_masks(torch.cat([queries, keys]), edges, y)


def planted_noise() -> Data:
    """Two real senders show a node's class. Four, planted from the other community, show any."""
    half, kinds = NODES // 2, 2 * CLASSES
    shown, y = torch.arange(half) % kinds, torch.randint(CLASSES, (half,))
    community = torch.randint(2, (half, 1))
    real = (community * CLASSES + y[:, None]).expand(-1, 2)
    planted = (1 - community) * CLASSES + torch.randint(CLASSES, (half, 4))
    senders = torch.randint(half // kinds, (half, 6)) * kinds + torch.cat([real, planted], 1)
    edges = torch.stack([senders.flatten() + half, torch.arange(half).repeat_interleave(6)])
    listeners = torch.cat([torch.zeros(half, CLASSES), one_hot(community[:, 0])], 1)
    speakers = torch.cat([one_hot(shown % CLASSES), one_hot(shown // CLASSES)], 1)
    x = torch.cat([listeners, speakers]) + 0.1 * torch.randn(NODES, CLASSES + 2)
    return _with_masks(x, edges, torch.cat([y, torch.full_like(y, -1)]))


class Task(NamedTuple):
    make: Callable[[], Data]  # from torch's global generator
    needs_choice: bool


TASKS = {
    "shuffled labels": Task(shuffled_labels, False),
    "mean of neighbours": Task(mean_of_neighbours, False),
    "node alone": Task(node_alone, False),
    "lookup": Task(lookup, True),
    "planted noise": Task(planted_noise, True),
    "node alone, not linear": Task(node_alone_xor, False),
}


def _random_graph() -> tuple[Tensor, Tensor]:
    """A ring, so that every node has neighbours, with random chords."""
    nodes = torch.arange(NODES)
    chords = torch.randint(NODES, (2, NODES * (DEGREE - 2) // 2))
    edges = torch.cat([torch.stack([nodes, nodes.roll(1)]), chords], 1)
    return normalize(torch.randn(NODES, WIDTH)), to_undirected(remove_self_loops(edges)[0])


def _with_masks(x: Tensor, edges: Tensor, y: Tensor) -> Data:
    draw = torch.rand(len(y))
    train, test = draw < 0.45, draw >= 0.6
    return Data(x, edges, y=y, train_mask=train, val_mask=~(train | test), test_mask=test)
