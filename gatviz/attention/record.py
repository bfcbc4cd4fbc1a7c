"""The frozen record of one forward pass. It is data alone, and holds no model."""

from __future__ import annotations

import os
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch

from gatviz.catalogue.datasets import DATASETS
from gatviz.core.arguments import conform
from gatviz.core.config import Card
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.interventions import Changes
from gatviz.core.tasks import Task
from gatviz.data.dataset import Dataset
from gatviz.data.naming import Naming, NodeKey
from gatviz.data.pyg.convert import GIVEN

if TYPE_CHECKING:
    import pandas as pd
    from torch import Tensor


class EdgeOrigin(IntEnum):
    DATA = 0
    PLANTED = 1  # a random edge, added on purpose
    FILLER = 2  # a pair that is no edge, in attention over all pairs
    MODEL = 3  # an edge that a user's model made for itself


@dataclass(frozen=True)
class ModelSummary:
    """What statistics and pictures need to know about the model behind a record."""

    title: str
    task: Task
    heads: tuple[int, ...]  # how many each layer has
    card: Card | None = None  # if gatviz trained it
    softmax: bool = True  # false for GCN, whose weights are fixed and do not sum to 1
    all_pairs: bool = False
    residual: bool = False
    uses_edge_features: bool = False
    why_no_flow: str = ""  # if its layers do not simply follow one another

    @property
    def every_head(self) -> list[tuple[int, int]]:
        return [(layer, head) for layer, count in enumerate(self.heads) for head in range(count)]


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
    origin: np.ndarray  # [edges], an EdgeOrigin
    nodes: np.ndarray  # [nodes], the nodes that have a value
    values: np.ndarray  # [nodes, heads, channels]
    # [edges], the weight from equal scores, if the softmax ran over less or more than a receiver's.
    uniform: np.ndarray | None = None
    relations: np.ndarray | None = None  # [edges], into the domain's names for them, or -1
    name: str = ""  # of the module, in a user's model
    skipped: bool = False  # whether a skip connection goes round it

    @property
    def uniform_weights(self) -> np.ndarray:
        if self.uniform is not None:
            return self.uniform
        return 1 / np.bincount(self.receivers)[self.receivers]

    @property
    def heads(self) -> int:
        return self.weights.shape[1]

    def only(self, kept: np.ndarray) -> LayerAttention:
        names = (
            "senders",
            "receivers",
            "scores",
            "weights",
            "gcn",
            "origin",
            "uniform",
            "relations",
        )
        places, arrays = np.flatnonzero(kept), {name: getattr(self, name) for name in names}
        return replace(self, **{name: a[places] for name, a in arrays.items() if a is not None})


@dataclass(frozen=True, eq=False)
class NodeWeights:
    """Attention from outside the graph onto its nodes: by pooling, or from a virtual node."""

    name: str
    nodes: np.ndarray  # [nodes]
    weights: np.ndarray  # [nodes, heads]
    virtual: bool = False  # whether a virtual node gives them, within a layer of real ones


@dataclass(frozen=True, eq=False, repr=False)
class Attention:
    """Nodes are numbered as in graph number `graph` of `data`.

    A survey has no `graph`. It covers a sample, with nodes numbered over all graphs.
    """

    data: Dataset
    graph: int | None
    config: ModelSummary
    layers: tuple[LayerAttention, ...]
    nodes: np.ndarray  # [nodes], those that the last layer computed
    node_outputs: np.ndarray  # [nodes, outputs]; in a graph task, their shares of the sum
    outputs: np.ndarray  # [nodes, outputs], or one row in a graph task
    changes: Changes = ()
    skip: np.ndarray | None = None  # [nodes, width], the last layer's skip connection
    pooling: tuple[NodeWeights, ...] = ()
    notes: tuple[str, ...] = ()  # on what was left out, or decided

    @property
    def card(self) -> Card | None:
        return self.config.card

    @cached_property
    def naming(self) -> Naming:
        return Naming(self.data, self.graph)

    @property
    def num_nodes(self) -> int:
        return len(self.naming.span)

    @property
    def whole_graph(self) -> Graph:
        """The graph that the node numbers refer to, without any changes."""
        return self.data.graph if self.graph is None else self.data.graph.select(self.graph)

    @cached_property
    def examples(self) -> np.ndarray:
        """For each row of `outputs`, its node or graph in the whole data set."""
        return np.unique(self.examples_of(self.nodes))

    @cached_property
    def graphs(self) -> np.ndarray:
        """The graphs of the data set that it covers."""
        return np.unique(self.naming.locate(self.nodes)[0])

    def without_model(self) -> Attention:
        return Attention(**{field.name: getattr(self, field.name) for field in fields(Attention)})

    def examples_of(self, nodes: np.ndarray) -> np.ndarray:
        """For each node, the example of the whole data set that it is or belongs to."""
        overall = torch.from_numpy(nodes + self.naming.span.start)
        return self.config.task.level.examples_of(self.data.graph, overall).numpy()

    @property
    def fits_labels(self) -> bool:
        """Whether the data has labels for what this model predicts."""
        ours, theirs = self.config.task, self.data.task
        if theirs is None or self.data.labels is None:
            return False
        unnamed = GIVEN in (self.data.name, self.card and self.card.dataset)
        alike = (
            len(ours.outputs) == len(theirs.outputs) if unnamed else ours.outputs == theirs.outputs
        )
        same_kind = (ours.level, ours.objective) == (theirs.level, theirs.objective)
        return alike and same_kind and ours.on_scale_of(theirs)

    @property
    def labels(self) -> np.ndarray:
        assert self.data.labels is not None
        return self.data.labels.numpy()[self.examples]

    @property
    def substructure(self) -> str:
        """SMARTS of the atoms that decide this model's task, if they are known."""
        row = DATASETS.get(self.card.dataset) if self.card else None
        return row.substructure if row else ""

    def true_nodes(self, graph: int) -> set[int]:
        """The nodes of one of the data's graphs that are known to decide its label."""
        return self.data.domain.matching_nodes(graph, self.substructure)

    @property
    def prediction(self) -> np.ndarray:
        """`outputs` as probabilities, or as quantities in the task's unit."""
        return self.config.task.objective.prediction(self.outputs)

    @property
    def predicted(self) -> np.ndarray:
        """For each row of `outputs`, whether the model gave one."""
        return ~np.isnan(self.outputs).any(1)

    def index_of(self, node: NodeKey | None) -> int | None:
        return None if node is None else self.naming.find(node)

    def row_of(self, node: int | None) -> int:
        """A node's row in `outputs`. A graph task has just one."""
        if self.config.task.level.pooled:
            if self.graph is None:
                raise GatvizError("This needs a record of one graph. Use gatviz.record.")
            return 0
        if node is None:
            raise GatvizError("This model predicts nodes, so name one.")
        if node not in self.nodes:
            raise GatvizError(f"Node {node} was not recorded. Add it to nodes= in gatviz.record.")
        return int(np.searchsorted(self.nodes, node or 0))

    def to_frame(self) -> pd.DataFrame:
        """One row for each layer, head and edge. Names, types and relations come along.

        Pooling follows as further layers, with no receiver, and `kind` then tells the two apart.
        """
        from gatviz.attention.frame import frame_of

        return frame_of(self)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write one file, without the model, for `gatviz.load_record` or the app to open."""
        from gatviz.attention.record_file import save_record

        return save_record(self, conform("path", path, str | os.PathLike))

    def __repr__(self) -> str:
        heads = ", ".join(str(layer.heads) for layer in self.layers)
        where = f"{len(self.nodes):,} node(s) of {self.data.name}"
        return f"Attention({self.config.title} on {where}; heads by layer: {heads})"


def frozen(tensor: Tensor) -> np.ndarray:
    array = tensor.detach().cpu().numpy()
    array.flags.writeable = False
    return array
