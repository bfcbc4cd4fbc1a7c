"""Captured layers as the record's."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from gatviz.attention.adapters.own.reweighing import left_over, uniform_weights
from gatviz.attention.capture.layers import Capture, CapturedLayer
from gatviz.attention.capture.placement import Placed
from gatviz.attention.capture.provenance import Tag
from gatviz.attention.record import EdgeOrigin, LayerAttention, NodeWeights, frozen
from gatviz.core.graph import Graph
from gatviz.core.interventions import Changes


def layer_attention(
    layer: CapturedLayer,
    ids: Tensor,
    graph: Graph,
    used: Mapping[Placed, Tensor],
    changes: Changes,
    skipped: bool,
) -> LayerAttention:
    """Edges are kept as they are: duplicates stay, and self-loops are the layer's own."""
    parts = layer.parts if layer.by_relation else layer.parts[:1]
    kept = [left_over(part, ids, changes) for part in parts]
    senders = ids[torch.cat([part.senders for part in parts])]
    receivers = ids[torch.cat([part.receivers for part in parts])]
    weights = torch.cat([_weights(part, used) for part in layer.parts], int(not layer.by_relation))
    keys, order = (receivers * graph.num_nodes + senders).sort(stable=True)
    if any(each is not None for each in kept):
        masks = [
            torch.ones_like(p.senders, dtype=torch.bool) if k is None else k
            for p, k in zip(parts, kept, strict=True)
        ]
        keys, order = (each[torch.cat(masks)[order]] for each in (keys, order))
    senders, receivers = senders[order], receivers[order]
    places, all_pairs = graph.edges.find(senders, receivers), parts[0].all_pairs
    uniform = torch.cat([uniform_weights(*pair) for pair in zip(parts, kept, strict=True)])[order]
    by_receiver = (
        torch.allclose(uniform, 1 / receivers.bincount()[receivers]) if len(keys) else True
    )
    relations = [part.relations for part in parts if part.relations is not None]
    nodes, values = _values(layer, ids)
    return LayerAttention(
        senders=frozen(senders),
        receivers=frozen(receivers),
        scores=np.broadcast_to(np.float32("nan"), (len(keys), layer.heads)),
        weights=frozen(weights.index_select(0, order)),
        gcn=frozen(graph.gcn[places].where(places >= 0, 0.0 if all_pairs else torch.nan)),
        origin=frozen(
            (places < 0).to(torch.int8) * (EdgeOrigin.FILLER if all_pairs else EdgeOrigin.MODEL)
        ),
        nodes=frozen(nodes),
        values=frozen(values),
        uniform=None if by_receiver else frozen(uniform),
        relations=frozen(torch.cat(relations)[order]) if relations else None,
        name=layer.name,
        skipped=skipped,
    )


def node_weights(
    part: Placed, capture: Capture, ids: Tensor, used: Mapping[Placed, Tensor]
) -> NodeWeights:
    """Each virtual receiver counts as further heads."""
    nodes, rows = ids[part.senders].unique(return_inverse=True)
    queries = part.of_edges(part.sum.receivers.index.cpu()).unique(return_inverse=True)[1]
    weights = _weights(part, used)
    table = weights.new_zeros(len(nodes), int(queries.max()) + 1, weights.shape[1])
    table.index_put_((rows, queries), weights, accumulate=True)
    # A virtual node attends in the same weighted sum as the real ones.
    virtual = any(each.sum is part.sum for layer in capture.layers for each in layer.parts)
    return NodeWeights(part.sum.module, frozen(nodes), frozen(table.flatten(1)), virtual)


def why_no_flow(capture: Capture, output: Tag) -> str:
    """Flow multiplies the layers in turn, which is right only if they are all that lies between."""
    depths = [layer.depth for layer in capture.layers]
    if capture.fixed:
        return "" if output.hops == len(depths) else "other layers also pass messages"
    if len(set(depths)) < len(depths):
        return "some of its attention layers run side by side"
    if depths != list(range(len(depths))) or output.some_paths != 2 ** len(depths) - 1:
        return "its output does not come through each recorded layer in turn"
    if capture.notes:
        return "weights that were left out also shape what its nodes hear"
    if output.mixed:
        return "other layers also pass messages between its nodes"
    return ""


def _weights(part: Placed, used: Mapping[Placed, Tensor]) -> Tensor:
    weights = used[part] if part in used else part.of_edges(part.sum.weights)
    return weights.detach().float().cpu()


def _values(layer: CapturedLayer, ids: Tensor) -> tuple[Tensor, Tensor]:
    """Every node's, as far as the first part shows them; they serve only to place it on a map."""
    part, (nodes, order) = layer.parts[0], ids.sort()
    found = part.sum
    if found.values is None or len(found.senders) != 1:
        return nodes, torch.zeros(len(ids), 1, 1, device="cpu")
    rows = torch.full_like(ids, -1)
    rows.scatter_(0, part.senders, part.of_edges(found.senders[0].index.cpu().long()))
    values = found.values.float().cpu()[rows[order]] * (rows[order] >= 0)[:, None]
    heads = found.weights.shape[1]
    return nodes, values.unflatten(1, (heads if values.shape[1] % heads == 0 else 1, -1))
