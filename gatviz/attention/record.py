"""The frozen record of one forward pass."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gatviz.config import Card, ModelConfig
from gatviz.data.dataset import Dataset

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class LayerAttention:
    """One layer's own edges, sorted by receiver and then sender.

    A receiver that appears here appears with its whole neighbourhood.
    """

    senders: np.ndarray  # [edges]
    receivers: np.ndarray  # [edges]
    scores: np.ndarray  # [edges, heads]
    weights: np.ndarray  # [edges, heads]
    gcn: np.ndarray  # [edges], GCN's raw weight
    added: np.ndarray  # [edges], true for a planted edge, or a pair that is not an edge
    nodes: np.ndarray  # [nodes], the nodes that have a value
    values: np.ndarray  # [nodes, heads, channels]

    @property
    def heads(self) -> int:
        return self.weights.shape[1]


@dataclass(frozen=True, eq=False, repr=False)
class Attention:
    """Nodes are numbered as in graph number `graph` of `data`."""

    data: Dataset
    graph: int
    config: ModelConfig
    card: Card | None
    layers: tuple[LayerAttention, ...]
    nodes: np.ndarray  # [nodes], those that the last layer computed
    node_outputs: np.ndarray  # [nodes, outputs]; in a graph task, their shares of the sum
    outputs: np.ndarray  # [nodes, outputs], or one row in a graph task

    @property
    def num_nodes(self) -> int:
        return len(self.data.node_range(self.graph))

    @property
    def prediction(self) -> np.ndarray:
        """`outputs` as probabilities, or as quantities in the task's unit."""
        logits = self.outputs.astype(np.float64)
        if self.config.task.objective == "classes":
            return np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
        if self.config.task.objective == "multilabel":
            return np.exp(-np.logaddexp(0, -logits))
        return logits

    def to_frame(self) -> pd.DataFrame:
        """One row for each layer, head and edge."""
        import pandas as pd

        frames = [
            pd.DataFrame(
                {
                    "layer": index,
                    "head": np.repeat(np.arange(layer.heads), len(layer.senders)),
                    "sender": np.tile(layer.senders, layer.heads),
                    "receiver": np.tile(layer.receivers, layer.heads),
                    "score": layer.scores.T.ravel(),
                    "weight": layer.weights.T.ravel(),
                    "gcn": np.tile(layer.gcn, layer.heads),
                }
            )
            for index, layer in enumerate(self.layers)
        ]
        return pd.concat(frames, ignore_index=True)

    def __repr__(self) -> str:
        heads = ", ".join(str(layer.heads) for layer in self.layers)
        where = f"{len(self.nodes):,} node(s) of {self.data.name}"
        return f"Attention({self.config.scorer} on {where}; heads by layer: {heads})"
