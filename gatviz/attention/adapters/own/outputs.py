"""What a user's model returns: as declared, or by how it was computed. Never by its range."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, get_args

import torch
from torch import Tensor

from gatviz.attention.capture.provenance import VIRTUAL, Tag, Tags, tensors_in
from gatviz.core.errors import GatvizError
from gatviz.core.levels import GRAPH, NODE, Level
from gatviz.core.objectives import CLASSES, EMBEDDINGS, REGRESSION
from gatviz.core.tasks import Task
from gatviz.data.pyg.given_graph import GivenGraph, type_starts

Returns = Literal["logits", "probabilities", "log_probabilities", "values", "embeddings"]
_BY_LAST_STEP: dict[str, Returns] = {
    "softmax": "probabilities",
    "sigmoid": "probabilities",
    "log_softmax": "log_probabilities",
}


class Output(NamedTuple):
    """One of the tensors that a model returned, as a row for each node or one for the graph."""

    values: Tensor
    level: Level | None  # None if it is neither, as the scores of links are
    rows: Tensor  # the data's row for each of its own
    tag: Tag
    node_type: str | None = None  # if the model returned a dict by type

    @property
    def width(self) -> int:
        return self.values.shape[1]


@dataclass(frozen=True)
class Meaning:
    """Which tensor is the prediction, and of what. It is settled once, on the first run."""

    place: int
    task: Task
    returns: Returns
    note: str = ""

    def outputs(self, found: Sequence[Output], graph: GivenGraph) -> Tensor:
        """Logits or quantities; for nodes, a row for each of the data's, with NaN where none."""
        output = found[self.place]
        values = self.as_logits(output.values)
        if self.task.level.pooled:
            return values
        whole = values.new_full((len(graph), len(self.task.outputs)), torch.nan)
        if output.level is None:
            return whole
        real = (output.rows != VIRTUAL).to(values.device)
        return whole.index_copy(0, output.rows.to(values.device)[real], values[real])

    def as_logits(self, values: Tensor) -> Tensor:
        values = values if values.dtype == torch.float64 else values.float()
        one_of_many = self.task.objective == CLASSES and values.shape[1] > 1
        if self.task.objective in (REGRESSION, EMBEDDINGS):
            return values
        if self.returns == "log_probabilities" and not one_of_many:
            values = values.exp().logit(1e-7)
        elif self.returns == "probabilities":
            values = values.clamp(min=1e-30).log() if one_of_many else values.logit(1e-7)
        binary = self.task.objective == CLASSES and not one_of_many
        return torch.cat([torch.zeros_like(values), values], 1) if binary else values


def outputs_in(result: Any, tags: Tags, graph: GivenGraph) -> list[Output]:
    starts = type_starts(graph.data)
    by_type = isinstance(result, Mapping) and set(result) <= set(starts)
    named: Iterable[tuple[str | None, Any]] = result.items() if by_type else [(None, result)]
    found = [
        _output(tensor, tags[tensor], graph, starts.get(kind or ""))._replace(node_type=kind)
        for kind, part in named
        for tensor in tensors_in(part)
        if tensor.is_floating_point() and tensor.layout == torch.strided
    ]
    if not found:
        raise GatvizError(f"The model returned {type(result).__name__}, with no tensor of numbers.")
    return found


def meaning_of(
    found: Sequence[Output],
    returns: Returns | None,
    labelled: Task | None,
    has_label: Tensor,
    class_names: Sequence[str] | None,
) -> Meaning:
    """`has_label` says which of the data's rows have one."""
    if returns is not None and returns not in get_args(Returns):
        raise GatvizError(
            f"returns must be one of {', '.join(get_args(Returns))}, not {returns!r}."
        )
    fitting = [k for k, each in enumerate(found) if labelled and _fits(each, labelled, has_label)]
    places = fitting or [k for k, each in enumerate(found) if each.level]
    if len(places) > 1:
        places = [k for k in places if found[k].tag.squashed] or places
    if returns in (None, "embeddings") and (returns or len(places) != 1):
        return _no_prediction(found, places, returns, labelled)
    if len(places) != 1:
        raise GatvizError(
            f"returns={returns!r} needs one tensor with a row for each node, or one for the graph, "
            f"and the model gives {len(places)}. Pick it with call=, or use returns='embeddings'."
        )
    place, output = places[0], found[places[0]]
    told = returns or _BY_LAST_STEP.get(output.tag.squashed)
    if (
        fitting
        and labelled
        and (not returns or (returns == "values") == labelled.objective.has_units)
    ):
        kind: Returns = told or ("values" if labelled.objective.has_units else "logits")
        note = "The output is read as logits, since it ends in no softmax. returns= says otherwise."
        return Meaning(place, labelled, kind, note * (kind == "logits" and not returns))
    if told is None or (not returns and output.tag.squashed == "sigmoid"):
        return _no_prediction(found, places, None, labelled)
    return Meaning(place, _unlabelled_task(output, told, class_names), told)


def _output(tensor: Tensor, tag: Tag, graph: GivenGraph, start: int | None) -> Output:
    batched = tensor.dim() == 3 and len(tensor) == 1 and len(graph) > 1
    tensor = torch.atleast_1d(tensor[0] if batched else tensor)
    count, axis = len(tensor), tag.axis(len(tensor))
    rows = tag.ids(count) if start is None else _first_rows(count) + start
    pooled = any(each.length == 1 and each.are_virtual for each in tag.rows)
    if rows is None and axis is None and count == len(graph) and not (pooled or graph.typed):
        gathered = any(each.index is not None and each.length == count for each in tag.rows)
        rows = None if gathered else _first_rows(count)
    if rows is not None and bool((rows != VIRTUAL).any()):
        return Output(tensor.reshape(count, -1), NODE, rows, tag)
    whole = count == 1 or (pooled and tensor.dim() == 1)
    return Output(tensor.reshape(1, -1), GRAPH if whole else None, _first_rows(1), tag)


def _first_rows(count: int) -> Tensor:
    return torch.arange(count, device="cpu")


def _fits(output: Output, task: Task, has_label: Tensor) -> bool:
    if output.level != task.level or not (task.level.pooled or has_label[output.rows].any()):
        return False
    binary = task.objective == CLASSES and (output.width, len(task.outputs)) == (1, 2)
    return binary or output.width == len(task.outputs)


def _no_prediction(
    found: Sequence[Output], places: Sequence[int], returns: Returns | None, labelled: Task | None
) -> Meaning:
    place = next(iter(places), 0)
    output = found[place]
    names = tuple(f"Output {k}" for k in range(output.width if output.level else 0))
    note = (
        "No prediction is shown, since nothing says what the output is. Give returns= to see one."
    )
    if len(places) > 1 and all(found[k].node_type for k in places):
        kind = output.node_type
        note = (
            "No prediction is shown, since no labels fit the output of one type of node. To see "
            f"one, give returns=, and let call= return that type alone, as {{{kind!r}: ...}}."
        )
    elif len(places) > 1:
        note = (
            "No prediction is shown, since the model returns several tensors. Pick one with call=."
        )
    task = Task(output.level or NODE, EMBEDDINGS, "rmse", names)
    return Meaning(place, task, "embeddings", "" if returns or not places else note)


def _unlabelled_task(output: Output, returns: Returns, class_names: Sequence[str] | None) -> Task:
    assert output.level
    if returns == "values":
        task = Task(output.level, REGRESSION, "rmse", _numbered("Output", output.width))
    else:
        task = Task(output.level, CLASSES, "accuracy", _numbered("Class", max(output.width, 2)))
    if class_names is not None and len(class_names) != len(task.outputs):
        raise GatvizError(
            f"class_names has {len(class_names):,} names, for {len(task.outputs):,} outputs."
        )
    return replace(task, outputs=tuple(class_names)) if class_names else task


def _numbered(noun: str, count: int) -> tuple[str, ...]:
    return tuple(f"{noun} {k}" for k in range(count))
