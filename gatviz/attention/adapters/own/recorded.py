"""One run of a user's model, as a record."""

import torch

from gatviz.attention.adapters.adapter import Adapter, LiveAttention
from gatviz.attention.adapters.own.calling import unwrapped
from gatviz.attention.adapters.own.changed import Changed
from gatviz.attention.adapters.own.to_record import layer_attention, node_weights, why_no_flow
from gatviz.attention.record import ModelSummary, frozen
from gatviz.core.interventions import Changes


def recorded(
    adapter: Adapter, graph: int, model: Changed, nodes: torch.Tensor, changes: Changes
) -> LiveAttention:
    """`nodes` are the graph's, with any that the changes remove."""
    capture, ids, meaning = model.setting.capture, model.setting.graph.ids, model.meaning
    outputs, used = model.run()
    tag = model.setting.outputs[meaning.place].tag
    skipped = [not capture.fixed and not tag.all_paths >> each.depth & 1 for each in capture.layers]
    name = type(unwrapped(model.setting.running.model.model)).__name__
    config = ModelSummary(
        "GCN" if capture.fixed and not capture.pooling else name,
        meaning.task,
        tuple(layer.heads for layer in capture.layers),
        softmax=not capture.fixed,
        all_pairs=any(part.all_pairs for part in model.setting.parts),
        residual=any(skipped),
        why_no_flow=why_no_flow(capture, tag),
    )
    layers = tuple(
        layer_attention(layer, ids, model.graph, used, model.changes, skip)
        for layer, skip in zip(capture.layers, skipped, strict=True)
    )
    # A graph's output is not known to be a sum over its nodes.
    no_shares = outputs.new_full((len(nodes), outputs.shape[1]), torch.nan)
    return LiveAttention(
        adapter.data,
        graph,
        config,
        layers,
        frozen(nodes),
        frozen(no_shares if meaning.task.level.pooled else outputs),
        frozen(outputs.clone()),
        changes,
        pooling=tuple(node_weights(part, capture, ids, used) for part in capture.pooling),
        notes=tuple(filter(None, (*capture.notes, meaning.note))),
        adapter=adapter,
    )
