"""A user's model on one graph: its inputs, and where its attention turned out to be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from gatviz.attention.adapters.own.calling import Calling, Inputs, unwrapped
from gatviz.attention.adapters.own.frozen import FrozenModel
from gatviz.attention.adapters.own.inputs import on_device
from gatviz.attention.adapters.own.outputs import Output, outputs_in
from gatviz.attention.adapters.own.removal import without_edges, without_nodes
from gatviz.attention.adapters.own.reweighing import left_over
from gatviz.attention.adapters.own.runs import Pass, Reweigh, watched
from gatviz.attention.capture.layers import Capture, capture
from gatviz.attention.capture.placement import Placed
from gatviz.attention.capture.provenance import Tags, same_values
from gatviz.core.errors import GatvizError
from gatviz.core.interventions import Change, Changes, numbers_of
from gatviz.data.pyg.given_graph import GivenGraph
from gatviz.nn.interventions import surviving

_NOT_GIVEN = (
    "The removal cannot be made, since the model does not take its edges from the data or from "
    "its arguments. Let call= use the data that it is given."
)


@dataclass(frozen=True, eq=False)
class Running:
    """What it takes to run a model on one graph."""

    model: FrozenModel
    calling: Calling
    graph: GivenGraph
    inputs: Inputs

    @staticmethod
    def of(model: FrozenModel, calling: Calling, graph: GivenGraph) -> "Running":
        return Running(model, calling, graph, Inputs(graph.data, calling.args, calling.kwargs))

    def watch(self, reweighings: Sequence[tuple[Placed, Reweigh]] = ()) -> Pass:
        return watched(self.model, self.calling, self.graph, self.placed_inputs, reweighings)

    def unwatched(self) -> list[Output]:
        """Far quicker on a small graph. Only the outputs' values can be relied on."""
        with self.model.thawed([]) as module:
            return outputs_in(self.calling.run(module, self.placed_inputs), Tags(), self.graph)

    @property
    def placed_inputs(self) -> Inputs:
        return on_device(self.inputs, self.model.device, self.model.dtype)

    def without_nodes(self, nodes: list[int]) -> "Running":
        inputs, graph = without_nodes(self.inputs, self.graph, nodes)
        return replace(self, graph=graph, inputs=inputs)


@dataclass(frozen=True, eq=False)
class Setting:
    running: Running
    capture: Capture
    outputs: list[Output]

    @property
    def graph(self) -> GivenGraph:
        return self.running.graph

    @property
    def parts(self) -> list[Placed]:
        return [part for layer in self.capture.layers for part in layer.parts]

    @property
    def size(self) -> int:
        return sum(len(part.senders) for part in self.parts)

    def is_altered_by(self, change: Change) -> bool:
        """Not by the removal of an edge, or a node, that is not there."""
        ids = self.graph.ids
        if change.kind == "node":
            return bool((ids == change.numbers[0]).any())
        return change.kind != "edge" or (
            not surviving((change,), *ids[self.graph.edge_index]).all()
            or any(left_over(part, ids, (change,)) is not None for part in self.parts)
        )


@torch.no_grad()
def set_up(running: Running) -> Setting:
    tracer, outputs = running.watch()
    found = capture(tracer, running.graph)
    if not (found.layers or found.pooling):
        raise _nothing_to_record(running.model, found)
    return Setting(running, found, outputs)


def after_removal(whole: Setting, removals: Changes, pooled: bool) -> Setting:
    """A node that is removed from a pooled graph leaves the data, so that no sum counts it."""
    running, given = whole.running, True
    if pooled and (nodes := [node for (node,) in numbers_of(removals, "node")]):
        running = running.without_nodes(nodes)
    graph = running.graph
    ends = graph.ids[graph.edge_index]
    loses_edges = bool((ends[0] != ends[1])[~surviving(removals, *ends)].any())
    if not pooled or numbers_of(removals, "edge"):
        inputs, given = without_edges(running.inputs, graph, removals)
        # Relations are recognised by their lists of edges.
        listed = GivenGraph.of(inputs.data, graph.ids) if graph.typed and given else graph
        running = replace(running, graph=listed, inputs=inputs)
    try:
        setting = set_up(running)
    except GatvizError as error:
        raise GatvizError(f"The model cannot be followed after this removal. {error}") from error
    if len(graph) < len(whole.graph):
        _check_same_layers(whole, setting)
    _check_removed(whole, setting, removals, loses_edges, given)
    return setting


def _check_same_layers(whole: Setting, setting: Setting) -> None:
    """A model that has kept the whole graph shows in attention that can no longer be placed."""
    lost = set(setting.capture.notes) - set(whole.capture.notes)
    if lost and (setting.graph.edge_index.numel() or _same_outputs(whole, setting)):
        raise GatvizError(_NOT_GIVEN)


def _check_removed(
    whole: Setting, setting: Setting, removals: Changes, loses_edges: bool, given: bool
) -> None:
    """Edges that are still in use come out of the weights, if they can act in no other way."""
    ids, calling = setting.graph.ids, setting.running.calling
    left = [(p, kept) for p in setting.parts if (kept := left_over(p, ids, removals)) is not None]
    if left and setting.capture.fixed and not loses_edges:
        raise GatvizError("A self-loop cannot be removed from a GCN that adds it by itself.")
    missed = any(_joins_nodes(part, kept) for part, kept in left if not part.all_pairs)
    by_hand = calling.call is not None or calling.args is not None
    ignored = loses_edges and by_hand and (not given or _same_outputs(whole, setting))
    other_ways = (
        setting.capture.fixed
        or any(output.tag.mixed for output in setting.outputs)
        or any(part.all_pairs for part in setting.parts)
        or "edge_attr" in setting.graph.data.keys()  # noqa: SIM118
    )
    only_pairs = all(part.all_pairs for part in setting.parts)
    if other_ways and (missed or (ignored and only_pairs)):
        raise GatvizError(_NOT_GIVEN)


def _joins_nodes(part: Placed, kept: Tensor) -> bool:
    return bool((part.senders != part.receivers)[~kept].any())


def _same_outputs(one: Setting, other: Setting) -> bool:
    pairs = zip(one.outputs, other.outputs, strict=False)
    return all(same_values(a.values, b.values) for a, b in pairs)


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
