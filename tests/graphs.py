"""Seeded awkward graphs, and small models to run on them."""

import torch
from torch_geometric.data import Data

from gatviz.core.config import Architecture, ModelConfig
from gatviz.core.levels import Level
from gatviz.core.objectives import CLASSES
from gatviz.core.tasks import Task
from gatviz.data.pyg.convert import as_dataset
from gatviz.nn.blocks import receptive_field
from gatviz.nn.model import Model

KINDS = ("undirected", "directed", "isolated", "self-loops", "duplicates", "no edges")
FEATURES, EDGE_FEATURES = 6, 3


def awkward_graph(kind, seed, edge_features=False, nodes=14):
    rng = torch.Generator().manual_seed(seed)
    reach = nodes - 4 if kind == "isolated" else nodes
    edges = torch.randint(reach, (2, 0 if kind == "no edges" else 3 * nodes), generator=rng)
    edges = edges[:, edges[0] != edges[1]].unique(dim=1)
    extra = {
        "undirected": edges.flip(0),
        "self-loops": torch.arange(0, nodes, 2).repeat(2, 1),
        "duplicates": edges[:, ::2],
    }
    edges = torch.cat([edges, extra.get(kind, edges[:, :0])], 1)
    edges = edges[:, torch.randperm(edges.shape[1], generator=rng)]
    return Data(
        x=torch.randn(nodes, FEATURES, generator=rng),
        edge_index=edges,
        edge_attr=torch.randn(edges.shape[1], EDGE_FEATURES, generator=rng)
        if edge_features
        else None,
        y=torch.randint(3, (nodes,), generator=rng),
    )


def whole_block(graph):
    return receptive_field(graph, torch.arange(graph.num_nodes), 1)[0]


def scramble(module, seed):
    """Random values everywhere, so that a zero bias cannot hide a fault."""
    rng = torch.Generator().manual_seed(seed)
    for parameter in module.parameters():
        parameter.data = 0.5 * torch.randn(parameter.shape, generator=rng, dtype=parameter.dtype)
    return module


def small_model(data, scorer, level="node", seed=0, **architecture):
    task = Task(Level.choices()[level], CLASSES, "accuracy", ("a", "b", "c"))
    architecture = Architecture(**{"heads": 3, "channels": 4, "output_heads": 2, **architecture})
    return scramble(Model(ModelConfig(scorer, architecture, as_dataset(data).schema, task)), seed)


def dense(layer, nodes):
    """A recorded layer's weights as [receivers, senders, heads]."""
    matrix = torch.zeros(nodes, nodes, layer.heads)
    matrix[layer.receivers.tolist(), layer.senders.tolist()] = torch.tensor(layer.weights)
    return matrix


def outputs_and_gradients(model, data):
    graph = model.adapt(data.graph)
    count = graph.num_graphs if model.config.task.level == "graph" else graph.num_nodes
    result = model(model.batch(graph, torch.arange(0, count, 2, device=model.device)))
    grads = torch.autograd.grad(result.outputs.sin().sum(), list(model.parameters()))
    return result.outputs, [layer.weights for layer in result.layers], grads
