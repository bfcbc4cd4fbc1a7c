"""Contributions: signed parts that add up to an output."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gatviz.attention.adapters.adapter import Ability, adapter_of
from gatviz.attention.contributions import Contributions
from gatviz.attention.record import Attention
from gatviz.core.errors import GatvizError, check_index, look_up
from gatviz.core.tasks import Task
from gatviz.data.naming import NodeKey

if TYPE_CHECKING:
    import pandas as pd


def contributions(
    attention: Attention, node: NodeKey | None = None, output: int | str | None = None
) -> pd.DataFrame:
    """`node, name, contribution`: each neighbour's or atom's part, and a last row for the rest.

    They add up to the quantity, or to the logit of the class `output` (by default the predicted
    one). With two classes that is its log-odds. For your own model they come from gradients, as
    `attrs["note"]` says.
    """
    import pandas as pd

    found = contributions_to(attention, attention.index_of(node), output)
    names = [attention.naming.name(each) for each in found.nodes.tolist()]
    nodes = attention.naming.columns("node", found.nodes)
    frame = pd.DataFrame(
        {title: [*column.tolist(), None] for title, column in nodes.items()}
        | {"name": [*names, found.rest_name], "contribution": [*found.amounts, found.rest]}
    ).astype({"node": "Int64"})
    frame.attrs["note"] = f"Contributions come {found.method}." if found.method else ""
    return frame


def predicted_row(attention: Attention, node: int | None) -> int:
    """The row of `outputs` that is to be explained."""
    if not attention.config.task.objective.predicts:
        raise GatvizError("This needs a prediction. Say what the model gives, with returns=.")
    row = attention.row_of(node)
    if not attention.predicted[row]:
        what = "this graph" if node is None else attention.naming.name(node)
        raise GatvizError(f"The model gives no prediction for {what}.")
    return row


def contributions_to(
    attention: Attention, node: int | None, output: int | str | None = None
) -> Contributions:
    adapter, task = adapter_of(attention, Ability.CONTRIBUTIONS), attention.config.task
    row = predicted_row(attention, node)
    chosen = _output(task, output, attention.outputs[row])
    direction = task.objective.direction(task, chosen)
    nodes, amounts = adapter.contributions(attention, row, direction)
    rest = float(attention.outputs[row] @ direction) - float(amounts.sum())
    skips = attention.config.residual and not task.level.pooled
    method, size = adapter.contribution_method, adapter.output_scale(chosen)
    rest_name = "the rest" if method else "bias and skip" if skips else "bias"
    return Contributions(nodes, amounts, rest, rest_name, chosen, size, method)


def _output(task: Task, wanted: int | str | None, outputs: np.ndarray) -> int:
    if isinstance(wanted, str):
        return look_up({name.lower(): k for k, name in enumerate(task.outputs)}, wanted, "output")
    if wanted is None:
        return task.objective.leading_output(outputs)
    return check_index(wanted, len(task.outputs), "output")
