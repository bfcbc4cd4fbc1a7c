"""A Transformer is attention on the complete graph. This file builds that graph."""

from dataclasses import replace

import torch
from torch import Tensor

from gatviz.core.edges import Edges, spans
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.nn.kernels.sparse import weighted_sum

MAX_NODES = 300
MAX_PAIRS = 12_000_000
# Each pair is told whether it is an edge, and whether it is a node with itself.
PAIR_FLAGS = 2


def all_pairs(graph: Graph) -> Graph:
    """Join every node to every node of its part. The pairs that are not edges are `filler`."""
    sizes = _checked_sizes(graph)
    firsts = graph.ptr[:-1].repeat_interleave(sizes)
    pairs = Edges(*spans(firsts, sizes.repeat_interleave(sizes)), graph.num_nodes)
    senders, receivers = graph.edge_index
    real = pairs.offsets[receivers] + senders - firsts[receivers]

    def spread(rows: Tensor) -> Tensor:
        return rows.new_zeros(len(pairs), *rows.shape[1:]).index_copy_(0, real, rows)

    columns = [torch.stack([senders != receivers, senders == receivers], 1).float()]
    columns += [] if graph.edge_features is None else [graph.edge_features]
    return replace(
        graph,
        edges=pairs,
        gcn=spread(graph.gcn),
        edge_features=spread(torch.cat(columns, 1)),
        planted=None,
        filler=~spread(torch.ones_like(real, dtype=torch.bool)),
    )


def with_positions(graph: Graph, steps: int) -> Graph:
    """Append the chance that a random walk is back at its start after 2, 3, ... steps.

    Unlike Laplacian eigenvectors, this does not depend on the order of the nodes.
    """
    sizes = _checked_sizes(graph)
    nodes = torch.arange(graph.num_nodes, device=graph.device)
    places = nodes - graph.ptr[:-1].repeat_interleave(sizes)
    step = 1 / graph.edges.degrees[graph.edges.receivers, None]
    # Parts never meet, so one column can follow the k-th node of every part at once.
    walks = torch.nn.functional.one_hot(places).float()[:, None]
    returns = []
    for _ in range(steps + 1):
        walks = weighted_sum(step, walks, graph.edges)
        returns.append(walks[nodes, 0, places, None])
    return replace(graph, features=torch.cat([graph.features.to_dense(), *returns[1:]], 1))


def fits_all_pairs(graph: Graph) -> bool:
    sizes = graph.ptr.diff()
    return int(sizes.max()) <= MAX_NODES and int(sizes.square().sum()) <= MAX_PAIRS


def _checked_sizes(graph: Graph) -> Tensor:
    sizes = graph.ptr.diff()
    if not fits_all_pairs(graph):
        largest, pairs = int(sizes.max()), int(sizes.square().sum())
        raise GatvizError(
            f"This is too large for the Transformer, which attends over all pairs of nodes: the "
            f"largest graph has {largest:,} nodes (the limit is {MAX_NODES}), and there are "
            f"{pairs:,} pairs in all (the limit is {MAX_PAIRS:,}). Use the dot scorer with "
            "another recipe, which attends along edges only."
        )
    return sizes
