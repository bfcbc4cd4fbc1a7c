"""One watched forward pass of a user's model."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from gatviz.attention.adapters.own.calling import Calling, Inputs
from gatviz.attention.adapters.own.dgl_layers import watching_dgl
from gatviz.attention.adapters.own.frozen import FrozenModel
from gatviz.attention.adapters.own.inputs import mapped, over_nodes
from gatviz.attention.adapters.own.outputs import Output, outputs_in
from gatviz.attention.capture.placement import Placed
from gatviz.attention.capture.provenance import BLANK, Rows, Tag, same_values, tensors_in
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
) -> Pass:
    reweighings = list(reweighings)
    trace = Trace(graph.typed, _edits(reweighings))
    tagger = _Tagger(trace, graph)
    # `call` may reach the user's own tensors, and not the ones that it is handed.
    for tensor, start in (*tagger.known, *over_nodes(inputs, graph)):
        tagger.tag(tensor, start)
    inputs = mapped(inputs, lambda tensor, _: tensor)  # A model may assign to its data.
    for parameter in model.parameters:
        trace.tags[parameter] = Tag(learned=True)
    with model.thawed(trace.modules) as module:
        for each in (module, *module.children()) if calling.call else ():
            if not isinstance(each, torch.jit.ScriptModule):
                each.register_forward_pre_hook(tagger.tag_copies, with_kwargs=True)
        with watching_dgl(module, trace), Tracer(trace):
            result = calling.run(module, inputs)
    _check_same_edges(trace, [part for part, _ in reweighings])
    outputs = outputs_in(result, trace.tags, graph)
    trace.tags.clear()
    return Pass(trace, outputs)


class _Tagger:
    """Marks the inputs that have a row for each node."""

    def __init__(self, trace: Trace, graph: GivenGraph) -> None:
        self.tags, self.known = trace.tags, list(graph.node_tensors())
        self._axes: dict[tuple[int, int], Rows] = {}

    def tag(self, tensor: Tensor, start: int) -> None:
        span = (start, start + len(tensor))
        if span not in self._axes:
            self._axes[span] = Rows(len(tensor), torch.arange(*span, device="cpu"))
        paths = 0 if tensor.is_floating_point() else -1
        self.tags[tensor] = Tag((self._axes[span],), all_paths=paths)

    def tag_copies(self, _: nn.Module, *arguments: Any) -> None:
        """`call` may pass its own copy of the features, as when it makes a Batch beforehand."""
        for tensor in tensors_in(arguments):
            if self.tags[tensor] is BLANK and tensor.is_floating_point():
                starts = {start for each, start in self.known if same_values(tensor, each)}
                if len(starts) == 1:
                    self.tag(tensor, starts.pop())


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
    now = {step: found for found in trace.sums for step in (found.step, *found.repeats)}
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
