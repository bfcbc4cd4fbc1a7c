"""Attention worked out without gatviz, as matrices [heads, receivers, senders] in float64."""

import inspect
import math
import sys
from contextlib import ExitStack
from unittest import mock

import torch
from torch import nn
from torch.nn.functional import leaky_relu
from torch_geometric import nn as pyg
from torch_geometric.utils import softmax, to_edge_index


def matrices(senders, receivers, weights, size):
    shape = len(senders), math.prod(weights.shape[1:])
    weights = torch.tensor(weights.tolist(), dtype=torch.double).reshape(shape)
    table = weights.new_zeros(size, size, weights.shape[1])
    ends = tuple(torch.tensor(end.tolist()).long() for end in (receivers, senders))
    return table.index_put_(ends, weights, accumulate=True).permute(2, 0, 1)


def recorded(attention):
    size = attention.num_nodes
    return [matrices(each.senders, each.receivers, each.weights, size) for each in attention.layers]


def assert_layers(attention, expected, atol=1e-5):
    found = recorded(attention)
    assert len(found) == len(expected)
    for one, other in zip(found, expected, strict=True):
        torch.testing.assert_close(one, other.detach().double(), atol=atol, rtol=0)


def masked_softmax(scores, adjacency):
    return scores.double().masked_fill(adjacency == 0, -torch.inf).softmax(-1).nan_to_num()


def gat_formula(sending, receiving, adjacency):
    """From each node's two halves of the score, [nodes, heads]."""
    scores = receiving.t().double()[:, :, None] + sending.t().double()[:, None]
    return masked_softmax(leaky_relu(scores, 0.2), adjacency)


def calls_of(model, run, kinds):
    """(module, args, kwargs) for each call of such a module, in order."""
    calls = []
    with ExitStack() as hooks:
        for module in model.modules():
            if isinstance(module, kinds):
                hook = module.register_forward_pre_hook(
                    lambda *call: calls.append(call), with_kwargs=True
                )
                hooks.enter_context(hook)
        with torch.no_grad(), torch.compiler.set_stance("force_eager"):
            run()
    return calls


def pyg_weights(conv, args, kwargs):
    """Senders, receivers and weights: as the layer returns them, or as PyG's softmax gave them."""
    if "return_attention_weights" in inspect.signature(conv.forward).parameters:
        args = [to_edge_index(a)[0].flip(0) if getattr(a, "is_sparse_csr", 0) else a for a in args]
        _, (edges, weights) = conv(*args, **kwargs, return_attention_weights=True)
        return *edges, weights
    edges, weights = softmaxes_of(conv, args, kwargs)[0]
    return *edges, weights


def softmaxes_of(conv, args, kwargs):
    """The edges and weights of each `propagate`."""
    edges, weights = [], []

    def spy(*given, **named):
        weights.append(softmax(*given, **named))
        return weights[-1]

    hook = conv.register_propagate_forward_pre_hook(lambda _, given: edges.append(given[0]))
    with hook, mock.patch.object(sys.modules[type(conv).__module__], "softmax", spy):
        conv(*args, **kwargs)
    return list(zip(edges, weights, strict=True))


def multi_head_formula(module, x, bias=0):
    projected = x.double() @ module.in_proj_weight.double().t() + module.in_proj_bias
    queries, keys, _ = projected.unflatten(1, (3, module.num_heads, -1)).permute(1, 2, 0, 3)
    return (queries @ keys.mT / module.head_dim**0.5 + bias).softmax(-1)


def standard_layers(model, run, size, ids=None):
    """Of every PyG attention layer and MultiheadAttention."""
    layers, ids = [], torch.arange(size) if ids is None else ids
    kinds = (pyg.MessagePassing, nn.MultiheadAttention)
    for module, args, kwargs in calls_of(model, run, kinds):
        if isinstance(module, nn.MultiheadAttention):
            bias = 0 if kwargs.get("attn_mask") is None else kwargs["attn_mask"]
            layers.append(multi_head_formula(module, args[0].reshape(size, -1), bias))
        elif not isinstance(module, pyg.GCNConv | pyg.GINConv | pyg.SAGEConv | pyg.GraphConv):
            senders, receivers, weights = pyg_weights(module, args, kwargs)
            layers.append(matrices(ids[senders], ids[receivers], weights, size))
    return layers
