"""Small records of every kind."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import torch
from torch_geometric.data import Data
from torch_geometric.datasets import KarateClub
from torch_geometric.nn import GATConv

import gatviz
from gatviz.attention.record import NodeWeights


def directed():
    """12 nodes, with a self-loop among the edges and a last node that has none."""
    pairs = np.unique(np.random.default_rng(0).integers(11, size=(2, 40)), axis=1)
    return Data(
        torch.randn(12, 5, generator=torch.Generator().manual_seed(0)),
        torch.from_numpy(np.hstack([pairs[:, pairs[0] != pairs[1]], [[3], [3]]])),
        y=torch.arange(12) % 3,
    )


class TwoLayers(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        torch.manual_seed(0)
        self.first, self.second = GATConv(width, 4, heads=3), GATConv(12, 3)

    def forward(self, x, edge_index):
        return self.second(self.first(x, edge_index).relu(), edge_index)

    def pairs(self, data):
        hidden, first = self.first(data.x, data.edge_index, return_attention_weights=True)
        return [
            first,
            self.second(hidden.relu(), data.edge_index, return_attention_weights=True)[1],
        ]


def typed_table():
    """Paper 0 hears two authors, and two papers, with a softmax for each relation."""
    rows = [
        ("author", 0, "paper", 0, "writes", 0.25),
        ("author", 4, "paper", 0, "writes", 0.75),
        ("paper", 1, "paper", 0, "cites", 0.5),
        ("paper", 2, "paper", 0, "cites", 0.125),
        ("paper", 3, "paper", 0, "cites", 0.375),
        ("paper", 0, "author", 4, "written by", 1.0),
    ]
    names = ["sender_type", "sender", "receiver_type", "receiver", "relation", "weight"]
    return pd.DataFrame(rows, columns=names).assign(layer=0, head=0)


@cache
def typed_and_pooled():
    record = gatviz.from_weights(typed_table())
    weights = np.array([[0.5, 0.25], [0.5, 0.75]], np.float32)
    return replace(record, pooling=(NodeWeights("gate", np.array([0, 2]), weights),), notes=("A",))


@cache
def own_model():
    data = KarateClub()[0]
    data.y = data.y % 3
    names = [f"Member {k}" for k in range(34)]
    return gatviz.record(TwoLayers(34), data, returns="logits", node_names=names)
