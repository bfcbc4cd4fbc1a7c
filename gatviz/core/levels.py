"""What a task predicts for: each node, or each whole graph. Either is called an example."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gatviz.core.interventions import Change
from gatviz.core.named import Named

if TYPE_CHECKING:
    from torch import Tensor

    from gatviz.core.graph import Graph


class Level(Named):
    """Examples and nodes are indices into `graph`, in rising order."""

    # Whether a prediction is a sum over a graph's nodes, and so needs all of them.
    pooled: bool
    survey_size: int
    default_recipe: str | None
    # The most candidates that an example may have, to test an explanation on it.
    most_candidates: float

    def num_examples(self, graph: Graph) -> int:
        raise NotImplementedError

    def noun(self, of_node: str, of_graph: str) -> str:
        raise NotImplementedError

    def examples_of(self, graph: Graph, nodes: Tensor) -> Tensor:
        """For each node, the example that it is or belongs to."""
        raise NotImplementedError

    def graphs_of(self, graph: Graph, examples: Tensor) -> Tensor:
        """For each example, the graph that it is or belongs to."""
        raise NotImplementedError

    def nodes_of(self, graph: Graph, examples: Tensor) -> Tensor:
        raise NotImplementedError

    def target(self, node: int | None) -> int | None:
        """The node whose prediction is explained while `node` is in focus; None for the graph's."""
        raise NotImplementedError

    def candidate_counts(self, graph: Graph) -> Tensor:
        """For each example, how many nodes could explain it."""
        raise NotImplementedError

    def removal(self, candidate: int, target: int | None) -> Change:
        """The change that takes a candidate away from a prediction."""
        raise NotImplementedError


class NodeLevel(Level):
    name = "node"
    pooled, survey_size, default_recipe = False, 1000, None
    most_candidates = float("inf")

    def num_examples(self, graph: Graph) -> int:
        return graph.num_nodes

    def noun(self, of_node: str, of_graph: str) -> str:
        return of_node

    def examples_of(self, graph: Graph, nodes: Tensor) -> Tensor:
        return nodes

    def graphs_of(self, graph: Graph, examples: Tensor) -> Tensor:
        return graph.graph_of(examples)

    def nodes_of(self, graph: Graph, examples: Tensor) -> Tensor:
        return examples

    def target(self, node: int | None) -> int | None:
        return node

    def candidate_counts(self, graph: Graph) -> Tensor:
        return graph.edges.degrees - 1

    def removal(self, candidate: int, target: int | None) -> Change:
        assert target is not None
        return Change.remove_edge(candidate, target)


class GraphLevel(Level):
    name = "graph"
    pooled, survey_size, default_recipe = True, 300, "molecule"
    most_candidates = 100

    def num_examples(self, graph: Graph) -> int:
        return graph.num_graphs

    def noun(self, of_node: str, of_graph: str) -> str:
        return of_graph

    def examples_of(self, graph: Graph, nodes: Tensor) -> Tensor:
        return graph.graph_of(nodes)

    def graphs_of(self, graph: Graph, examples: Tensor) -> Tensor:
        return examples

    def nodes_of(self, graph: Graph, examples: Tensor) -> Tensor:
        return graph.nodes_of(examples)[1]

    def target(self, node: int | None) -> int | None:
        return None

    def candidate_counts(self, graph: Graph) -> Tensor:
        return graph.ptr.diff()

    def removal(self, candidate: int, target: int | None) -> Change:
        return Change.remove_node(candidate)


NODE, GRAPH = NodeLevel(), GraphLevel()
