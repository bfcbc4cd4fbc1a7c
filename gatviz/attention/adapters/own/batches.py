"""Switching off a head for many small graphs in one run, where that gives the same numbers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor

from gatviz.attention.adapters.own.changed import Changed
from gatviz.attention.adapters.own.outputs import Output
from gatviz.attention.adapters.own.setting import Running
from gatviz.attention.capture.placement import Placed
from gatviz.attention.capture.weighted_sums import WeightedSum
from gatviz.core.errors import GatvizError
from gatviz.data.pyg.given_graph import GivenGraph


class GraphBatch:
    """Users' models may mix up the graphs of a batch, so it is checked against single runs."""

    def __init__(self, singles: Sequence[Changed]) -> None:
        from torch_geometric.data import Batch

        self.singles, running = singles, singles[0].setting.running
        items = [each.setting.graph.data for each in singles]
        self._sums: dict[int, WeightedSum] | None = None  # by step, if the batch can be trusted
        if len(items) < 3 or not all(isinstance(item, Batch) for item in items):
            return
        try:
            batch = Batch.from_data_list([item.get_example(0) for item in items])
            self._running = Running.of(running.model, running.calling, GivenGraph.of(batch))
            tracer, outputs = self._running.watch()
            if _agree(self._read(outputs), torch.cat([each.run()[0] for each in singles])):
                self._sums = {found.step: found for found in tracer.sums}
        except (GatvizError, RuntimeError, KeyError):  # They do not make a batch that it takes.
            return

    def without_head(self, layer: int, head: int, alone: Callable[[int], Tensor]) -> Tensor:
        """`alone` gives the outputs of one of the graphs, by its place, with that head off."""
        last, found = len(self.singles) - 1, self._without_head(layer, head)
        if found is not None:
            ends = alone(0), alone(last)
            if _agree(torch.cat([found[: len(ends[0])], found[-len(ends[1]) :]]), torch.cat(ends)):
                return found
        return torch.cat([alone(place) for place in range(last + 1)])

    def _without_head(self, layer: int, head: int) -> Tensor | None:
        if self._sums is None:
            return None
        edits, nowhere = [], torch.empty(0, dtype=torch.long)
        for part, first in self.singles[0].setting.capture.layers[layer].with_first_heads():
            own, heads = part.sum, part.sum.weights.shape[1]
            found = self._sums.get(own.step, _as_matrices(own) if own.on_pairs else None)
            if found is None or part.places is not None:
                return None
            if 0 <= head - first < heads:
                off = partial(_switched_off, head - first, heads)
                edits.append((Placed(found, None, nowhere, nowhere), off))
        try:
            return self._read(self._running.watch(edits).outputs)
        except GatvizError:
            return None

    def _read(self, outputs: list[Output]) -> Tensor:
        meaning = self.singles[0].meaning
        if meaning.task.level.pooled:
            outputs = [
                each._replace(values=each.values.reshape(len(self.singles), -1))
                if place == meaning.place
                else each
                for place, each in enumerate(outputs)
            ]
        return meaning.outputs(outputs, self._running.graph).cpu()


def _as_matrices(found: WeightedSum) -> WeightedSum:
    """For the same step in a padded batch, whose rows need not be placed on any nodes."""
    return replace(
        found,
        read=lambda tensor: tensor.reshape(-1, tensor.shape[-2:].numel()).t(),
        write=lambda old, new: new.t().reshape(old.shape),
    )


def _switched_off(head: int, heads: int, weights: Tensor) -> Tensor:
    """A padded batch has each graph's heads in turn."""
    return weights * (torch.arange(weights.shape[1], device=weights.device) % heads != head)


def _agree(one: Tensor, other: Tensor) -> bool:
    """To within rounding."""
    size = float(other.nan_to_num().abs().max())
    return one.shape == other.shape and one.allclose(other, 0, 1e-5 * size, equal_nan=True)
