"""Contributions: signed parts that add up to an output."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch

from gatviz.attention.record import Attention
from gatviz.attention.recording import own_model
from gatviz.core.config import Task
from gatviz.core.errors import check_index, look_up
from gatviz.nn.model import Model

if TYPE_CHECKING:
    import pandas as pd

PATH_STEPS = 32


class Contributions(NamedTuple):
    nodes: np.ndarray
    amounts: np.ndarray
    rest: float  # the bias, and what a skip connection carries
    output: int


def contributions(
    attention: Attention, node: int | str | None = None, output: int | str | None = None
) -> pd.DataFrame:
    """`node, name, contribution`: each neighbour's or atom's part, and a last row for the rest.

    They add up to the quantity, or to the logit of the class `output` (by default the predicted
    one). With two classes that is its log-odds.
    """
    import pandas as pd

    parts = contributions_to(attention, attention.index_of(node), output)
    names = [attention.naming.name(each) for each in parts.nodes.tolist()]
    return pd.DataFrame(
        {
            "node": pd.array([*parts.nodes.tolist(), None], dtype="Int64"),
            "name": [*names, rest_name(attention)],
            "contribution": [*parts.amounts, parts.rest],
        }
    )


def rest_name(attention: Attention) -> str:
    skips = attention.config.architecture.residual and attention.config.task.level == "node"
    return "bias and skip" if skips else "bias"


def contributions_to(
    attention: Attention, node: int | None, output: int | str | None = None
) -> Contributions:
    model, task = own_model(attention, "Contribution"), attention.config.task
    row = attention.row_of(node)
    chosen = _output(task, output, attention.outputs[row])
    aim = direction(task, chosen)
    total = float(attention.outputs[row] @ aim)
    if task.level == "graph":
        nodes, amounts = attention.nodes, attention.node_outputs @ aim
    else:
        nodes, amounts = _neighbours(attention, model, row, aim)
    return Contributions(nodes, amounts, total - float(amounts.sum()), chosen)


def direction(task: Task, output: int) -> np.ndarray:
    """What to multiply the outputs by, to get the one number that is explained."""
    aim = np.eye(len(task.outputs))[output]
    return 2 * aim - 1 if task.objective == "classes" and len(aim) == 2 else aim


def _output(task: Task, wanted: int | str | None, outputs: np.ndarray) -> int:
    if isinstance(wanted, str):
        return look_up({name.lower(): k for k, name in enumerate(task.outputs)}, wanted, "output")
    if wanted is None:
        return 0 if task.objective == "regression" else int(outputs.argmax())
    return check_index(wanted, len(task.outputs), "output")


@torch.enable_grad()
def _neighbours(
    attention: Attention, model: Model, row: int, aim: np.ndarray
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
    heard = messages.sum(0)
    path = (tensor(np.r_[0, 1, (np.arange(steps) + 0.5) / steps])[:, None] * heard).requires_grad_()
    skip = None if attention.skip is None else tensor(attention.skip[row])
    outputs = model.read_out(stage.finish(path + stage.layer.bias, skip)) @ tensor(aim)
    slope = torch.autograd.grad(outputs[2:].mean(), path)[0].sum(0)
    # The smallest change to the slope that makes up for taking finite steps.
    slope += heard * (outputs[1] - outputs[0] - slope @ heard) / (heard @ heard).clamp(min=1e-20)
    return layer.senders, (messages @ slope).detach().double().cpu().numpy()
