"""One GAT layer in the styles that people write it. All of them compute `formula`."""

import torch
from torch import nn
from torch.nn.functional import leaky_relu, scaled_dot_product_attention
from torch_geometric.utils import scatter, softmax

from tests.capture.oracles import gat_formula


class Layer(nn.Module):
    """`style` gets values [nodes, heads, channels], score halves [nodes, heads] and the edges."""

    def __init__(self, style, inputs, heads, channels):
        super().__init__()
        self.style, self.heads = style, heads
        self.linear = nn.Linear(inputs, heads * channels)
        self.halves = nn.Parameter(torch.randn(2, heads, channels))

    def parts(self, x):
        z = self.linear(x).view(len(x), self.heads, -1)
        return z, (z * self.halves[0]).sum(-1), (z * self.halves[1]).sum(-1)

    def forward(self, x, edge_index):
        return self.style(*self.parts(x), *edge_index).flatten(1)

    def formula(self, x, edge_index):
        return gat_formula(*self.parts(x)[1:], adjacency(*edge_index, len(x)))


def adjacency(senders, receivers, size):
    matrix = torch.zeros(size, size, device=senders.device)
    matrix[receivers, senders] = 1
    return matrix


def _edge_scores(left, right, senders, receivers):
    return leaky_relu(left[senders] + right[receivers], 0.2)


def _pair_scores(left, right):
    return leaky_relu(right.t()[:, :, None] + left.t()[:, None], 0.2)


def _masked(left, right, senders, receivers):
    absent = adjacency(senders, receivers, len(left)) == 0
    return _pair_scores(left, right).masked_fill(absent, -torch.inf)


def _added(messages, receivers, size):
    return messages.new_zeros(size, *messages.shape[1:]).index_add_(0, receivers, messages)


def with_pyg_softmax(z, left, right, senders, receivers):
    weights = softmax(_edge_scores(left, right, senders, receivers), receivers, num_nodes=len(z))
    return scatter(z[senders] * weights[..., None], receivers, 0, len(z))


def with_expanded_index(z, left, right, senders, receivers):
    scores = leaky_relu(left.index_select(0, senders) + right.index_select(0, receivers), 0.2)
    raised = (scores - scores.max()).exp()
    sums = torch.zeros_like(left).scatter_add_(0, receivers[:, None].expand_as(raised), raised)
    weights = raised / (sums.index_select(0, receivers) + 1e-16)
    messages = z.index_select(0, senders) * weights.unsqueeze(-1)
    index = receivers[:, None, None].expand_as(messages)
    return torch.zeros_like(z).scatter_add_(0, index, messages)


def times_a_reciprocal(z, left, right, senders, receivers):
    raised = _edge_scores(left, right, senders, receivers).exp()
    weights = raised * _added(raised, receivers, len(z)).pow(-1)[receivers]
    return _added(weights[..., None] * z[senders], receivers, len(z))


def divided_late(z, left, right, senders, receivers):
    raised = _edge_scores(left, right, senders, receivers).clamp(-50, 50).exp().unsqueeze(-1)
    sums = _added(z[senders] * raised, receivers, len(z))
    return sums / (_added(raised, receivers, len(z)) + 1e-12)


def with_einsum(z, left, right, senders, receivers):
    weights = softmax(_edge_scores(left, right, senders, receivers), receivers)
    return _added(torch.einsum("eh,ehc->ehc", weights, z[senders]), receivers, len(z))


def with_edge_values_too(z, left, right, senders, receivers):
    weights = softmax(_edge_scores(left, right, senders, receivers), receivers)[..., None]
    nodes = _added(z[senders] * weights, receivers, len(z))
    return nodes + _added((z[senders] + z[receivers]).tanh() * weights, receivers, len(z))


class _SparseProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx, pairs, entries, values):
        ctx.save_for_backward(pairs, entries, values)
        return torch.sparse_coo_tensor(pairs, entries, (len(values),) * 2) @ values

    @staticmethod
    def backward(ctx, gradient):
        (rows, columns), entries, values = ctx.saved_tensors
        of_values = _added(gradient[rows] * entries[:, None], columns, len(values))
        return None, (gradient[rows] * values[columns]).sum(1), of_values


def in_an_autograd_function(z, left, right, senders, receivers):
    pairs, heads = torch.stack([receivers, senders]), []
    for head, raised in enumerate(_edge_scores(left, right, senders, receivers).exp().t()):
        sums = _SparseProduct.apply(pairs, raised, z.new_ones(len(z), 1))
        heads.append(_SparseProduct.apply(pairs, raised, z[:, head]).div(sums))
    return torch.stack(heads, 1)


def with_sparse_softmax(z, left, right, senders, receivers):
    pairs, heads = torch.stack([receivers, senders]), []
    for head, scores in enumerate(_edge_scores(left, right, senders, receivers).t()):
        matrix = torch.sparse_coo_tensor(pairs, scores, (len(z), len(z)))
        heads.append(torch.sparse.mm(torch.sparse.softmax(matrix, 1), z[:, head]))
    return torch.stack(heads, 1)


def with_a_transposed_matrix(z, left, right, senders, receivers):
    weights, heads = softmax(_edge_scores(left, right, senders, receivers), receivers), []
    for head in range(z.shape[1]):
        pairs = torch.stack([senders, receivers])
        matrix = torch.sparse_coo_tensor(pairs, weights[:, head], (len(z), len(z)))
        heads.append(torch.sparse.mm(matrix.t(), z[:, head]))
    return torch.stack(heads, 1)


def dense_by_repeating(z, left, right, senders, receivers):
    size, heads, linked = len(z), [], adjacency(senders, receivers, len(z)) > 0
    pairs = right.repeat_interleave(size, dim=0) + left.repeat(size, 1)
    for head in range(z.shape[1]):
        scores = leaky_relu(pairs[:, head].view(size, size), 0.2)
        weights = torch.where(linked, scores, -9e15 * torch.ones_like(scores)).softmax(1)
        heads.append(torch.matmul(weights, z[:, head]))
    return torch.stack(heads, 1)


def dense_by_bmm(z, *rest):
    return torch.bmm(_masked(*rest).softmax(-1), z.transpose(0, 1)).permute(1, 0, 2)


def dense_by_einsum(z, *rest):
    return torch.einsum("ijh,jhf->ihf", _masked(*rest).permute(1, 2, 0).softmax(1), z)


def dense_by_sum(z, *rest):
    return (_masked(*rest).permute(1, 2, 0).softmax(1)[..., None] * z[None]).sum(1)


def dense_divided_late(z, left, right, senders, receivers):
    raised = _pair_scores(left, right).exp() * adjacency(senders, receivers, len(z))
    return (raised @ z.transpose(0, 1) / raised.sum(-1, keepdim=True)).transpose(0, 1)


def dense_filled_from_edges(z, left, right, senders, receivers):
    linked = adjacency(senders, receivers, len(z))[None]
    _, rows, columns = linked.nonzero().t()
    scores = z.new_full((1, len(z), len(z), z.shape[1]), -9e15)
    scores[linked[..., None].repeat(1, 1, 1, z.shape[1]) == 1] = _edge_scores(
        left, right, columns, rows
    ).reshape(-1)
    return torch.einsum("bijh,bjhc->bihc", scores.softmax(2), z[None])[0]


def fused(z, *rest):
    values = z.transpose(0, 1)
    return scaled_dot_product_attention(0 * values, values, values, _masked(*rest)).transpose(0, 1)


SPARSE = [
    *(with_pyg_softmax, with_expanded_index, times_a_reciprocal, divided_late, with_einsum),
    *(with_edge_values_too, in_an_autograd_function, with_sparse_softmax, with_a_transposed_matrix),
]
DENSE = [
    *(dense_by_repeating, dense_by_bmm, dense_by_einsum, dense_by_sum, dense_divided_late),
    *(dense_filled_from_edges, fused),
]
