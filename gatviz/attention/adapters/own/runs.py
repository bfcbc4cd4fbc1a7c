"""One watched forward pass of a user's model."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor

from gatviz.attention.adapters.own.calling import Calling, Inputs
from gatviz.attention.adapters.own.dgl_layers import watch_dgl
from gatviz.attention.adapters.own.frozen import FrozenModel
from gatviz.attention.adapters.own.inputs import mapped, over_nodes
from gatviz.attention.adapters.own.outputs import Output, outputs_in
from gatviz.attention.capture.placement import Placed
from gatviz.attention.capture.provenance import Rows, Tag, same_values
from gatviz.attention.capture.trace import Edit, Trace
from gatviz.attention.capture.tracer import Tracer
from gatviz.attention.capture.weighted_sums import WeightedSum
from gatviz.core.errors import GatvizError
from gatviz.data.pyg.given_graph import GivenGraph

# From the weights [edges, heads] of a placed part, to those that the model is to use.
Reweigh = Callable[[Tensor], Tensor]


class Pass(NamedTuple):
    trace: Trace
    outputs: list[Output]


def watched(
    model: FrozenModel,
    calling: Calling,
    graph: GivenGraph,
    inputs: Inputs,
    reweighings: Iterable[tuple[Placed, Reweigh]] = (),
    node_scales: Tensor | None = None,
) -> Pass:
    """`node_scales` [rows] multiply the nodes' features."""
    reweighings = list(reweighings)
    trace = Trace(graph.typed, _edits(reweighings))
    starts = {id(tensor): start for tensor, start in over_nodes(inputs, graph)}
    axes: dict[tuple[int, int], Rows] = {}

    def tagged(tensor: Tensor, key: Any, start: int | None = None) -> Tensor:
        start = starts.get(id(tensor), start)
        if start is None:
            return tensor
        span = (start, start + len(tensor))
        if node_scales is not None and is_features(tensor, key):
            tensor = tensor * node_scales[slice(*span), None].to(tensor)
        rows = axes.setdefault(span, Rows(len(tensor), torch.arange(*span, device="cpu")))
        trace.tags[tensor] = Tag((rows,), all_paths=0 if tensor.is_floating_point() else -1)
        return tensor

    # `call` may reach the user's own tensors, and not the ones that it is handed.
    for tensor, start in graph.node_tensors():
        tagged(tensor, "", start)
    inputs = mapped(inputs, tagged)
    for parameter in model.parameters:
        trace.tags[parameter] = Tag(learned=True)
    with model.thawed(trace.modules) as module:
        watch_dgl(module, trace)
        with Tracer(trace):
            result = calling.run(module, inputs)
    _check_same_edges(trace, [part for part, _ in reweighings])
    outputs = outputs_in(result, trace.tags, graph)
    trace.tags.clear()
    return Pass(trace, outputs)


def is_features(tensor: Tensor, key: Any) -> bool:
    skipped = ("", "y", "adj", "adj_t", "pos")
    return key not in skipped and tensor.dim() == 2 and tensor.is_floating_point()


def _edits(reweighings: list[tuple[Placed, Reweigh]]) -> Mapping[int, Edit]:
    by_step: dict[int, list[tuple[Placed, Reweigh]]] = {}
    for part, reweigh in reweighings:
        for step in (part.sum.step, *part.sum.repeats):
            by_step.setdefault(step, []).append((part, reweigh))

    def edit_of(own: list[tuple[Placed, Reweigh]]) -> Edit:
        def edit(tensor: Tensor) -> Tensor:
            found = own[0][0].sum
            weights = found.read(tensor)
            for part, reweigh in own:
                new = reweigh(part.of_edges(weights)).to(weights.dtype)
                places = part.places
                weights = (
                    new if places is None else weights.index_copy(0, places.to(new.device), new)
                )
            return found.write(tensor, weights)

        return edit

    return {step: edit_of(own) for step, own in by_step.items()}


def _check_same_edges(trace: Trace, parts: list[Placed]) -> None:
    now = {found.step: found for found in trace.sums}
    for before in (part.sum for part in parts if not part.sum.on_pairs):
        name, after = before.module or "forward", now.get(before.step)
        if before.step < 0:
            raise GatvizError(
                f"The weights in {name!r} cannot be replaced, since a learned factor joins them "
                "after they meet the values."
            )
        if after is None or not _same_edges(before, after):
            raise GatvizError(
                f"The weights in {name!r} cannot be replaced: the model makes its edges anew from "
                "what the layers before it give."
            )


def _same_edges(one: WeightedSum, other: WeightedSum) -> bool:
    ends = zip((one.receivers, *one.senders), (other.receivers, *other.senders), strict=False)
    return all(same_values(a.index, b.index) for a, b in ends)
