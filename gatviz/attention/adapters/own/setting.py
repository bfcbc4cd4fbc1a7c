"""A user's model on one graph: its inputs, and where its attention turned out to be."""

from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import Tensor

from gatviz.attention.adapters.own.calling import Calling, Inputs, unwrapped
from gatviz.attention.adapters.own.frozen import FrozenModel
from gatviz.attention.adapters.own.inputs import on_device, without_edges
from gatviz.attention.adapters.own.outputs import Output
from gatviz.attention.adapters.own.reweighing import left_over
from gatviz.attention.adapters.own.runs import Reweigh, watched
from gatviz.attention.capture.layers import Capture, capture
from gatviz.attention.capture.placement import Placed
from gatviz.core.errors import GatvizError
from gatviz.core.interventions import Changes, numbers_of
from gatviz.data.pyg.given_graph import GivenGraph
from gatviz.nn.interventions import surviving


@dataclass(frozen=True, eq=False)
class Setting:
    model: FrozenModel
    calling: Calling
    graph: GivenGraph
    inputs: Inputs
    capture: Capture
    outputs: list[Output]

    @property
    def size(self) -> int:
        return sum(len(part.senders) for layer in self.capture.layers for part in layer.parts)

    def again(
        self, reweighings: Iterable[tuple[Placed, Reweigh]], node_scales: Tensor | None = None
    ) -> list[Output]:
        found = watched(self.model, self.calling, self.graph, self.inputs, reweighings, node_scales)
        return found.outputs


@torch.no_grad()
def set_up(
    model: FrozenModel,
    calling: Calling,
    graph: GivenGraph,
    removals: Changes = (),
    pooled: bool = False,
) -> Setting:
    """A node that is removed from a pooled graph leaves the data, so that no sum counts it."""
    nodes = [node for (node,) in numbers_of(removals, "node")]
    from_data = calling.args is None and not calling.kwargs and not graph.typed
    if pooled and from_data and 0 < len(nodes) < len(graph) and "edge_index" in graph.data:
        graph = graph.without_nodes(nodes)
    inputs, edited = Inputs(graph.data, calling.args, calling.kwargs), True
    if removals and not surviving(removals, *graph.ids[graph.edge_index]).all():
        inputs, edited = without_edges(inputs, graph, removals)
    inputs = on_device(inputs, model.device, model.dtype)
    tracer, outputs = watched(model, calling, graph, inputs)
    found = capture(tracer, graph)
    if not (found.layers or found.pooling):
        raise _nothing_to_record(model, found)
    parts = [part for layer in found.layers for part in layer.parts if not part.all_pairs]
    missed = not edited or any(_between(part, graph, removals) for part in parts)
    if missed and (found.fixed or any(output.tag.mixed for output in outputs)):
        raise GatvizError(
            "The edges cannot be removed, since the model does not take them from the data or "
            "from its arguments. Let call= use the data that it is given."
        )
    return Setting(model, calling, graph, inputs, found, outputs)


def _between(part: Placed, graph: GivenGraph, removals: Changes) -> bool:
    """Whether it still uses a removed edge between two nodes."""
    kept = left_over(part, graph.ids, removals)
    return kept is not None and bool((part.senders != part.receivers)[~kept].any())


def _nothing_to_record(model: FrozenModel, found: Capture) -> GatvizError:
    name = type(unwrapped(model.model)).__name__
    if found.notes:
        return GatvizError(f"None of {name}'s attention can be recorded. {' '.join(found.notes)}")
    scripted = any(isinstance(each, torch.jit.ScriptModule) for each in model.modules.values())
    return GatvizError(
        f"{name} has no attention layer to record: nothing in it weighs nodes by a softmax, or by "
        "fixed numbers as a GCN does."
        + " TorchScript hides what it computes, so give the model itself."
        * scripted
    )
