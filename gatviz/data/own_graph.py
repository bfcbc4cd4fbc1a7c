"""From a graph as its file states it to a `Dataset`."""

import hashlib
from collections import Counter
from dataclasses import replace

import numpy as np
import torch

from gatviz.data import node_features
from gatviz.data.dataset import Dataset, find_column, schema_of
from gatviz.data.readers.numbers import parse_numbers
from gatviz.data.readers.raw_graph import RawGraph
from gatviz.data.readers.tables import gist
from gatviz.data.reading import ReadOptions
from gatviz.errors import GatvizError
from gatviz.graph import Graph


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

    chosen = {name: columns[name] for name in (find_column(columns, f) for f in options.features)}
    if chosen:
        features, feature_names, about = node_features.from_columns(chosen)
    else:
        features, feature_names = node_features.from_structure(edge_index, ids), []
        about = ["No feature columns were chosen, so features come from the graph's structure."]
    graph, edge_weights = _build(features, edge_index, weights, options.weights)
    layout = hashlib.sha256(repr(feature_names).encode()).hexdigest()[:8]
    return Dataset(
        source,
        graph,
        schema_of(f"columns {layout}" if chosen else "structure", graph),
        node_names=_display_names(ids, columns),
        skipped=tuple(raw.skipped),
        notes=tuple(notes + about),
        columns=columns,
        feature_columns=tuple(chosen),
        edge_weights=edge_weights,
        directed=directed,
        previews=tuple(raw.previews),
    )


def _build(
    features: np.ndarray, edge_index: np.ndarray, weights: np.ndarray, as_feature: bool
) -> tuple[Graph, torch.Tensor | None]:
    """The graph, and each of its edges' mean weight, if the file has weights."""
    known = ~np.isnan(weights)
    if as_feature and not known.any():
        raise GatvizError("The file has no edge weights to use as a feature.")
    # Merging averages these two columns, and their ratio is then the mean of the known weights.
    carried = (
        torch.from_numpy(np.stack([np.nan_to_num(weights), known], 1)) if known.any() else None
    )
    graph = Graph.build(torch.from_numpy(features), torch.from_numpy(edge_index), carried)
    if graph.edge_features is None:
        return graph, None
    merged = graph.edge_features[:, 0] / graph.edge_features[:, 1]
    feature = torch.from_numpy(node_features.standardised(merged.numpy()[:, None]))
    shown = merged.where(graph.edges.senders != graph.edges.receivers, torch.nan)
    return replace(graph, edge_features=feature if as_feature else None), shown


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


def _display_names(ids: list[str], columns: dict[str, list[str]]) -> list[str]:
    """Labels where the file has them, with the id added where two nodes share one."""
    by_lower = {name.lower(): column for name, column in columns.items()}
    labels = by_lower.get("name") or by_lower.get("label") or ids
    names = [label or node for label, node in zip(labels, ids, strict=True)]
    counts = Counter(names)
    # A "label" column with few different values holds classes, not names.
    if 2 * len(counts) <= len(ids):
        return ids
    return [
        f"{name} ({node})" if counts[name] > 1 else name
        for name, node in zip(names, ids, strict=True)
    ]
