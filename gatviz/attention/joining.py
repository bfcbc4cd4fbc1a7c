"""Records of single graphs, joined into a survey."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from gatviz.attention.record import Attention, LayerAttention, NodeWeights
from gatviz.core.errors import GatvizError
from gatviz.core.wording import counted, listed

Record = TypeVar("Record", bound=Attention)


def joined(records: Sequence[Record], nodes: np.ndarray, leave_out: bool = False) -> Record:
    """Its predictions are those for `nodes`, which are numbered over all the graphs.

    A few graphs whose layers differ from the rest, as one with no edges may, can be left out.
    """
    usual = Counter(map(_shape, records)).most_common(1)[0][0]
    odd = [str(record.graph) for record in records if _shape(record) != usual]
    if odd and not (leave_out and 2 * len(odd) < len(records)):
        raise GatvizError("The model's layers differ from graph to graph, so record one at a time.")
    records = [record for record in records if _shape(record) == usual]
    first, notes = records[0], [note for record in records for note in record.notes]
    if odd:
        what = counted(len(odd), first.data.domain.graph_noun)
        notes.append(f"Left out: {what} on which the model's layers differ ({listed(odd, 4)}).")
    starts = [record.naming.span.start for record in records]
    recorded = np.concatenate([r.nodes + start for r, start in zip(records, starts, strict=True)])
    kept, outputs = np.isin(recorded, nodes), np.concatenate([each.outputs for each in records])
    layers = zip(*(record.layers for record in records), strict=True)
    return replace(
        first,
        graph=None,
        config=replace(
            first.config,
            all_pairs=any(each.config.all_pairs for each in records),
            why_no_flow=max(each.config.why_no_flow for each in records),
        ),
        layers=tuple(_joined_layer(each, starts) for each in layers),
        nodes=recorded[kept],
        node_outputs=np.concatenate([each.node_outputs for each in records])[kept],
        outputs=outputs if first.config.task.level.pooled else outputs[kept],
        pooling=_joined_pooling(records, starts),
        notes=tuple(dict.fromkeys(notes)),
    )


def _shape(record: Attention) -> tuple[tuple[int, ...], ...]:
    return record.config.heads, tuple(each.weights.shape[1] for each in record.pooling)


def _joined_pooling(records: Sequence[Record], starts: Sequence[int]) -> tuple[NodeWeights, ...]:
    return tuple(
        replace(
            parts[0],
            nodes=np.concatenate([each.nodes + s for each, s in zip(parts, starts, strict=True)]),
            weights=np.concatenate([each.weights for each in parts]),
        )
        for parts in zip(*(record.pooling for record in records), strict=True)
    )


def _joined_layer(layers: Sequence[LayerAttention], starts: Sequence[int]) -> LayerAttention:
    if len(layers) == 1 and not starts[0]:
        return layers[0]

    def stacked(name: str, shifted: bool = False) -> np.ndarray:
        parts = [getattr(layer, name) for layer in layers]
        return np.concatenate(
            [p + s for p, s in zip(parts, starts, strict=True)] if shifted else parts
        )

    alike = len({layer.values.shape[1:] for layer in layers}) == 1
    nodes, grouped = stacked("nodes", True), any(layer.uniform is not None for layer in layers)
    return replace(
        layers[0],
        senders=stacked("senders", True),
        receivers=stacked("receivers", True),
        nodes=nodes,
        values=stacked("values") if alike else np.zeros((len(nodes), 1, 1), np.float32),
        uniform=np.concatenate([layer.uniform_weights for layer in layers]) if grouped else None,
        relations=None if any(each.relations is None for each in layers) else stacked("relations"),
        scores=stacked("scores"),
        weights=stacked("weights"),
        gcn=stacked("gcn"),
        origin=stacked("origin"),
    )
