"""How much should receiver i listen to sender j? Each class gives one answer.

`h` is the layer's input, [senders, inputs], and `z = W h` its projection, [senders, heads,
channels]. Scores and weights are [edges, heads].
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from gatviz.edges import Features
from gatviz.nn.blocks import Block
from gatviz.nn.projection import Projection, glorot
from gatviz.nn.sparse import edge_dot, pair_sums, softmax

SLOPE = 0.2


@dataclass(frozen=True)
class Sizes:
    inputs: int
    heads: int
    channels: int
    edge_inputs: int = 0

    @property
    def width(self) -> int:
        return self.heads * self.channels


class Scorer(nn.Module):
    """A subclass defines `forward(h, z, block)`, which returns the scores."""

    # Whether z = W h has a bias, as it does in the PyG layer of the same name.
    value_bias = False

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.sizes = sizes

    def normalise(self, scores: Tensor, block: Block) -> Tensor:
        return softmax(scores, block.edges)

    def by_head(self, rows: Tensor) -> Tensor:
        return rows.unflatten(1, (self.sizes.heads, self.sizes.channels))

    def edge_projection(self, outputs: int) -> Projection | None:
        inputs = self.sizes.edge_inputs
        return Projection(inputs, outputs, bias=False) if inputs else None


def plus_edge_term(rows: Tensor, project: Projection | None, block: Block) -> Tensor:
    """Add the projected edge features, if the model has any."""
    return rows if project is None else rows + project(block.edge_features).view(rows.shape)


def dot_by_head(rows: Tensor, a: Tensor) -> Tensor:
    """`(rows * a).sum(-1)` as one matrix product, which spares a copy of `rows`."""
    heads = torch.eye(len(a), dtype=a.dtype, device=a.device)
    return rows.flatten(1) @ (a[:, :, None] * heads[:, None]).flatten(0, 1)


class GAT(Scorer):
    """e_ij = LeakyReLU(aᵀ[z_i ‖ z_j]). Veličković et al. 2018.

    The product splits into one number for i and one for j, so it is computed for each node,
    not each edge. For the same reason every receiver ranks the senders alike.
    """

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.a_receiver = glorot(sizes.heads, sizes.channels)
        self.a_sender = glorot(sizes.heads, sizes.channels)
        self.edge = self.edge_projection(sizes.heads)

    def forward(self, h: Features, z: Tensor, block: Block) -> Tensor:
        receiver_part = block.keep_receivers(dot_by_head(z, self.a_receiver))
        sender_part = dot_by_head(z, self.a_sender)
        total = pair_sums(receiver_part, sender_part, block.edges)
        return leaky_relu(plus_edge_term(total, self.edge, block), SLOPE)


class GATv2(Scorer):
    """e_ij = aᵀ LeakyReLU(W_r h_i + z_j). Brody et al. 2022.

    The nonlinearity comes before `a`, so each receiver can have its own ranking.
    """

    value_bias = True

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.receiver = Projection(sizes.inputs, sizes.width)
        self.a = glorot(sizes.heads, sizes.channels)
        self.edge = self.edge_projection(sizes.width)

    def forward(self, h: Features, z: Tensor, block: Block) -> Tensor:
        queries = self.by_head(self.receiver(h, block.own))
        pairs = plus_edge_term(pair_sums(queries, z, block.edges), self.edge, block)
        return dot_by_head(leaky_relu(pairs, SLOPE, inplace=True), self.a)


class Bilinear(Scorer):
    """e_ij = z_iᵀ M z_j, with one matrix M for each head."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        # Small, so that training starts near uniform attention whatever the width.
        start = glorot(sizes.heads, sizes.channels, sizes.channels) / math.sqrt(sizes.channels)
        self.m = nn.Parameter(start)
        self.edge = self.edge_projection(sizes.heads)

    def forward(self, h: Features, z: Tensor, block: Block) -> Tensor:
        queries = torch.einsum("nhc,hcd->nhd", block.keep_receivers(z), self.m)
        return plus_edge_term(edge_dot(queries, z, block.edges), self.edge, block)


class MLP(Scorer):
    """e_ij = aᵀ tanh(U [z_i ‖ z_j] + b): a network with one hidden layer, for each head."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.u_receiver = glorot(sizes.heads, sizes.channels, sizes.channels)
        self.u_sender = glorot(sizes.heads, sizes.channels, sizes.channels)
        self.b = nn.Parameter(torch.zeros(sizes.heads, sizes.channels))
        self.a = glorot(sizes.heads, sizes.channels)
        self.edge = self.edge_projection(sizes.width)

    def forward(self, h: Features, z: Tensor, block: Block) -> Tensor:
        queries = torch.einsum("nhc,hcd->nhd", block.keep_receivers(z), self.u_receiver) + self.b
        keys = torch.einsum("nhc,hcd->nhd", z, self.u_sender)
        pairs = plus_edge_term(pair_sums(queries, keys, block.edges), self.edge, block)
        return dot_by_head(pairs.tanh_(), self.a)


class Dot(Scorer):
    """e_ij = (Q h_i)ᵀ(K h_j) / √channels: the Transformer's score. Vaswani et al. 2017."""

    value_bias = True

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.query = Projection(sizes.inputs, sizes.width)
        self.key = Projection(sizes.inputs, sizes.width)
        self.edge = self.edge_projection(sizes.heads)

    def forward(self, h: Features, z: Tensor, block: Block) -> Tensor:
        queries = self.by_head(self.query(h, block.own)) / math.sqrt(self.sizes.channels)
        keys = self.by_head(self.key(h))
        return plus_edge_term(edge_dot(queries, keys, block.edges), self.edge, block)


class Symmetric(Scorer):
    """e_ij = Σ_c m_c z_ic z_jc, which equals e_ji.

    The weights still differ by direction, since i and j normalise over different neighbours.
    """

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.m = nn.Parameter(torch.full((sizes.heads, sizes.channels), sizes.channels**-0.5))
        self.edge = self.edge_projection(sizes.heads)

    def forward(self, h: Features, z: Tensor, block: Block) -> Tensor:
        queries = block.keep_receivers(z) * self.m
        return plus_edge_term(edge_dot(queries, z, block.edges), self.edge, block)


class Uniform(Scorer):
    """e_ij = 0, so a node takes the mean. The fair control for any claim about attention."""

    def forward(self, h: Features, z: Tensor, block: Block) -> Tensor:
        return z.new_zeros(len(block.edges), self.sizes.heads)


class GCN(Scorer):
    """The fixed weight 1 / √(d_i d_j), with no softmax. Kipf and Welling 2017."""

    def forward(self, h: Features, z: Tensor, block: Block) -> Tensor:
        return block.gcn.to(z.dtype)[:, None].expand(-1, self.sizes.heads)

    def normalise(self, scores: Tensor, block: Block) -> Tensor:
        return scores
