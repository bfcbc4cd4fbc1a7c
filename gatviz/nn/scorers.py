"""How much should receiver i attend to sender j? Each class gives one answer.

Every learned score has two halves. `queries_and_keys` works on nodes, and gives each receiver a
query and each sender a key. `forward` works on edges, and compares the two: by adding them (`GAT`
and `Additive`) or by multiplying them (`Multiplicative`). `describe` spells that comparison out
for "Step by step", so a scorer that inherits `forward` inherits its description too.

`h` is the layer's input, [senders, inputs], and `z = W h` its projection, [senders, heads,
channels]. Scores and weights are [edges, heads].
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, linear

from gatviz.core.derivation import Derivation, Operand
from gatviz.core.edges import Features
from gatviz.nn.blocks import Block
from gatviz.nn.kernels.chunks import over_pairs
from gatviz.nn.kernels.sparse import edge_dot, pair_sums, softmax
from gatviz.nn.projection import Projection, glorot
from gatviz.nn.terms import EdgeTerm, Incoming, to_numpy

SLOPE = 0.2
QueriesAndKeys = tuple[Tensor, Tensor]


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
    """A subclass defines `queries_and_keys`, and `forward(queries, keys, block)` for the scores."""

    # Whether z = W h has a bias, as it does in the PyG layer of the same name.
    value_bias = False
    has_softmax = True

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.sizes = sizes

    def queries_and_keys(self, h: Features, z: Tensor, block: Block) -> QueriesAndKeys:
        """Queries [receivers, heads, ...] and keys [senders, heads, ...]. By default, none."""
        return z[:0], z[:0]

    def normalise(self, scores: Tensor, block: Block) -> Tensor:
        if block.sample_weight is not None:
            scores = scores + block.sample_weight.log()[:, None]
        return softmax(scores, block.edges)

    def describe(self, incoming: Incoming) -> Derivation:
        """How one receiver's scores come about. By default, just the scores."""
        says = "This scorer learns nothing: its scores are fixed."
        if len(incoming.all_keys):
            says = "The scorer compares the centre's query with each sender's key."
        return Derivation("e_ij", says, ["e =", Operand(to_numpy(incoming.scores), "edge")])

    def by_head(self, rows: Tensor) -> Tensor:
        return rows.unflatten(1, (self.sizes.heads, self.sizes.channels))

    def edge_projection(self, outputs: int) -> Projection | None:
        inputs = self.sizes.edge_inputs
        return Projection(inputs, outputs, bias=False) if inputs else None


def plus_edge_term(rows: Tensor, project: Projection | None, block: Block) -> Tensor:
    """Add the projected edge features, if the model has any."""
    return rows if project is None else rows + project(block.edge_features)


def edge_term(project: Projection | None, incoming: Incoming) -> EdgeTerm:
    """The projected edge features, to describe."""
    if project is None:
        return EdgeTerm()
    return EdgeTerm.of(project(incoming.edge_features).unflatten(1, (incoming.scores.shape[1], -1)))


def dot_by_head(rows: Tensor, a: Tensor) -> Tensor:
    """`(rows * a).sum(-1)` as one matrix product, which spares a copy of `rows`.

    Several `a` may be stacked, and their results then stand side by side.
    """
    heads = torch.eye(a.shape[-2], dtype=a.dtype, device=a.device)[:, :, None]
    return linear(rows.flatten(1), (heads * a.unsqueeze(-3)).view(-1, a.shape[-2:].numel()))


def times_by_head(rows: Tensor, matrices: Tensor) -> Tensor:
    return torch.einsum("nhc,hcd->nhd", rows, matrices).contiguous()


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

    def queries_and_keys(self, h: Features, z: Tensor, block: Block) -> QueriesAndKeys:
        queries, keys = dot_by_head(z, torch.stack([self.a_receiver, self.a_sender])).chunk(2, 1)
        return block.keep_receivers(queries), keys

    def forward(self, queries: Tensor, keys: Tensor, block: Block) -> Tensor:
        total = plus_edge_term(pair_sums(queries, keys, block.edges), self.edge, block)
        return leaky_relu(total, SLOPE, inplace=True)

    def describe(self, incoming: Incoming) -> Derivation:
        (query, key, score), edge = incoming.operands(), edge_term(self.edge, incoming)
        return Derivation(
            f"e_ij = LeakyReLU(a_1·z_i + a_2·z_j{edge.formula})",
            "The centre gives one number and the sender another. LeakyReLU shrinks a negative sum.",
            ["LeakyReLU(", query, "+", key, *edge.terms, ") =", score],
        )


class Additive(Scorer):
    """e_ij = aᵀ activation(q_i + k_j), where `activation` is a nonlinearity."""

    a: nn.Parameter
    edge: Projection | None
    activation_name: str

    def activation(self, pairs: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, queries: Tensor, keys: Tensor, block: Block) -> Tensor:
        weights = [self.a, self.edge.weight] if self.edge else [self.a]
        return over_pairs(self._score, block, queries, keys, *weights)

    def _score(self, pairs: Tensor, features: Tensor, a: Tensor, *edge: Tensor) -> Tensor:
        if edge:
            pairs = torch.addmm(pairs.flatten(1), features, edge[0]).view(pairs.shape)
        return dot_by_head(self.activation(pairs), a)

    def describe(self, incoming: Incoming) -> Derivation:
        (query, key, score), edge = incoming.operands(), edge_term(self.edge, incoming)
        a, name = Operand(to_numpy(incoming.for_each_edge(self.a))), self.activation_name
        products = self.a * self.activation(incoming.queries + incoming.keys + edge.values)
        parts = Operand(to_numpy(products), "edge")
        return Derivation(
            f"e_ij = Σ_c a_c {name}(query_ic + key_jc{edge.formula})",
            "The centre's query is added to each sender's key, bent, and summed over the channels.",
            [a, f"× {name}(", query, "+", key, *edge.terms, ") =", parts, "; Σ =", score],
            parts.values,
        )


class GATv2(Additive):
    """e_ij = aᵀ LeakyReLU(W_r h_i + z_j). Brody et al. 2022.

    The nonlinearity comes before `a`, so each receiver can have its own ranking.
    """

    value_bias = True
    activation_name = "LeakyReLU"

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.receiver = Projection(sizes.inputs, sizes.width)
        self.a = glorot(sizes.heads, sizes.channels)
        self.edge = self.edge_projection(sizes.width)

    def queries_and_keys(self, h: Features, z: Tensor, block: Block) -> QueriesAndKeys:
        return self.by_head(self.receiver(h, block.own)), z

    def activation(self, pairs: Tensor) -> Tensor:
        return leaky_relu(pairs, SLOPE)


class MLP(Additive):
    """e_ij = aᵀ tanh(U [z_i ‖ z_j] + b): a network with one hidden layer, for each head."""

    activation_name = "tanh"

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.u_receiver = glorot(sizes.heads, sizes.channels, sizes.channels)
        self.u_sender = glorot(sizes.heads, sizes.channels, sizes.channels)
        self.b = nn.Parameter(torch.zeros(sizes.heads, sizes.channels))
        self.a = glorot(sizes.heads, sizes.channels)
        self.edge = self.edge_projection(sizes.width)

    def queries_and_keys(self, h: Features, z: Tensor, block: Block) -> QueriesAndKeys:
        queries = times_by_head(block.keep_receivers(z), self.u_receiver) + self.b
        return queries, times_by_head(z, self.u_sender)

    def activation(self, pairs: Tensor) -> Tensor:
        return pairs.tanh()


class Multiplicative(Scorer):
    """e_ij = q_i · k_j."""

    edge: Projection | None

    def forward(self, queries: Tensor, keys: Tensor, block: Block) -> Tensor:
        return plus_edge_term(edge_dot(queries, keys, block.edges), self.edge, block)

    def describe(self, incoming: Incoming) -> Derivation:
        (query, key, score), edge = incoming.operands(), edge_term(self.edge, incoming)
        parts = Operand(to_numpy(incoming.queries * incoming.keys), "edge")
        return Derivation(
            f"e_ij = Σ_c query_ic key_jc{edge.formula}",
            "The centre's query is multiplied by each sender's key, and summed over the channels.",
            [query, "×", key, "=", parts, "; Σ", *edge.terms, "=", score],
            parts.values,
        )


class Bilinear(Multiplicative):
    """e_ij = z_iᵀ M z_j, with one matrix M for each head."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        # Small, so that training starts near uniform attention whatever the width.
        start = glorot(sizes.heads, sizes.channels, sizes.channels) / math.sqrt(sizes.channels)
        self.m = nn.Parameter(start)
        self.edge = self.edge_projection(sizes.heads)

    def queries_and_keys(self, h: Features, z: Tensor, block: Block) -> QueriesAndKeys:
        return times_by_head(block.keep_receivers(z), self.m), z


class Dot(Multiplicative):
    """e_ij = (Q h_i)ᵀ(K h_j) / √channels: the Transformer's score. Vaswani et al. 2017."""

    value_bias = True

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.query = Projection(sizes.inputs, sizes.width)
        self.key = Projection(sizes.inputs, sizes.width)
        self.edge = self.edge_projection(sizes.heads)

    def queries_and_keys(self, h: Features, z: Tensor, block: Block) -> QueriesAndKeys:
        queries = self.by_head(self.query(h, block.own)) / math.sqrt(self.sizes.channels)
        return queries, self.by_head(self.key(h))


class Symmetric(Multiplicative):
    """e_ij = Σ_c m_c z_ic z_jc, which equals e_ji.

    The weights still differ by direction, since i and j normalise over different neighbours.
    """

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.m = nn.Parameter(torch.full((sizes.heads, sizes.channels), sizes.channels**-0.5))
        self.edge = self.edge_projection(sizes.heads)

    def queries_and_keys(self, h: Features, z: Tensor, block: Block) -> QueriesAndKeys:
        return block.keep_receivers(z) * self.m, z


class Uniform(Scorer):
    """e_ij = 0, so a node takes the mean. The fair control for any claim about attention."""

    def forward(self, queries: Tensor, keys: Tensor, block: Block) -> Tensor:
        return keys.new_zeros(len(block.edges), self.sizes.heads)


class GCN(Scorer):
    """The fixed weight 1 / √(d_i d_j), with no softmax. Kipf and Welling 2017."""

    has_softmax = False

    def forward(self, queries: Tensor, keys: Tensor, block: Block) -> Tensor:
        return block.gcn.to(keys.dtype)[:, None].expand(-1, self.sizes.heads)

    def normalise(self, scores: Tensor, block: Block) -> Tensor:
        return scores if block.sample_weight is None else scores * block.sample_weight[:, None]

    @staticmethod
    def describe_weights(degree: int, sender_degrees: Tensor, weights: Tensor) -> Derivation:
        """How one receiver's weights come about. Every scorer's steps show this alongside."""
        pairs = zip(sender_degrees.tolist(), weights[:, 0].tolist(), strict=True)
        rules = [f"1 / √({degree} × {d}) =" if weight else "no weight:" for d, weight in pairs]
        return Derivation(
            "α_ij = 1 / √(d_i d_j)",
            "The degrees fix each weight, and the weights need not sum to 1.",
            [rules, Operand(to_numpy(weights), "edge")],
        )
