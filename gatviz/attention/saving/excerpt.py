"""A record with no more of its data set than it needs. Every graph and node keeps its number."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gatviz.attention.record import Attention
from gatviz.core.edges import Edges, Features, SparseRows
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph, compact
from gatviz.core.objectives import NO_CLASS
from gatviz.data.dataset import Dataset, Split
from gatviz.data.source_file import SourceFile
from gatviz.data.splits import split_for, split_names

# Of nodes or of edges: features with more numbers than this, not counting sparse zeros, stay out.
MAX_FEATURE_ENTRIES = 2_000_000


def excerpt(attention: Attention) -> Attention:
    data = _with_its_split(attention)
    if len(graphs := attention.graphs) < len(data):
        # Such errors count in the standard deviations of all the labels.
        data = _only(data, torch.tensor(graphs), attention.config.task.metric == "relative-rmse")
    data = replace(_with_few_features(data), file=data.file and _bare(data.file), skipped=())
    return replace(attention.without_model(), data=data)


def _with_its_split(attention: Attention) -> Dataset:
    """A split that gatviz makes could not be made again from part of the data."""
    data, card = attention.data, attention.card
    with suppress(GatvizError):  # too few labels to split
        if data.task and (split := split_for(data, card)):
            names = split_names(data)
            name = card.split if card and card.split in names else names[0]
            return replace(data, splits={**data.splits, name: split})
    return data


def _bare(file: SourceFile) -> SourceFile:
    """Without the cells of the user's tables."""
    plain = SourceFile(**{field.name: getattr(file, field.name) for field in fields(SourceFile)})
    return replace(plain, columns=dict.fromkeys(file.columns, ()), previews=())


def _with_few_features(data: Dataset) -> Dataset:
    graph, schema = data.graph, data.schema
    if _entries(graph.features) > MAX_FEATURE_ENTRIES:
        graph = replace(graph, features=compact(graph.features))
    if _entries(graph.features) > MAX_FEATURE_ENTRIES:
        graph = replace(graph, features=graph.gcn.new_zeros(graph.num_nodes, 0))
        schema = replace(schema, node_width=0, encoding=None)
    if graph.edge_features is not None and _entries(graph.edge_features) > MAX_FEATURE_ENTRIES:
        graph = replace(graph, edge_features=None)
        schema = replace(schema, edge_width=0, encoding=None)
    return replace(data, graph=graph, schema=schema)


def _entries(features: Features) -> int:
    return (features.entries if isinstance(features, SparseRows) else features).numel()


def _only(data: Dataset, graphs: Tensor, all_labels: bool) -> Dataset:
    """The other graphs lose their edges, features, names and labels."""
    whole, domain = data.graph, data.domain
    nodes = whole.nodes_of(graphs)[1]
    domain = replace(
        domain,
        node_names=_blanked(domain.node_names, nodes, ""),
        graph_names=_blanked(domain.graph_names, graphs, ""),
        molecules=_blanked(domain.molecules, graphs, None),
    )
    examples = graphs if data.task and data.task.level.pooled else nodes
    return replace(
        data,
        graph=_emptied(whole, graphs, nodes),
        domain=domain,
        labels=data.labels if all_labels else _with_gaps(data.labels, examples),
        bounds=_with_gaps(data.bounds, examples),
        splits={
            name: Split(*(part[torch.isin(part, examples)] for part in split))
            for name, split in data.splits.items()
        },
        held=graphs.numpy(),
    )


def _emptied(whole: Graph, graphs: Tensor, nodes: Tensor) -> Graph:
    """Of each run of graphs that are left out, the first gets all the nodes."""
    bounds = torch.cat([whole.ptr[graphs], whole.ptr[graphs + 1], whole.ptr[[0, -1]]]).unique()
    rows = whole.features[nodes]
    rows = rows if isinstance(rows, SparseRows) else SparseRows.from_dense(rows)
    offsets = rows.pattern.offsets[torch.searchsorted(nodes, torch.arange(whole.num_nodes + 1))]
    return replace(
        whole.cut_to(nodes),
        features=replace(rows, pattern=Edges(offsets, rows.pattern.senders, rows.shape[1])),
        ptr=bounds[torch.searchsorted(bounds, whole.ptr)],
        left_out=None,
    )


def _blanked(items: Sequence[Any], kept: Tensor, blank: Any) -> list[Any]:
    blanked = [blank] * len(items)
    for place in kept.tolist() if len(items) else ():
        blanked[place] = items[place]
    return blanked


def _with_gaps(labels: Tensor | None, examples: Tensor) -> Tensor | None:
    if labels is None:
        return None
    gaps = torch.full_like(labels, np.nan if labels.is_floating_point() else NO_CLASS)
    return gaps.index_copy_(0, examples, labels[examples])
