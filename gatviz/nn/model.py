"""A stack of attention layers, built from a frozen config. It remembers no run."""

from __future__ import annotations

import os
import pkgutil
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from gatviz.catalogue.scorers import SCORERS
from gatviz.config import Card, Metrics, ModelConfig
from gatviz.edges import Edges, Features, SparseRows
from gatviz.errors import GatvizError
from gatviz.graph import Graph
from gatviz.nn.all_pairs import PAIR_FLAGS, all_pairs, with_positions
from gatviz.nn.blocks import Block, receptive_field
from gatviz.nn.dropout import Noise, dropout
from gatviz.nn.layer import Workings
from gatviz.nn.projection import Projection
from gatviz.nn.scorers import Sizes
from gatviz.nn.sparse import receiver_totals, weighted_sum
from gatviz.nn.stage import FeedForward, Stage
from gatviz.nn.weights_file import write_weights


@dataclass(frozen=True, eq=False)
class Batch:
    """Everything a forward pass needs to predict some nodes, or some whole graphs."""

    features: Features
    blocks: list[Block]
    pooling: Edges | None  # from nodes to their graphs, in a graph task


class Pass(NamedTuple):
    outputs: Tensor  # [examples, outputs]: logits, or quantities in the task's unit
    node_outputs: Tensor  # [nodes, outputs]: in a graph task, each node's share of the sum
    layers: list[Workings]


class Model(nn.Module):
    """`model(model.batch(model.adapt(graph), examples))` predicts those examples."""

    scale: Tensor

    def __init__(self, config: ModelConfig, card: Card | None = None) -> None:
        super().__init__()
        self.config, self.card = config, card
        design, outputs = config.design, len(config.task.outputs)
        inputs = config.schema.node_width + design.positions
        self.embed = Projection(inputs, design.width) if design.input_projection else None
        first = design.width if design.input_projection else inputs
        self.stages = nn.ModuleList(
            self._stage(index, design.width if index else first) for index in range(design.layers)
        )
        self.readout: nn.Module | None = None
        if design.readout == "linear":
            self.readout = Projection(design.width, outputs)
        if design.readout == "mlp":
            self.readout = FeedForward(design.width, design.width, outputs, rate=0.0)
        # These two put outputs into the target's unit, so the network works near 0 ± 1.
        self.register_buffer("scale", torch.ones(outputs))
        self.bias = nn.Parameter(torch.zeros(outputs)) if self._rescales else None

    def forward(self, batch: Batch, noise: Noise = None) -> Pass:
        h, layers = batch.features, []
        if self.embed:
            h = self.embed(dropout(h, self.config.design.dropout, noise))
        for stage, block in zip(self.stages, batch.blocks, strict=True):
            h, workings = stage(h, block, noise)
            layers.append(workings)
        assert isinstance(h, Tensor)
        node_outputs = self.readout(h) if self.readout else h
        if self.bias is None:
            return Pass(node_outputs, node_outputs, layers)
        totals = node_outputs = node_outputs * self.scale
        if batch.pooling is not None:
            ones = totals.new_ones(len(batch.pooling), 1)
            totals = weighted_sum(ones, totals[:, None], batch.pooling).squeeze(1)
        return Pass(totals + self.bias, node_outputs, layers)

    def adapt(self, graph: Graph) -> Graph:
        """The graph as this model sees it, on this model's device."""
        design, graph = self.config.design, graph.to(self.device)
        graph = with_positions(graph, design.positions) if design.positions else graph
        return all_pairs(graph) if design.all_pairs else graph

    def batch(self, graph: Graph, examples: Tensor) -> Batch:
        """The receptive field of some nodes, or parts, of an adapted graph, in rising order."""
        nodes, pooling = examples, None
        if self.config.task.level == "graph":
            offsets, nodes = graph.nodes_of(examples)
            pooling = Edges(offsets, torch.arange(len(nodes), device=nodes.device), len(nodes))
        blocks = receptive_field(graph, nodes, self.config.design.layers)
        features = _normalised(graph.features[blocks[0].nodes], self.config.design.normalise)
        return Batch(features, blocks, pooling)

    @property
    def device(self) -> torch.device:
        return self.scale.device

    @property
    def provenance(self) -> Card:
        if self.card is None:
            raise GatvizError("This model has not been trained. Use gatviz.train.")
        return self.card

    @property
    def metrics(self) -> Metrics:
        """Scores on the split named by `model.card.split`."""
        return self.provenance.metrics.copy()

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write a safetensors file that `gatviz.load_model` opens."""
        return write_weights(path, self.state_dict(), self.config, self.provenance)

    def __repr__(self) -> str:
        design, data = self.config.design, self.card.dataset if self.card else "no data"
        shape = f"{design.layers} layers, {design.heads} heads of {design.channels} channels"
        return f"Model({self.config.scorer} on {data}: {shape})"

    @property
    def _rescales(self) -> bool:
        return self.config.task.level == "graph" or self.config.task.objective == "regression"

    def _stage(self, index: int, inputs: int) -> Stage:
        config, design = self.config, self.config.design
        final = design.readout == "layer" and index == design.layers - 1
        shape = (design.heads, design.channels)
        if final:
            shape = (design.output_heads, len(config.task.outputs))
        edge_inputs = config.schema.edge_width + PAIR_FLAGS * design.all_pairs
        scorer = pkgutil.resolve_name(SCORERS[config.scorer].definition)
        return Stage(scorer(Sizes(inputs, *shape, edge_inputs)), design, final)


def _normalised(features: Features, norm: str) -> Features:
    if norm == "none":
        return features
    power = 1 if norm == "l1" else 2
    if not isinstance(features, SparseRows):
        return nn.functional.normalize(features, p=power)
    totals = receiver_totals(features.entries.abs().pow(power)[:, None], features.pattern)
    lengths = totals.squeeze(1).pow(1 / power).clamp(min=1e-12)
    return features.with_entries(features.entries / lengths[features.pattern.receivers])
