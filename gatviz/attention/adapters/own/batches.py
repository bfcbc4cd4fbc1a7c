"""Switching off a head for many small graphs in one run, where that gives the same numbers."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor

from gatviz.attention.adapters.own.changed import Changed
from gatviz.attention.adapters.own.outputs import Output
from gatviz.attention.adapters.own.setting import Running
from gatviz.attention.capture.placement import Placed
from gatviz.core.errors import GatvizError
from gatviz.data.pyg.given_graph import GivenGraph


class GraphBatch:
    """Users' models may mix up the graphs of a batch, so it is checked against single runs."""

    def __init__(self, singles: Sequence[Changed]) -> None:
        from torch_geometric.data import Batch

        self.singles, running = singles, singles[0].setting.running
        items = [each.setting.graph.data for each in singles]
        self._sums = {}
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
        edits, nowhere = [], torch.empty(0, dtype=torch.long)
        for part, first in self.singles[0].setting.capture.layers[layer].with_first_heads():
            found, heads = self._sums.get(part.sum.step), part.sum.weights.shape[1]
            if found is None or part.places is not None or found.weights.shape[1] % heads:
                return None
            if 0 <= head - first < heads:
                # A padded batch has each graph's heads in turn.
                kept = torch.arange(found.weights.shape[1]) % heads != head - first
                edits.append((Placed(found, None, nowhere, nowhere), partial(_only, kept)))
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


def _only(kept: Tensor, weights: Tensor) -> Tensor:
    return weights * kept.to(weights)


def _agree(one: Tensor, other: Tensor) -> bool:
    """To within rounding."""
    size = float(other.nan_to_num().abs().max())
    return one.shape == other.shape and one.allclose(other, 0, 1e-5 * size, equal_nan=True)
