"""Contributions in a user's model, by integrated gradients, since its insides are not known."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor

from gatviz.attention.adapters.own.changed import Changed
from gatviz.attention.adapters.own.scaling import with_edges, with_nodes

# Gauss–Legendre points on the way from empty masks to full ones. Odd, so that one is halfway.
PATH_POINTS = 5


def node_contributions(
    model: Changed, direction: np.ndarray, output: float
) -> tuple[np.ndarray, np.ndarray]:
    """Of each node's features, to a graph's output."""
    outputs, along = partial(with_nodes, model, model.nodes), torch.from_numpy(direction)
    amounts = _integrated(lambda m: outputs(m)[0].double() @ along, len(model.nodes), output)
    return model.nodes.numpy(), amounts


def neighbour_contributions(
    model: Changed, node: int, direction: np.ndarray, output: float
) -> tuple[np.ndarray, np.ndarray]:
    """Of each message that a node gets in its last layer, or in those that stand side by side."""
    ids, capture = model.setting.graph.ids, model.setting.capture
    depth = max((layer.depth for layer in capture.layers), default=0)
    last = [layer for layer in capture.layers if layer.depth == depth]
    parts = [part for layer in (last[-1:] if capture.fixed else last) for part in layer.parts]
    heard = [ids[part.senders[ids[part.receivers] == node]] for part in parts]
    senders = torch.cat([ids[:0], *heard]).unique()
    outputs = partial(with_edges, model, parts, senders, torch.full_like(senders, node))
    row, along = int((ids < node).sum()), torch.from_numpy(direction)
    amounts = _integrated(lambda m: outputs(m)[row].double() @ along, len(senders), output)
    return senders.numpy(), amounts


@torch.inference_mode(False)
@torch.enable_grad()
def _integrated(explained: Callable[[Tensor], Tensor], count: int, end: float) -> np.ndarray:
    """`end` is the value at full masks. If the halfway slope leads to it, one run is enough."""

    def at(point: float) -> tuple[float, np.ndarray]:
        masks = torch.full((count,), (point + 1) / 2, requires_grad=True)
        value = explained(masks)
        slope = torch.autograd.grad(value, masks, materialize_grads=True)[0]
        return float(value.detach()), slope.double().numpy()

    if not count:
        return np.zeros(0)
    value, halfway = at(0)
    if abs(value + halfway.sum() / 2 - end) < 1e-5 * np.abs(halfway).sum():
        return halfway
    points, weights = np.polynomial.legendre.leggauss(PATH_POINTS)
    slopes = [halfway if abs(point) < 1e-9 else at(point)[1] for point in points]
    return np.asarray(weights @ np.array(slopes) / 2)
