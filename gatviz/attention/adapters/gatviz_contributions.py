"""Each neighbour's part of a node's output, in a gatviz model."""

import numpy as np
import torch

from gatviz.attention.record import Attention
from gatviz.nn.model import Model

PATH_STEPS = 32


@torch.enable_grad()
def neighbour_contributions(
    model: Model, attention: Attention, row: int, direction: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Weight times message, times the slope of all that follows the sum.

    Where what follows is not linear, the slope is its mean from no messages to all of them.
    """

    def tensor(array: np.ndarray) -> torch.Tensor:
        return torch.tensor(array, dtype=torch.float32, device=model.device)

    stage, whole = model.stage(-1), attention.layers[-1]
    layer = whole.only(whole.receivers == attention.nodes[row])
    values = layer.values[np.searchsorted(layer.nodes, layer.senders)]
    messages = stage.layer.merge(tensor(layer.weights[:, :, None] * values))
    steps = 1 if stage.final else PATH_STEPS
    received = messages.sum(0)
    path = (
        tensor(np.r_[0, 1, (np.arange(steps) + 0.5) / steps])[:, None] * received
    ).requires_grad_()
    skip = None if attention.skip is None else tensor(attention.skip[row])
    outputs = model.read_out(stage.finish(path + stage.layer.bias, skip)) @ tensor(direction)
    slope = torch.autograd.grad(outputs[2:].mean(), path)[0].sum(0)
    # The smallest change to the slope that makes up for taking finite steps.
    slope += (
        received
        * (outputs[1] - outputs[0] - slope @ received)
        / (received @ received).clamp(min=1e-20)
    )
    return layer.senders, (messages @ slope).detach().double().cpu().numpy()
