"""What a scorer is given, and uses, to describe the scores of one node."""

from typing import NamedTuple

import numpy as np
from torch import Tensor

from gatviz.core.derivation import Operand


class Incoming(NamedTuple):
    """The edges into one receiver, after a forward pass."""

    all_queries: Tensor  # [receivers, heads, ...]
    all_keys: Tensor  # [senders, heads, ...]
    receiver: int
    senders: Tensor  # [edges]
    edge_features: Tensor | None  # [edges, features]
    scores: Tensor  # [edges, heads]

    @property
    def keys(self) -> Tensor:
        return self.all_keys[self.senders]

    @property
    def queries(self) -> Tensor:
        """The receiver's query, once for each edge."""
        return self.for_each_edge(self.all_queries[self.receiver])

    def for_each_edge(self, shared: Tensor) -> Tensor:
        return shared.expand(len(self.senders), *shared.shape)

    def operands(self) -> tuple[Operand, Operand, Operand]:
        """The query, the key and the score."""
        query, key, score = map(to_numpy, (self.queries, self.keys, self.scores))
        return Operand(query, "centre"), Operand(key, "sender"), Operand(score, "edge")


class EdgeTerm(NamedTuple):
    """What edge features add to a score. By default, nothing."""

    values: Tensor | float = 0.0  # [edges, heads, ...]
    formula: str = ""
    terms: tuple[str | Operand, ...] = ()

    @staticmethod
    def of(values: Tensor) -> "EdgeTerm":
        return EdgeTerm(values, " + edge_ij", ("+", Operand(to_numpy(values), "edge")))


def to_numpy(tensor: Tensor) -> np.ndarray:
    return tensor.detach().double().cpu().numpy()
