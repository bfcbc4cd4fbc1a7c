"""Running a gatviz model, on no more of the graph than a question needs."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import torch

from gatviz.attention.adapters.adapter import Ability, Adapter, LiveAttention
from gatviz.attention.adapters.gatviz_contributions import neighbour_contributions
from gatviz.attention.adapters.gatviz_masks import MaskedEdges, MaskedNodes
from gatviz.attention.adapters.masked import Case, MaskedModel
from gatviz.attention.layer_trace import LayerTrace
from gatviz.attention.record import Attention, EdgeOrigin, LayerAttention, ModelSummary, frozen
from gatviz.attention.tracing import trace_layer
from gatviz.catalogue.scorers import model_title
from gatviz.core.graph import Graph
from gatviz.core.interventions import Changes, check_changes, numbers_of
from gatviz.core.progress import Progress
from gatviz.data.dataset import Dataset
from gatviz.data.graphs.node_features import as_model_sees
from gatviz.nn.blocks import Block
from gatviz.nn.budget import affordable, within_reach
from gatviz.nn.interventions import intervention_for
from gatviz.nn.layer import LayerCache
from gatviz.nn.model import Model

# The most edges, in a layer, that a picture and a survey add to their first node's field.
PICTURE_EDGES, SURVEY_EDGES = 250_000, 1_500_000
# Small enough to stay in the processor's cache, and to show progress.
NODES_AT_ONCE = 4000


class GatvizAdapter(Adapter):
    abilities = frozenset(Ability)

    def __init__(self, model: Model, data: Dataset) -> None:
        self.model, self.level = model, model.config.task.level
        self.data = as_model_sees(data, model.config.schema)

    @cached_property
    def config(self) -> ModelSummary:
        config = self.model.config
        return ModelSummary(
            title=model_title(config),
            task=config.task,
            heads=tuple(self.model.heads),
            card=self.model.card,
            softmax=config.scorer != "gcn",
            all_pairs=config.architecture.all_pairs,
            residual=config.architecture.residual,
            uses_edge_features=bool(config.schema.edge_width),
        )

    def run(
        self, graph: int = 0, nodes: np.ndarray | None = None, changes: Changes = ()
    ) -> LiveAttention:
        size = len(self.data.node_range(graph))
        one = self.data.graph.select(graph)
        chosen = torch.from_numpy(np.arange(size) if nodes is None else np.array(nodes))
        return self._record(graph, one, self.level.examples_of(one, chosen).unique(), changes)

    def run_on(self, examples: np.ndarray, changes: Changes = ()) -> LiveAttention:
        return self._record(None, self.data.graph, torch.from_numpy(examples.copy()), changes)

    def nodes_in_picture(self, node: int, graph: int) -> np.ndarray | None:
        """The node and its neighbours; on a large graph, those whose own fields are small."""
        if self.config.all_pairs or self.data.domain.drawn_whole:
            return None
        one, layers = self.data.graph.select(graph), len(self.config.heads)
        others = one.neighbours(node)
        if len(one.edges) > PICTURE_EDGES:
            others = others[one.edges.walks(layers)[others].argsort(stable=True)]
        wanted = torch.cat([others.new_tensor([node]), others])
        return affordable(one, wanted, layers, PICTURE_EDGES).numpy()

    def affordable(self, examples: np.ndarray) -> np.ndarray:
        if self.level.pooled:
            return examples
        nodes = torch.from_numpy(examples)
        return affordable(self.data.graph, nodes, len(self.config.heads), SURVEY_EDGES).numpy()

    def contributions(
        self, attention: Attention, row: int, direction: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        if self.level.pooled:
            return attention.nodes, attention.node_outputs @ direction
        return neighbour_contributions(self.model, attention, row, direction)

    def output_scale(self, output: int) -> float:
        in_units = self.config.task.objective.has_units
        return (abs(float(self.model.scale[output])) if in_units else 0.0) or 1.0

    def masked(self, cases: Sequence[Case], changes: Changes = ()) -> list[MaskedModel]:
        kind = MaskedNodes if self.level.pooled else MaskedEdges
        graph = self.model.adapt(self.data.graph, changes)
        groups = kind.groups(self.model, graph, sorted(cases, key=lambda case: case.example))
        return [kind(self.model, graph, each, changes) for each in groups]

    def trace(self, attention: Attention, node: int, layer: int) -> LayerTrace:
        return trace_layer(self.model, attention.whole_graph, attention.changes, node, layer)

    @torch.no_grad()
    def graph_outputs(self, progress: Progress | None = None) -> Iterator[np.ndarray]:
        """A row for each graph, some graphs at a time. A model of nodes gives their sum."""
        model, whole, count = self.model, self.data.graph.to(self.model.device), len(self.data)
        runs = (whole.ptr[:-1] // NODES_AT_ONCE).unique_consecutive(return_counts=True)[1].tolist()
        for first, size in zip(np.cumsum([0, *runs]).tolist(), runs, strict=False):
            if progress:
                progress(f"Predicting for {count:,} {self.data.domain.graph_noun}s", first / count)
            graph = model.adapt(whole.select(first, size))
            examples = torch.arange(self.level.num_examples(graph), device=graph.device)
            outputs = model(model.batch(graph, examples)).outputs.cpu().numpy()
            firsts = self.level.examples_of(graph, graph.ptr[:-1])
            yield np.add.reduceat(outputs, firsts.cpu().numpy())

    @torch.no_grad()
    def _record(
        self, index: int | None, graph: Graph, examples: torch.Tensor, changes: Changes
    ) -> LiveAttention:
        model, wanted = self.model, examples.to(self.model.device)
        check_changes(changes, graph.num_nodes, model.heads)
        seen = model.adapt(within_reach(model, graph.to(model.device), wanted, changes), changes)
        batch = model.batch(seen, wanted)
        nodes = frozen(batch.blocks[-1].keep_receivers(batch.blocks[-1].nodes))
        result = model(batch, intervene=intervention_for(changes))
        node_outputs, outputs, skip = result.node_outputs, result.outputs, result.layers[-1].skip
        if batch.pooling is not None:
            for place in np.flatnonzero(np.isin(nodes, numbers_of(changes, "node"))).tolist():
                outputs[batch.pooling.receivers[place]] -= node_outputs[place]
                node_outputs[place] = 0
        return LiveAttention(
            self.data,
            index,
            self.config,
            tuple(_layer(seen, *pair) for pair in zip(batch.blocks, result.layers, strict=True)),
            nodes,
            frozen(node_outputs),
            frozen(outputs),
            changes,
            None if skip is None else frozen(skip),
            adapter=self,
        )


def _layer(graph: Graph, block: Block, cache: LayerCache) -> LayerAttention:
    origin = np.full(len(block.edge_ids), EdgeOrigin.DATA, np.int8)
    for kind, marked in ((EdgeOrigin.PLANTED, graph.planted), (EdgeOrigin.FILLER, graph.filler)):
        if marked is not None:
            origin[frozen(marked[block.edge_ids])] = kind
    return LayerAttention(
        senders=frozen(block.nodes[block.edges.senders]),
        receivers=frozen(block.keep_receivers(block.nodes)[block.edges.receivers]),
        scores=frozen(cache.scores),
        weights=frozen(cache.weights),
        gcn=frozen(block.gcn),
        origin=origin,
        nodes=frozen(block.nodes),
        values=frozen(cache.values),
        skipped=cache.skip is not None,
    )
