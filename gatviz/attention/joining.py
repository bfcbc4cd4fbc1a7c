"""Records of single graphs, joined into a survey."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from gatviz.attention.record import Attention, LayerAttention
from gatviz.core.errors import GatvizError

Record = TypeVar("Record", bound=Attention)


def joined(records: Sequence[Record], nodes: np.ndarray) -> Record:
    """Its predictions are those for `nodes`, which are numbered over all the graphs."""
    first = records[0]
    if len({record.config.heads for record in records}) > 1:
        raise GatvizError("The model's layers differ from graph to graph, so record one at a time.")
    starts = [record.naming.span.start for record in records]
    recorded = np.concatenate([r.nodes + start for r, start in zip(records, starts, strict=True)])
    kept, outputs = np.isin(recorded, nodes), np.concatenate([each.outputs for each in records])
    layers = zip(*(record.layers for record in records), strict=True)
    return replace(
        first,
        graph=None,
        config=replace(first.config, all_pairs=any(each.config.all_pairs for each in records)),
        layers=tuple(_joined_layer(each, starts) for each in layers),
        nodes=recorded[kept],
        node_outputs=np.concatenate([each.node_outputs for each in records])[kept],
        outputs=outputs if first.config.task.level.pooled else outputs[kept],
        pooling=(),
        notes=tuple(dict.fromkeys(note for record in records for note in record.notes)),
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
        **{name: stacked(name) for name in ("scores", "weights", "gcn", "origin")},
    )
