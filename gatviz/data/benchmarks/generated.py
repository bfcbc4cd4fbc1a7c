"""Data sets that are built on the spot."""

import string
from dataclasses import replace

import numpy as np
import torch
from torch.nn.functional import one_hot

from gatviz.catalogue.datasets import RANDOM_EDGES, DatasetRow
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.objectives import NO_CLASS
from gatviz.data.dataset import Dataset, Split, schema_of
from gatviz.data.domain import Domain

LOOKUP_GRAPHS = 2000


def karate(name: str, row: DatasetRow) -> Dataset:
    """Each member's only feature is who they are. Four from each side train, and four validate."""
    import networkx as nx

    club = nx.karate_club_graph()
    pairs = torch.tensor(list(club.to_directed().edges)).t()
    graph = Graph.build(torch.eye(len(club)), pairs)
    labels = np.array([row.task.outputs.index(side) for _, side in club.nodes(data="club")])
    shuffle = np.random.default_rng(0).permutation
    sides = np.stack([shuffle(np.flatnonzero(labels == side)) for side in range(2)])
    parts = (torch.from_numpy(np.sort(part, axis=None)) for part in np.split(sides, [4, 8], axis=1))
    splits = {row.split: Split(*parts)}
    return Dataset(
        name, graph, schema_of(name, graph), row.task, torch.from_numpy(labels), splits=splits
    )


def lookup(name: str, row: DatasetRow) -> Dataset:
    """Brody et al.'s dictionary lookup, with `k` queries and then `k` keys in each graph.

    Query i and key i hold letter i. The key also holds a value, which the query must output.
    Every key sends to every query, and there are no self-loops.
    """
    k = len(row.task.outputs)
    orders = np.random.default_rng(0).random((2 * LOOKUP_GRAPHS, k)).argsort(1)
    # Distinct dictionaries, so that no test graph was trained on.
    firsts = np.sort(np.unique(orders, axis=0, return_index=True)[1])
    values = torch.from_numpy(orders[firsts[:LOOKUP_GRAPHS]])
    letters = torch.eye(k).repeat(LOOKUP_GRAPHS, 2, 1)
    held = torch.cat([torch.zeros(LOOKUP_GRAPHS, k, k), one_hot(values, k)], 1)
    pairs = torch.cartesian_prod(torch.arange(k, 2 * k), torch.arange(k)).t()
    starts = torch.arange(LOOKUP_GRAPHS) * 2 * k
    graph = Graph.build(
        torch.cat([letters, held], 2).flatten(0, 1),
        (pairs[:, None] + starts[:, None]).flatten(1),
        sizes=torch.full((LOOKUP_GRAPHS,), 2 * k),
        self_loops=False,
    )
    labels = torch.cat([values, torch.full_like(values, NO_CLASS)], 1).flatten()
    queries = (starts[:, None] + torch.arange(k)).flatten()
    split = Split(*queries.tensor_split([len(queries) * 8 // 10, len(queries) * 9 // 10]))
    alphabet = string.ascii_uppercase[:k]
    names = [
        node
        for held_values in values.tolist()
        for node in [f"{letter}?" for letter in alphabet]
        + [f"{letter}={value}" for letter, value in zip(alphabet, held_values, strict=True)]
    ]
    schema, splits = schema_of(name, graph), {row.split: split}
    return Dataset(name, graph, schema, row.task, labels, splits=splits, domain=Domain(names))


def with_random_edges(data: Dataset, ratio: float = 1.0, seed: int = 0) -> Dataset:
    """Plant `ratio` random edges for each real one, within each graph, and mark them.

    Planted edges go both ways if all the real ones do.
    """
    if data.task is None or data.task.level.pooled or data.graph.edge_features is not None:
        raise GatvizError("Random edges can be added to node benchmarks only.")
    if not 0 <= ratio <= 100:
        raise GatvizError(f"The ratio of random to real edges must be from 0 to 100, not {ratio}.")
    graph, nodes = data.graph, data.graph.num_nodes
    senders, receivers = graph.edge_index.numpy()
    real = receivers * nodes + senders
    planted = torch.from_numpy(_plant(graph, real, ratio, np.random.default_rng(seed)))
    noisy = Graph.build(
        graph.features,
        torch.cat([graph.edge_index, torch.stack([planted % nodes, planted // nodes])], 1),
        sizes=graph.ptr.diff(),
        self_loops=bool((senders == receivers).sum() == nodes),
    )
    marked = torch.isin(noisy.edges.receivers * nodes + noisy.edges.senders, planted)
    ending = RANDOM_EDGES if (ratio, seed) == (1, 0) else f"{RANDOM_EDGES}({ratio:g}, seed {seed})"
    return replace(data, name=data.name + ending, graph=replace(noisy, planted=marked))


def _plant(graph: Graph, real: np.ndarray, ratio: float, rng: np.random.Generator) -> np.ndarray:
    """New edges, as `receiver * nodes + sender`."""
    nodes, parts = graph.num_nodes, graph.ptr.numpy()
    between = real[real // nodes != real % nodes]
    both_ways = np.array_equal(np.sort(between % nodes * nodes + between // nodes), between)
    wanted = round(ratio * len(between)) // (2 if both_ways else 1)
    sizes = np.diff(parts)
    if ratio * len(between) > 0.75 * (int((sizes * (sizes - 1)).sum()) - len(between)):
        raise GatvizError("This graph is too dense for so many random edges. Lower the ratio.")
    found = np.empty(0, dtype=np.int64)
    while len(found) < wanted:
        first = rng.integers(nodes, size=2 * wanted)
        part = graph.graph_of(torch.from_numpy(first)).numpy()
        second = rng.integers(parts[part], parts[part + 1])
        keys = (first * nodes + second)[first < second if both_ways else first != second]
        found = np.union1d(found, np.setdiff1d(keys, real))
    found = rng.permutation(found)[:wanted]
    return np.concatenate([found, found % nodes * nodes + found // nodes]) if both_ways else found
