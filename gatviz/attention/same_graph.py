"""Whether two records can be compared."""

import torch

from gatviz.attention.record import Attention
from gatviz.core.edges import Features, SparseRows
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph


def check_same_graph(attention: Attention, other: Attention | None, argument: str) -> None:
    """By content, so data that was read twice is the same. A survey is about all its graphs."""
    if other is None:
        return
    pair = (attention, other)
    whole = attention.graph is None or other.graph is None
    if attention.data.graph is other.data.graph and (whole or attention.graph == other.graph):
        return
    first, second = (each.data.graph if whole else each.whole_graph for each in pair)
    names = {_names(each, whole) for each in pair} - {()}
    # Models may scale or choose features differently, which their schemas then show.
    ours, theirs = attention.data.schema, other.data.schema
    comparable = (ours, ours.encoding) == (theirs, theirs.encoding)
    if len(names) > 1 or not _same(first, second, comparable):
        noun = attention.data.domain.graph_noun
        raise GatvizError(
            f"{argument} is a record of another {noun}, or of one numbered differently. Models "
            "can be compared only on the same graph. Record both on it."
        )


def _names(attention: Attention, whole: bool) -> tuple[str, ...]:
    if whole or attention.graph is None:
        return tuple(attention.data.node_names)
    return attention.data.domain.identity(attention.graph, attention.naming.span)


def _same(first: Graph, second: Graph, with_features: bool) -> bool:
    if first.num_nodes != second.num_nodes or not first.edge_index.equal(second.edge_index):
        return False
    pairs = ((first.features, second.features), (first.edge_features, second.edge_features))
    return not with_features or all(_close(*pair) for pair in pairs)


def _close(one: Features | None, other: Features | None) -> bool:
    if one is None or other is None:
        return one is other
    if isinstance(one, SparseRows) and isinstance(other, SparseRows):
        places = ((each.pattern.offsets, each.pattern.senders) for each in (one, other))
        return all(map(torch.equal, *places)) and torch.allclose(one.entries, other.entries)
    return torch.allclose(one.to_dense(), other.to_dense(), atol=1e-5)
