"""Keeping work on a large graph bounded, without changing any number."""

import torch
from torch import Tensor

from gatviz.core.graph import Graph
from gatviz.core.interventions import Changes, numbers_of
from gatviz.nn.blocks import receptive_field
from gatviz.nn.model import Model

EDGES_AT_ONCE = 1_000_000


def affordable(graph: Graph, nodes: Tensor, layers: int, budget: int) -> Tensor:
    """The first of `nodes`, and as many after it as keep a layer's field within `budget` edges."""
    if len(graph.edges) <= budget:
        return nodes
    spent = graph.edges.walks(layers)[nodes].cumsum(0)
    return nodes[: max(int((spent <= budget).sum()), 1)]


def within_reach(model: Model, graph: Graph, nodes: Tensor, changes: Changes) -> Graph:
    """Enough of a large graph to remove edges from it, and then predict these nodes exactly."""
    ends = [end for pair in numbers_of(changes, "edge") for end in pair]
    gone = [node for (node,) in numbers_of(changes, "node")]
    local = not (model.config.task.level.pooled or model.config.architecture.positions)
    if not (local and (ends or gone)) or len(graph.edges) <= EDGES_AT_ONCE:
        return graph
    first = receptive_field(graph, nodes, len(model.heads))[0]
    # Whoever loses an edge must be in the cut, since its degree changes.
    losers = [nodes.new_tensor(ends), *map(graph.neighbours, gone)]
    return graph.cut_to(torch.cat([first.keep_receivers(first.nodes), *losers]).unique())


@torch.no_grad()
def outputs_in_chunks(model: Model, graph: Graph, nodes: Tensor) -> Tensor:
    """Exact outputs for a node task, a whole layer at a time, so no field is computed twice."""
    everyone = torch.arange(graph.num_nodes, device=graph.device)
    h = model.take_in(graph.features)
    for index in range(len(model.heads)):
        receivers = nodes if index == len(model.heads) - 1 else everyone
        runs = (graph.edges.degrees[receivers].cumsum(0) // EDGES_AT_ONCE).unique(
            return_counts=True
        )[1]
        blocks = (receptive_field(graph, run, 1)[0] for run in receivers.split(runs.tolist()))
        h = torch.cat([model.stage(index)(h[block.nodes], block)[0] for block in blocks])
    assert isinstance(h, Tensor)
    return model.biased(model.read_out(h))
