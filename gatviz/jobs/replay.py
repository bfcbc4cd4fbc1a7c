"""One neighbourhood's attention, kept at intervals from the first epoch to the last."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gatviz.analysis.showcase import plain_node
from gatviz.attention.adapters.gatviz_adapter import GatvizAdapter
from gatviz.attention.record import Attention
from gatviz.data.benchmarks.arrays import read_arrays, write_arrays
from gatviz.data.dataset import Dataset
from gatviz.data.splits import get_split
from gatviz.nn.model import Model
from gatviz.training.run import Run

# Attention changes fastest early on, so frames grow further apart by this factor.
SPACING = 1.25


class Recorder:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.graph, self.node = plain_node(run.data, get_split(run.data, run.plan.split))
        self.frames: dict[int, dict[str, np.ndarray]] = {}
        self.capture()

    def capture(self) -> None:
        attention = GatvizAdapter(self.run.model, self.run.data).run_around(self.node, self.graph)
        frame = {
            "outputs": self.run.in_units(attention.outputs),
            "node_outputs": self.run.in_units(attention.node_outputs, shares=True),
        }
        for index, layer in enumerate(attention.layers):
            # Only what the picture shows: the edges into the node and its neighbours.
            frame[f"weights{index}"] = layer.weights[np.isin(layer.receivers, attention.nodes)]
        self.frames[self.run.epochs] = frame

    def after_epoch(self) -> None:
        if self.run.epochs >= SPACING * max(self.frames):
            self.capture()

    def save(self, path: Path) -> None:
        """Call this before `Run.finish`, which goes back to the best epoch."""
        self.capture()
        frames = list(self.frames.values())
        stacks = {name: np.stack([frame[name] for frame in frames]) for name in frames[0]}
        where = {"graph": self.graph, "node": self.node, "epochs": list(self.frames)}
        write_arrays(path, stacks | where)


class Replay:
    def __init__(self, path: Path, model: Model, data: Dataset) -> None:
        self._stacks = read_arrays(path)
        self.node = int(self._stacks["node"])
        self.epochs: list[int] = self._stacks["epochs"].tolist()
        self._final = GatvizAdapter(model, data).run_around(self.node, int(self._stacks["graph"]))

    def at(self, epoch: int) -> Attention:
        """The record after an epoch. Scores and values were not kept, and are NaN."""
        frame, final, layers = self.epochs.index(epoch), self._final, []
        for index, layer in enumerate(final.layers):
            weights = self._stacks[f"weights{index}"][frame]
            blank = {"scores": weights * np.nan, "values": layer.values * np.nan}
            shown = layer.only(np.isin(layer.receivers, final.nodes))
            layers.append(replace(shown, weights=weights, **blank))
        outputs = {name: self._stacks[name][frame] for name in ("outputs", "node_outputs")}
        return replace(final, layers=tuple(layers), **outputs)
