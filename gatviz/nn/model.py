"""A stack of attention layers, built from a frozen config. It remembers no run."""

from __future__ import annotations

import os
import pkgutil
import threading
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

from gatviz.catalogue.scorers import SCORERS
from gatviz.core.arguments import checked
from gatviz.core.config import Card, Metrics, ModelConfig
from gatviz.core.edges import Edges, Features, SparseRows
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.interventions import Changes
from gatviz.nn.all_pairs import PAIR_FLAGS, all_pairs, with_positions
from gatviz.nn.blocks import Block, Sampling, receptive_field
from gatviz.nn.interventions import Intervention, surviving
from gatviz.nn.kernels.dropout import Generator, dropout
from gatviz.nn.kernels.sparse import receiver_totals, weighted_sum
from gatviz.nn.layer import LayerCache
from gatviz.nn.model_file import write_weights
from gatviz.nn.projection import Projection
from gatviz.nn.scorers import Sizes
from gatviz.nn.stage import FeedForward, Stage

# Held while torch's global random numbers are in use, since the app runs in many threads.
SEEDING = threading.RLock()


@dataclass(frozen=True, eq=False)
class Batch:
    """Everything a forward pass needs to predict some nodes, or some whole graphs."""

    features: Features
    blocks: list[Block]
    pooling: Edges | None  # from nodes to their graphs, in a graph task


class Pass(NamedTuple):
    outputs: Tensor  # [examples, outputs]: logits, or quantities in the task's unit
    node_outputs: Tensor  # [nodes, outputs]: in a graph task, each node's share of the sum
    layers: list[LayerCache]


class Model(nn.Module):
    """`model(model.batch(model.adapt(graph), examples))` predicts those examples."""

    scale: Tensor
    offset: Tensor | None

    def __init__(self, config: ModelConfig, card: Card | None = None) -> None:
        super().__init__()
        self.config, self.card = config, card
        architecture, outputs = config.architecture, len(config.task.outputs)
        inputs = config.schema.node_width - architecture.withheld + architecture.positions
        self.embed = (
            Projection(inputs, architecture.width) if architecture.input_projection else None
        )
        first = architecture.width if architecture.input_projection else inputs
        self.stages = nn.ModuleList(
            self._stage(index, architecture.width if index else first)
            for index in range(architecture.layers)
        )
        self.readout: nn.Module | None = None
        if architecture.readout == "linear":
            self.readout = Projection(architecture.width, outputs)
        if architecture.readout == "mlp":
            self.readout = FeedForward(architecture.width, architecture.width, outputs, rate=0.0)
        # These two put outputs into the target's unit, so the network works near 0 ± 1.
        self.register_buffer("scale", torch.ones(outputs))
        self.bias = nn.Parameter(torch.zeros(outputs)) if self._rescales else None
        self.register_buffer(
            "offset", torch.zeros(outputs).double() if architecture.offset else None
        )

    def forward(
        self, batch: Batch, generator: Generator = None, intervene: Intervention | None = None
    ) -> Pass:
        h, layers = self._embedded(batch.features, generator), []
        for index, (stage, block) in enumerate(zip(self.stages, batch.blocks, strict=True)):
            h, cache = stage(h, block, generator, partial(intervene, index) if intervene else None)
            layers.append(cache)
        assert isinstance(h, Tensor)
        totals = node_outputs = self.read_out(h)
        if batch.pooling is not None:
            ones = totals.new_ones(len(batch.pooling), 1)
            totals = weighted_sum(ones, totals[:, None], batch.pooling).squeeze(1)
        return Pass(self.biased(totals), node_outputs, layers)

    def biased(self, totals: Tensor) -> Tensor:
        outputs = totals if self.bias is None else totals + self.bias
        return outputs if self.offset is None else outputs + self.offset

    def take_in(self, features: Features) -> Features:
        """What the first layer gets, from an adapted graph's features."""
        return self._embedded(_normalised(features, self.config.architecture.normalise))

    def read_out(self, h: Tensor) -> Tensor:
        outputs = self.readout(h) if self.readout else h
        return outputs if self.bias is None else outputs * self.scale

    def put_in_units(self, centre: Tensor, spread: Tensor) -> None:
        """Make a model that learned standardised quantities give them in their own units."""
        assert self.bias is not None
        centre, spread = centre.to(self.device), spread.to(self.device)
        self.scale = (self.scale * spread).float()
        if self.config.architecture.offset:
            self.offset, centre = centre, torch.zeros_like(centre)
        self.bias.data = (self.bias.data * spread + centre).float()

    def adapt(self, graph: Graph, changes: Changes = ()) -> Graph:
        """The graph as this model sees it, on this model's device."""
        if self.scale.dtype != torch.float32:
            raise GatvizError(
                f"A gatviz model runs in float32, and this one is {self.scale.dtype}. "
                "Call model.float() first."
            )
        architecture, graph = self.config.architecture, graph.to(self.device)
        if architecture.withheld:
            graph = replace(graph, features=graph.features.to_dense()[:, : -architecture.withheld])
        if removals := tuple(change for change in changes if change.kind in ("edge", "node")):
            graph = graph.with_only(surviving(removals, *graph.edge_index))
        graph = with_positions(graph, architecture.positions) if architecture.positions else graph
        if not architecture.all_pairs:
            return graph
        # A Transformer still attends across a removed edge, but not to a removed node.
        graph, nodes = all_pairs(graph), tuple(c for c in changes if c.kind == "node")
        return graph.with_only(surviving(nodes, *graph.edge_index), False) if nodes else graph

    def batch(self, graph: Graph, examples: Tensor, sampling: Sampling | None = None) -> Batch:
        """The receptive field of some nodes, or parts, of an adapted graph, in rising order."""
        nodes, pooling = examples, None
        if self.config.task.level.pooled:
            offsets, nodes = graph.nodes_of(examples)
            pooling = Edges(offsets, torch.arange(len(nodes), device=nodes.device), len(nodes))
        blocks = receptive_field(graph, nodes, self.config.architecture.layers, sampling)
        features = _normalised(graph.features[blocks[0].nodes], self.config.architecture.normalise)
        return Batch(features, blocks, pooling)

    @property
    def device(self) -> torch.device:
        return self.scale.device

    @property
    def heads(self) -> list[int]:
        """How many each layer has."""
        return [self.stage(index).layer.scorer.sizes.heads for index in range(len(self.stages))]

    def stage(self, index: int) -> Stage:
        return cast(Stage, self.stages[index])

    @property
    def provenance(self) -> Card:
        if self.card is None:
            raise GatvizError("This model has not been trained. Use gatviz.train.")
        return self.card

    @property
    def metrics(self) -> Metrics:
        """Scores on the split named by `model.card.split`."""
        return deepcopy(self.provenance.metrics)

    @checked
    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write a safetensors file that `gatviz.load_model` opens."""
        return write_weights(path, self.state_dict(), self.config, self.provenance)

    def __repr__(self) -> str:
        sizes, data = self.config.architecture, self.card.dataset if self.card else "no data"
        shape = f"{sizes.layers} layers, {sizes.heads} heads of {sizes.channels} channels"
        return f"Model({self.config.scorer} on {data}: {shape})"

    @property
    def _rescales(self) -> bool:
        return self.config.task.level.pooled or self.config.task.objective.has_units

    def _embedded(self, h: Features, generator: Generator = None) -> Features:
        architecture = self.config.architecture
        return (
            self.embed(dropout(h, architecture.dropout * architecture.drops_features, generator))
            if self.embed
            else h
        )

    def _stage(self, index: int, inputs: int) -> Stage:
        config, architecture = self.config, self.config.architecture
        final = architecture.readout == "layer" and index == architecture.layers - 1
        shape = (architecture.heads, architecture.channels)
        if final:
            shape = (architecture.output_heads, len(config.task.outputs))
        edge_inputs = config.schema.edge_width + PAIR_FLAGS * architecture.all_pairs
        scorer = pkgutil.resolve_name(SCORERS[config.scorer].definition)
        return Stage(scorer(Sizes(inputs, *shape, edge_inputs)), architecture, final)


def seeded_model(config: ModelConfig, seed: int, card: Card | None = None) -> Model:
    """Built on the CPU, so a seed gives the same start everywhere. Others' random numbers stay."""
    with SEEDING, torch.random.fork_rng(devices=[]), torch.device("cpu"):
        torch.default_generator.manual_seed(seed)
        return Model(config, card)


def _normalised(features: Features, norm: str) -> Features:
    if norm == "none":
        return features
    power = 1 if norm == "l1" else 2
    if not isinstance(features, SparseRows):
        return nn.functional.normalize(features, p=power)
    totals = receiver_totals(features.entries.abs().pow(power)[:, None], features.pattern)
    lengths = totals.squeeze(1).pow(1 / power).clamp(min=1e-12)
    return features.with_entries(features.entries / lengths[features.pattern.receivers])
