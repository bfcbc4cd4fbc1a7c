"""Small models as users write them, and a way to read a Scene's opening view."""

import torch
from torch import nn
from torch_geometric.data import Data
from torch_geometric.nn import GATConv


def ring(nodes=6, **fields):
    ends = torch.stack([torch.arange(nodes), torch.arange(nodes).roll(1)])
    x = torch.randn(nodes, 4, generator=torch.Generator().manual_seed(0))
    return Data(x=x, edge_index=torch.cat([ends, ends.flip(0)], 1), **fields)


class OneLayer(nn.Module):
    def __init__(self, layer=GATConv):
        super().__init__()
        torch.manual_seed(0)
        self.conv = layer(4, 2)

    def forward(self, x, edge_index):
        return self.conv(x, edge_index)


def opened(scene):
    """The opening view, and its left panel's style."""
    view = scene["views"][scene["start"]]
    return view, scene["styles"][view["left"]]
