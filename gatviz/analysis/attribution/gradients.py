"""Explaining by gradients with respect to a mask on each candidate edge or atom."""

import numpy as np
import torch

from gatviz.attention.adapters.masked import MaskedModel

PATH_STEPS = 24
EXPLAINER_EPOCHS = 60


@torch.enable_grad()
def integrated_gradients(masked: MaskedModel) -> list[np.ndarray]:
    """The mean gradient on the way from empty masks to full ones. Sundararajan et al. 2017."""
    total = 0 * masked.full_masks()
    for step in range(PATH_STEPS):
        masks = (masked.full_masks() * (step + 0.5) / PATH_STEPS).requires_grad_()
        total += torch.autograd.grad((masked(masks) * masked.directions).sum(), masks)[0]
    return masked.by_case(total / PATH_STEPS)


@torch.enable_grad()
def gnn_explainer(masked: MaskedModel) -> list[np.ndarray]:
    """PyG's GNNExplainer, with its own penalties for an edge mask."""
    from torch_geometric.explain import Explainer, GNNExplainer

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
            "mode": masked.objective.explainer_mode,
            "task_level": "graph",
            "return_type": "raw",
        },
    )
    device = masked.device
    with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
        torch.manual_seed(0)
        return masked.by_case(
            explainer(masked.full_masks(), masked.tensor(np.empty((2, 0), int))).node_mask
        )
