"""GAT, GATv2 and GCN in plain indexing, to read. The tests hold the fast layer to these.

Edge k runs from `sender[k]`, the papers' j, to `receiver[k]`, their i. As in the papers, every
node should also have an edge to itself. The caller adds the nonlinearity between layers.
"""

import torch
from torch import Tensor
from torch.nn.functional import leaky_relu


def gat(
    h: Tensor,  # [nodes, inputs]
    edge_index: Tensor,  # [2, edges]
    w: Tensor,  # [inputs, heads * channels]
    a_receiver: Tensor,  # [heads, channels]: the paper's a is [a_receiver ‖ a_sender]
    a_sender: Tensor,  # [heads, channels]
    bias: Tensor,  # [heads * channels]
) -> tuple[Tensor, Tensor]:
    """Veličković et al. 2018. Returns the new features and the attention weights."""
    sender, receiver = edge_index

    # 1. Project: z_j = W h_j
    z = (h @ w).unflatten(1, a_sender.shape)  # [nodes, heads, channels]

    # 2. Score: e_ij = LeakyReLU(a_1 · z_i + a_2 · z_j)
    total = (a_receiver * z[receiver]).sum(-1) + (a_sender * z[sender]).sum(-1)
    e = leaky_relu(total, 0.2)  # [edges, heads]

    # 3. Softmax: α_ij = exp(e_ij) / Σ_k exp(e_ik)
    alpha = softmax(e, receiver, len(h))  # [edges, heads]

    # 4. Weighted sum: s_i = Σ_j α_ij z_j
    messages = alpha[:, :, None] * z[sender]  # [edges, heads, channels]
    s = sum_by_receiver(messages, receiver, len(h))  # [nodes, heads, channels]

    # 5. Set the heads side by side.
    return s.flatten(1) + bias, alpha


def gatv2(
    h: Tensor,  # [nodes, inputs]
    edge_index: Tensor,  # [2, edges]
    w: Tensor,  # [inputs, heads * channels]
    b: Tensor,  # [heads * channels]
    w_receiver: Tensor,  # [inputs, heads * channels]
    b_receiver: Tensor,  # [heads * channels]
    a: Tensor,  # [heads, channels]
    bias: Tensor,  # [heads * channels]
) -> tuple[Tensor, Tensor]:
    """Brody et al. 2022. Unlike GAT, it applies `a` after LeakyReLU."""
    sender, receiver = edge_index

    # 1. Project, once as a sender and once as a receiver: z_j = W h_j, q_i = W_r h_i
    z = (h @ w + b).unflatten(1, a.shape)  # [nodes, heads, channels]
    q = (h @ w_receiver + b_receiver).unflatten(1, a.shape)

    # 2. Score: e_ij = a · LeakyReLU(q_i + z_j)
    e = (a * leaky_relu(q[receiver] + z[sender], 0.2)).sum(-1)  # [edges, heads]

    # 3. Softmax: α_ij = exp(e_ij) / Σ_k exp(e_ik)
    alpha = softmax(e, receiver, len(h))  # [edges, heads]

    # 4. Weighted sum: s_i = Σ_j α_ij z_j
    messages = alpha[:, :, None] * z[sender]  # [edges, heads, channels]
    s = sum_by_receiver(messages, receiver, len(h))  # [nodes, heads, channels]

    # 5. Set the heads side by side.
    return s.flatten(1) + bias, alpha


def gcn(
    h: Tensor,  # [nodes, inputs]
    edge_index: Tensor,  # [2, edges]
    w: Tensor,  # [inputs, channels]
    bias: Tensor,  # [channels]
) -> tuple[Tensor, Tensor]:
    """Kipf and Welling 2017. The graph alone fixes the weights."""
    sender, receiver = edge_index

    # 1. Project: z_j = W h_j
    z = h @ w  # [nodes, channels]

    # 2. Count: d_i is the number of edges into i.
    d = sum_by_receiver(h.new_ones(len(receiver)), receiver, len(h))  # [nodes]

    # 3. Weigh, with no softmax: α_ij = 1 / √(d_i d_j)
    alpha = 1 / (d[receiver] * d[sender]).sqrt()  # [edges]

    # 4. Weighted sum: s_i = Σ_j α_ij z_j
    messages = alpha[:, None] * z[sender]  # [edges, channels]
    s = sum_by_receiver(messages, receiver, len(h))  # [nodes, channels]

    return s + bias, alpha


def sum_by_receiver(rows: Tensor, receiver: Tensor, nodes: int) -> Tensor:
    """Row i of the result adds up the rows of the edges into i."""
    return rows.new_zeros(nodes, *rows.shape[1:]).index_add(0, receiver, rows)


def softmax(e: Tensor, receiver: Tensor, nodes: int) -> Tensor:
    """Make the scores of the edges into each node positive, and sum to 1."""
    # Taking off a node's largest score changes no weight, and keeps exp from overflowing.
    largest = e.new_full((nodes, e.shape[1]), -torch.inf)
    largest = largest.scatter_reduce(0, receiver[:, None].expand_as(e), e, "amax")
    positive = (e - largest[receiver]).exp()
    return positive / sum_by_receiver(positive, receiver, nodes)[receiver]
