"""What nodes are called, which class they have, and which words they hold."""

from functools import cached_property

import numpy as np
import torch

from gatviz.core.edges import SparseRows
from gatviz.core.errors import GatvizError, check_index
from gatviz.core.objectives import NO_CLASS
from gatviz.data.dataset import Dataset

# A number, a name, or a type and a number.
NodeKey = int | str | tuple[str, int]


class Naming:
    """The nodes of one graph of a data set; or, with no `graph`, all its nodes."""

    def __init__(self, data: Dataset, graph: int | None) -> None:
        self.data = data
        self.span = range(data.graph.num_nodes) if graph is None else data.node_range(graph)
        self.graph, self.domain, self.noun = graph, data.domain, data.domain.node_noun

    def name(self, node: int) -> str:
        graph, within = self.graph, node
        if graph is None:
            graph, within = (int(each[0]) for each in self.locate(np.array([node])))
        return self.domain.node_name(graph, within, self.span[node])

    def locate(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each node's graph, and its number within that graph."""
        whole, overall = self.data.graph, nodes + self.span.start
        graphs = whole.graph_of(torch.from_numpy(overall)).numpy()
        return graphs, overall - whole.ptr.numpy()[graphs]

    def find(self, wanted: NodeKey) -> int:
        """A node's index, from that index or from its name."""
        if isinstance(wanted, tuple):
            nodes, numbers = self.domain.nodes_of_type(wanted[0])
            found = [node for node in nodes[numbers == wanted[1]].tolist() if node in self.span]
            if not found:
                raise GatvizError(f"There is no {wanted[0]} {wanted[1]}.")
            return int(found[0]) - self.span.start
        if not isinstance(wanted, str):
            return check_index(wanted, len(self.span), self.noun)
        text = wanted.strip()
        if self.domain.has_names:
            names = [self.name(node) for node in range(len(self.span))]
            for spell in (str, str.casefold):
                if spell(text) in (spelled := [spell(name) for name in names]):
                    return spelled.index(spell(text))
        if text.removeprefix("-").isdecimal() and len(text) < 20:
            return self.find(int(text))
        raise GatvizError(
            f"There is no {self.noun} called {text[:40]!r}. "
            f"Give a number from 0 to {len(self.span) - 1}."
        )

    def columns(self, title: str, nodes: np.ndarray) -> dict[str, np.ndarray]:
        """Nodes as the columns of a table: their numbers, and their types if they have any."""
        described = self.domain.end_columns(title, nodes, self.span.start)
        return {title: nodes} | {k: v for k, v in described.items() if k != f"{title}_name"}

    @property
    def classes(self) -> np.ndarray:
        """Each node's class, or NO_CLASS."""
        return self.data.node_classes[self.span.start : self.span.stop]

    def kind(self, node: int) -> str:
        """The name of the node's class; empty if it has none."""
        index, task = int(self.classes[node]), self.data.task
        return task.outputs[index] if task and index != NO_CLASS else ""

    def kinds(self, nodes: np.ndarray) -> np.ndarray | None:
        """Each node's class or element, or None. No array if no node has one."""
        return self.domain.kinds(self.data, nodes + self.span.start)

    def words(self, node: int, most: int) -> list[str]:
        """The node's rarest words, which say the most about it."""
        features = self.data.graph.features
        if not self.data.domain.vocabulary or not isinstance(features, SparseRows):
            return []
        start, stop = features.pattern.offsets[self.span[node] :][:2].tolist()
        held = features.pattern.senders[start:stop].numpy()
        rarest = held[np.argsort(self._word_counts[held], kind="stable")[:most]]
        return [self.data.domain.vocabulary[word] for word in rarest]

    def tip(self, node: int) -> list[str]:
        lines = [f"{self.noun.capitalize()} {self.name(node)}"]
        lines += [] if self.classes[node] == NO_CLASS else [self.kind(node)]
        return lines + ([", ".join(words)] if (words := self.words(node, 8)) else [])

    @cached_property
    def _word_counts(self) -> np.ndarray:
        assert isinstance(self.data.graph.features, SparseRows)
        return np.bincount(self.data.graph.features.pattern.senders.numpy())
