"""Whether two records can be compared."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from gatviz.attention.record import Attention
from gatviz.core.edges import Features, SparseRows
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.data.dataset import Dataset


def check_same_graph(attention: Attention, other: Attention | None, argument: str) -> None:
    """By content, so data that was read twice is the same. A survey is about all its graphs."""
    if other is None:
        return
    pair = (attention, other)
    whole = attention.graph is None or other.graph is None
    if attention.data.graph is other.data.graph and (whole or attention.graph == other.graph):
        return
    graphs = _compared(attention, other) if whole else [(attention.graph, other.graph)]
    # Models may scale or choose features differently, which their schemas then show.
    ours, theirs = (replace(each.data.schema, edge_width=0, encoding=None) for each in pair)
    comparable = ours == theirs and attention.data.schema.encoding == other.data.schema.encoding
    same_size = not whole or len(attention.data) == len(other.data)
    if not same_size or not all(_alike(attention.data, other.data, *k, comparable) for k in graphs):
        noun = attention.data.domain.graph_noun
        raise GatvizError(
            f"{argument} is a record of another {noun}, or of one numbered differently. Models "
            "can be compared only on the same graph. Record both on it."
        )


def _compared(one: Attention, other: Attention) -> Sequence[tuple[int | None, int | None]]:
    """All the graphs at once; or, since a saved record holds only some, each that both hold."""
    held = [set(each.data.held.tolist()) for each in (one, other) if each.data.held is not None]
    return [(k, k) for k in set.intersection(*held)] if held else [(None, None)]


def _alike(
    one: Dataset, other: Dataset, index: int | None, other_index: int | None, with_features: bool
) -> bool:
    pairs = ((one, index), (other, other_index))
    first, second = (data.graph if k is None else data.graph.select(k) for data, k in pairs)
    names = {_names(*pair) for pair in pairs} - {()}
    return len(names) < 2 and _same(first, second, with_features)


def _names(data: Dataset, graph: int | None) -> tuple[str, ...]:
    if graph is None:
        return tuple(data.node_names)
    return data.domain.identity(graph, data.node_range(graph))


def _same(first: Graph, second: Graph, with_features: bool) -> bool:
    if first.num_nodes != second.num_nodes or not first.edge_index.equal(second.edge_index):
        return False
    pairs = ((first.features, second.features), (first.edge_features, second.edge_features))
    return not with_features or all(_close(*pair) for pair in pairs)


def _close(one: Features | None, other: Features | None) -> bool:
    if one is None or other is None:
        return True  # A user's own model keeps its edges' features to itself.
    if one.shape != other.shape:
        return True  # One model was not shown them all.
    if isinstance(one, SparseRows) and isinstance(other, SparseRows):
        places = ((each.pattern.offsets, each.pattern.senders) for each in (one, other))
        return all(map(torch.equal, *places)) and torch.allclose(one.entries, other.entries)
    return torch.allclose(one.to_dense(), other.to_dense(), atol=1e-5)
