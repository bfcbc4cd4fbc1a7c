"""A prediction that comes as an array. It is understood as a model's own output is."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from gatviz.attention.adapters.own.outputs import Output, Returns, meaning_of
from gatviz.attention.capture.provenance import Tag
from gatviz.attention.given.arrays import as_array
from gatviz.core.errors import GatvizError
from gatviz.core.levels import GRAPH, NODE
from gatviz.core.objectives import EMBEDDINGS
from gatviz.core.tasks import Task
from gatviz.data.dataset import Dataset


class Predicted(NamedTuple):
    task: Task
    outputs: np.ndarray  # a row for each of the data's nodes, or one for the graph
    note: str = ""


def predicted(
    given: Any,
    returns: Returns | None,
    class_names: Sequence[str] | None,
    data: Dataset,
    nodes: int,
) -> Predicted:
    if given is None:
        if returns not in (None, "embeddings"):
            raise GatvizError("returns says what prediction is, so give prediction too.")
        return Predicted(Task(NODE, EMBEDDINGS, "rmse", ()), np.zeros((nodes, 0), np.float32))
    array = _rows(as_array(given, "prediction"), nodes)
    if np.isnan(array).all():
        raise GatvizError("prediction holds nothing but NaN.")
    if array.dtype.kind != "f" and returns != "values":
        raise GatvizError(
            "prediction holds whole numbers. For classes, give each one's probability or logit; "
            "for quantities, add returns='values'."
        )
    values = torch.tensor(array, dtype=torch.float64 if array.dtype == float else torch.float32)
    _check_kind(values, returns)
    level, rows = (NODE if len(values) == nodes else GRAPH), torch.arange(len(values))
    output = Output(values, level, rows, Tag(squashed=_last_step(values)))
    # One column could be a logit or a probability, and only its range would tell.
    unknown = not returns and not output.tag.squashed and not _plain(values, data.task)
    meaning = meaning_of([output], returns, None if unknown else data.task, rows >= 0, class_names)
    return Predicted(meaning.task, meaning.as_logits(values).numpy(), meaning.note)


def _rows(array: np.ndarray, nodes: int) -> np.ndarray:
    if array.ndim == 3 and len(array) == 1:
        array = array[0]
    if array.ndim < 2 and array.size in (nodes, 1):
        array = array.reshape(-1, 1)
    if array.ndim != 2 or len(array) not in (nodes, 1) or not array.size:
        raise GatvizError(
            f"prediction has the shape {list(array.shape)}. It needs a row for each of the "
            f"{nodes:,} nodes, or the shape [1, outputs] for the whole graph."
        )
    return array


def _last_step(values: torch.Tensor) -> str:
    """Rows that sum to 1 are evidence of a softmax."""
    known = values[~values.isnan().any(1)]
    for step, rows in (("softmax", known), ("log_softmax", known.exp())):
        if values.shape[1] > 1 and (rows >= 0).all() and ((rows.sum(1) - 1).abs() < 1e-3).all():
            return step
    return ""


def _plain(values: torch.Tensor, labelled: Task | None) -> bool:
    """Whether labels settle it: several scores for one class that make no distribution."""
    if labelled is None:
        return False
    return labelled.objective.has_units or (labelled.objective == "classes" and values.shape[1] > 1)


def _check_kind(values: torch.Tensor, returns: Returns | None) -> None:
    low, high = {"probabilities": (0, 1), "log_probabilities": (-np.inf, 0)}.get(
        returns or "", (-np.inf, np.inf)
    )
    if ((values < low - 1e-3) | (values > high + 1e-3)).any():
        raise GatvizError(f"prediction cannot be {returns}, since it goes outside {low} to {high}.")
