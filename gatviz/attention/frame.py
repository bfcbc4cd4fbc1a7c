"""A record as a table."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from gatviz.attention.record import Attention, LayerAttention, NodeWeights


def frame_of(attention: Attention) -> pd.DataFrame:
    related = any(layer.relations is not None for layer in attention.layers)
    steps = [_of_layer(attention, layer, related) for layer in attention.layers]
    steps += [_of_pooling(attention, each) for each in attention.pooling]
    frame = pd.concat([step.assign(layer=k) for k, step in enumerate(steps)], ignore_index=True)
    if attention.pooling:
        frame["receiver"] = frame["receiver"].astype("Int64")
        frame["kind"] = np.where(frame["layer"] < len(attention.layers), "edge", "pooling")
    return frame


def _of_layer(attention: Attention, layer: LayerAttention, related: bool) -> pd.DataFrame:
    ends = _end(attention, "sender", layer.senders) | _end(attention, "receiver", layer.receivers)
    if related:
        names = np.array([*attention.data.domain.relation_names, None], dtype=object)
        codes = np.full(len(layer.senders), -1) if layer.relations is None else layer.relations
        ends["relation"] = names[codes]
    return _rows(layer.weights, layer.scores, ends | {"gcn": layer.gcn})


def _of_pooling(attention: Attention, pooled: NodeWeights) -> pd.DataFrame:
    gaps = np.full_like(pooled.weights, np.nan)
    nobody = {"receiver": np.full(len(gaps), np.nan), "gcn": gaps[:, 0]}
    return _rows(pooled.weights, gaps, _end(attention, "sender", pooled.nodes) | nobody)


def _end(attention: Attention, end: str, nodes: np.ndarray) -> dict[str, np.ndarray]:
    own = attention.data.domain.end_columns(end, nodes, attention.naming.span.start)
    if end in own and attention.graph is None and len(attention.data) > 1:
        # Nodes that are counted within their types no longer tell their graph.
        own["graph"] = attention.naming.locate(nodes)[0]
    return {end: nodes} | own


def _rows(weights: np.ndarray, scores: np.ndarray, of_edges: dict[str, np.ndarray]) -> pd.DataFrame:
    edges, heads = weights.shape
    tiled = {name: np.tile(column, heads) for name, column in of_edges.items()}
    first = {
        "layer": 0,
        "head": np.repeat(np.arange(heads), edges),
        "sender": tiled["sender"],
        "receiver": tiled["receiver"],
        "score": scores.T.ravel(),
        "weight": weights.T.ravel(),
    }
    return pd.DataFrame(first | {"gcn": tiled["gcn"]} | tiled)
