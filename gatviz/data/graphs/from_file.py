"""From a graph as its file states it to a `Dataset`."""

from collections import Counter
from dataclasses import replace

import numpy as np
import torch

from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.data.dataset import Dataset, schema_of
from gatviz.data.domain import Domain
from gatviz.data.graphs.node_features import with_own_features
from gatviz.data.readers.graphs.raw_graph import RawGraph
from gatviz.data.readers.options import ReadOptions
from gatviz.data.readers.tables.numbers import parse_numbers
from gatviz.data.readers.tables.table import gist
from gatviz.data.source_file import GraphFile


def graph_dataset(raw: RawGraph, source: str, options: ReadOptions) -> Dataset:
    if not raw.index:
        cause = f" In {raw.skipped[0].place}, {raw.skipped[0].cause}." if raw.skipped else ""
        raise GatvizError(f"{source} holds no nodes or edges.{cause}")
    ids, notes = list(raw.index), list(raw.notes)
    columns = {
        name: [values.get(k, "") for k in range(len(ids))]
        for name, values in raw.attributes.items()
    }
    columns = {name: column for name, column in columns.items() if any(column)}
    directed = raw.directed if options.directed is None else options.directed
    weights, odd = parse_numbers(raw.weights, "weight")
    edge_index = np.array([raw.sources, raw.targets], dtype=np.int64)
    notes += odd + _lookalike_notes(ids) + _merging_notes(edge_index, len(ids), directed)
    # An undirected file gives no meaning to the order of an edge's ends.
    if not directed:
        edge_index, weights = np.concatenate([edge_index, edge_index[::-1]], 1), np.tile(weights, 2)

    graph, merged = _build(len(ids), edge_index, weights)
    loops = graph.edges.senders == graph.edges.receivers
    file = GraphFile(
        columns,
        tuple(raw.previews),
        directed=directed,
        edge_weights=None if merged is None else merged.where(~loops, torch.nan),
        node_ids=ids,
        edge_index=edge_index,
        raw_weights=None if merged is None else merged.numpy()[:, None],
    )
    data = Dataset(
        source,
        graph,
        schema_of("", graph),
        domain=Domain(_display_names(ids, _name_column(raw, columns))),
        file=file,
        skipped=tuple(raw.skipped),
        notes=tuple(notes),
    )
    return with_own_features(data, options.features, options.weights)


def _build(
    nodes: int, edge_index: np.ndarray, weights: np.ndarray
) -> tuple[Graph, torch.Tensor | None]:
    """The graph without features, and each of its edges' mean weight, if the file has weights."""
    known = ~np.isnan(weights)
    # Merging averages these two columns, and their ratio is then the mean of the known weights.
    carried = (
        torch.from_numpy(np.stack([np.nan_to_num(weights), known], 1)) if known.any() else None
    )
    graph = Graph.build(torch.zeros(nodes, 1, device="cpu"), torch.from_numpy(edge_index), carried)
    if graph.edge_features is None:
        return graph, None
    return replace(graph, edge_features=None), graph.edge_features[:, 0] / graph.edge_features[:, 1]


def _merging_notes(edge_index: np.ndarray, nodes: int, directed: bool) -> list[str]:
    between = edge_index[:, edge_index[0] != edge_index[1]]
    ends = between if directed else np.sort(between, 0)
    notes = []
    if repeats := ends.shape[1] - len(np.unique(ends[0] * nodes + ends[1])):
        notes.append(f"{repeats:,} repeated edge(s) were merged, with the mean of any weights.")
    if loops := edge_index.shape[1] - between.shape[1]:
        notes.append(f"{loops:,} self-loop(s) were merged with the one that every node gets.")
    return notes


def _lookalike_notes(ids: list[str]) -> list[str]:
    """Ids can differ in letter case on purpose, so they are never merged."""
    firsts: dict[str, str] = {}
    pairs = [
        (first, node) for node in ids if (first := firsts.setdefault(gist(node), node)) != node
    ]
    return [
        f"{len(pairs):,} node name(s) differ from another only in spelling, such as {one!r} and "
        f"{other!r}. They are separate nodes; spell them alike to merge them."
        for one, other in pairs[:1]
    ]


def _name_column(raw: RawGraph, columns: dict[str, list[str]]) -> list[str] | None:
    """It stays among the columns, so it can still be learned."""
    if raw.name_column is not None:
        return columns.get(raw.name_column)
    by_lower = {name.lower(): column for name, column in columns.items()}
    found = (by_lower[name] for name in ("name", "label") if name in by_lower)
    return next(filter(_tells_apart, found), None)


def _tells_apart(column: list[str]) -> bool:
    """A "label" column with few different values holds classes, and not names."""
    given = [text for text in column if text]
    return 2 * len(set(given)) > len(given)


def _display_names(ids: list[str], labels: list[str] | None) -> list[str]:
    """Labels where the file has them, with the id added where two nodes share one."""
    names = [label or node for label, node in zip(labels or ids, ids, strict=True)]
    counts = Counter(names)
    return [
        f"{name} ({node})" if counts[name] > 1 else name
        for name, node in zip(names, ids, strict=True)
    ]
