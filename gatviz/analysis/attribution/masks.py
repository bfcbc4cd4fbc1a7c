"""Explaining by gradients: a model as a function of a gate on each candidate edge or atom."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from gatviz.core.graph import Graph
from gatviz.data.dataset import Dataset
from gatviz.nn.model import Model

PATH_STEPS = 24
EXPLAINER_EPOCHS = 60


class Case(NamedTuple):
    """One prediction to explain. Nodes are numbered as in the whole data set."""

    example: int
    candidates: np.ndarray  # the node's neighbours, or the graph's nodes
    aim: np.ndarray  # [outputs], which turns the outputs into the number explained


class MaskedModel(nn.Module):
    """A gate scales an edge's weight in every layer, or a graph's node's features."""

    def __init__(self, model: Model, graph: Graph, cases: Sequence[Case]) -> None:
        super().__init__()
        # In a tuple, so that the explainer does not change the shared model's mode.
        self.held = (model,)

        def tensor(values: object) -> Tensor:
            return torch.from_numpy(np.asarray(values)).to(graph.device)

        self.batch = model.batch(graph, tensor([case.example for case in cases]))
        self.aims = tensor([case.aim for case in cases]).float()
        self.sizes = [len(case.candidates) for case in cases]
        nodes = tensor(np.concatenate([case.candidates for case in cases]))
        self.on_edges = model.config.task.level == "node"
        if self.on_edges:
            receivers = tensor(np.repeat([case.example for case in cases], self.sizes))
            masked = graph.edges.find(nodes, receivers)
            self.places = [
                torch.searchsorted(block.edge_ids, masked) for block in self.batch.blocks
            ]
        else:
            self.places = [torch.searchsorted(self.batch.blocks[0].nodes, nodes)]

    def forward(self, masks: Tensor, _: object = None) -> Tensor:
        """`gates` is [candidates, 1], and the result has a row of outputs for each case."""

        def scaled(layer: int, rows: Tensor, _: object = None) -> Tensor:
            return rows * masks.new_ones(len(rows), 1).index_copy(0, self.places[layer], masks)

        if self.on_edges:
            return self.held[0](self.batch, intervene=scaled).outputs
        features = scaled(0, self.batch.features.to_dense())
        return self.held[0](replace(self.batch, features=features)).outputs

    def full_masks(self) -> Tensor:
        return self.aims.new_ones(sum(self.sizes), 1)

    def by_case(self, values: Tensor) -> list[np.ndarray]:
        return [part.double().cpu().numpy() for part in values.detach().flatten().split(self.sizes)]


def masked_groups(
    model: Model, data: Dataset, cases: Sequence[Case]
) -> list[tuple[list[Case], MaskedModel]]:
    """Cases run together as long as no gate of one can reach another's prediction."""
    graph, groups = model.adapt(data.graph), list[list[Case]]()
    hears: dict[int, set[int]] = {case.example: set() for case in cases}
    for case in sorted(cases, key=lambda case: case.example):
        if model.config.task.level == "node":
            first = model.batch(graph, torch.tensor([case.example], device=graph.device)).blocks[0]
            hears[case.example] = set(first.keep_receivers(first.nodes).tolist())
        for group in groups:
            others = (other.example for other in group)
            if not any(k in hears[case.example] or case.example in hears[k] for k in others):
                group.append(case)
                break
        else:
            groups.append([case])
    return [(group, MaskedModel(model, graph, group)) for group in groups]


@torch.enable_grad()
def integrated_gradients(masked: MaskedModel) -> list[np.ndarray]:
    """The mean gradient on the way from shut gates to open ones. Sundararajan et al. 2017."""
    total = 0 * masked.full_masks()
    for step in range(PATH_STEPS):
        masks = (masked.full_masks() * (step + 0.5) / PATH_STEPS).requires_grad_()
        total += torch.autograd.grad((masked(masks) * masked.aims).sum(), masks)[0]
    return masked.by_case(total / PATH_STEPS)


@torch.enable_grad()
def gnn_explainer(masked: MaskedModel) -> list[np.ndarray]:
    """PyG's GNNExplainer, with the gates as its mask and its own penalties for an edge mask."""
    from torch_geometric.explain import Explainer, GNNExplainer

    on_classes = masked.held[0].config.task.objective == "classes"
    penalties = {
        "node_feat_size": 0.005 / len(masked.sizes),
        "node_feat_reduction": "sum",
        "node_feat_ent": 1.0,
    }
    explainer = Explainer(
        masked,
        GNNExplainer(EXPLAINER_EPOCHS, lr=0.05, **penalties),
        explanation_type="model",
        node_mask_type="object",
        model_config={
            "mode": "multiclass_classification" if on_classes else "regression",
            "task_level": "graph",
            "return_type": "raw",
        },
    )
    device = masked.aims.device
    with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
        torch.manual_seed(0)
        return masked.by_case(
            explainer(masked.full_masks(), masked.places[0].new_empty(2, 0)).node_mask
        )
