"""Masks on a gatviz model: on the edges into a node, or on the nodes of a graph."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from gatviz.attention.adapters.masked import Case, MaskedModel
from gatviz.core.graph import Graph
from gatviz.core.interventions import Changes, numbers_of
from gatviz.nn.blocks import Block
from gatviz.nn.interventions import intervention_for
from gatviz.nn.model import Model


class _Masked(MaskedModel):
    def __init__(self, model: Model, graph: Graph, cases: Sequence[Case], changes: Changes) -> None:
        super().__init__(cases, model.config.task.objective, graph.device)
        # In a tuple, so that an explainer does not change the shared model's mode.
        self.held = (model,)
        self.intervene = intervention_for(changes)
        self.batch = model.batch(graph, self.tensor([case.example for case in cases]))
        self.candidates = self.tensor(np.concatenate([case.candidates for case in cases]))


class MaskedEdges(_Masked):
    """A mask scales an edge's weight in every layer."""

    def __init__(self, model: Model, graph: Graph, cases: Sequence[Case], changes: Changes) -> None:
        super().__init__(model, graph, cases, changes)
        receivers = self.tensor(np.repeat([case.example for case in cases], self.sizes))
        edges = graph.edges.find(self.candidates, receivers)
        self.places = [torch.searchsorted(block.edge_ids, edges) for block in self.batch.blocks]

    def forward(self, masks: Tensor, _: object = None) -> Tensor:
        def intervene(layer: int, weights: Tensor, block: Block) -> Tensor:
            return _scaled(self.intervene(layer, weights, block), self.places[layer], masks)

        return self.held[0](self.batch, intervene=intervene).outputs

    @staticmethod
    def groups(model: Model, graph: Graph, cases: Sequence[Case]) -> list[list[Case]]:
        """Cases run together as long as no mask of one can reach another's prediction."""
        groups, fields = list[list[Case]](), dict[int, set[int]]()
        for case in cases:
            first = model.batch(graph, torch.tensor([case.example], device=graph.device)).blocks[0]
            field = fields[case.example] = set(first.keep_receivers(first.nodes).tolist())
            for group in groups:
                if not any(o.example in field or case.example in fields[o.example] for o in group):
                    group.append(case)
                    break
            else:
                groups.append([case])
        return groups


class MaskedNodes(_Masked):
    """A mask scales a node's features."""

    def __init__(self, model: Model, graph: Graph, cases: Sequence[Case], changes: Changes) -> None:
        super().__init__(model, graph, cases, changes)
        examples, nodes = self.tensor([case.example for case in cases]), self.batch.blocks[0].nodes
        removed = nodes.new_tensor([node for (node,) in numbers_of(changes, "node")])
        # The rows of nodes that their graph's sum leaves out, and those graphs' rows.
        self.removed = torch.isin(nodes, removed).nonzero().flatten()
        self.losers = torch.searchsorted(examples, graph.graph_of(nodes[self.removed]))

    def forward(self, masks: Tensor, _: object = None) -> Tensor:
        places = torch.searchsorted(self.batch.blocks[0].nodes, self.candidates)
        features = _scaled(self.batch.features.to_dense(), places, masks)
        result = self.held[0](replace(self.batch, features=features), intervene=self.intervene)
        lost = result.node_outputs[self.removed].to(result.outputs.dtype)
        return result.outputs.index_add(0, self.losers, -lost)

    @staticmethod
    def groups(model: Model, graph: Graph, cases: Sequence[Case]) -> list[list[Case]]:
        return [list(cases)]


def _scaled(rows: Tensor, places: Tensor, masks: Tensor) -> Tensor:
    return rows * masks.new_ones(len(rows), 1).index_copy(0, places, masks)
