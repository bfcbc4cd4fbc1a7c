"""What nodes are called, which class they have, and which words they hold."""

from functools import cached_property

import numpy as np

from gatviz.core.edges import SparseRows
from gatviz.core.errors import GatvizError, check_index
from gatviz.data.dataset import NO_CLASS, Dataset


class Naming:
    """The nodes of one graph of a data set; or, with no `graph`, all its nodes."""

    def __init__(self, data: Dataset, graph: int | None) -> None:
        self.data = data
        self.span = range(data.graph.num_nodes) if graph is None else data.node_range(graph)
        self.molecule = data.molecules[graph] if data.molecules and graph is not None else None
        self.noun = "atom" if data.molecules else "node"

    def name(self, node: int) -> str:
        if self.data.node_names:
            return self.data.node_names[self.span[node]]
        graph, within = map(int, self.locate(np.array(node)))
        atoms = self.data.molecules
        return (
            f"{atoms[graph].GetAtomWithIdx(within).GetSymbol()}{within}" if atoms else str(within)
        )

    def locate(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each node's graph, and its number within that graph."""
        parts, overall = self.data.graph.ptr.numpy(), nodes + self.span.start
        graphs = np.searchsorted(parts, overall, side="right") - 1
        return graphs, overall - parts[graphs]

    def find(self, wanted: int | str) -> int:
        """A node's index, from that index or from its name."""
        if not isinstance(wanted, str):
            return check_index(wanted, len(self.span), self.noun)
        text = wanted.strip()
        if self.molecule or self.data.node_names:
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

    @cached_property
    def classes(self) -> np.ndarray:
        """Each node's class, or NO_CLASS."""
        task, labels = self.data.task, self.data.labels
        if task and labels is not None and (task.level, task.objective) == ("node", "classes"):
            return labels.numpy()[self.span.start : self.span.stop]
        return np.full(len(self.span), NO_CLASS)

    def kind(self, node: int) -> str:
        """The node's class, or an atom's element; empty if it has neither."""
        if self.data.molecules:
            return self.name(node).rstrip("0123456789")
        index, task = int(self.classes[node]), self.data.task
        return task.outputs[index] if task and index != NO_CLASS else ""

    def words(self, node: int, most: int) -> list[str]:
        """The node's rarest words, which say the most about it."""
        features = self.data.graph.features
        if not self.data.vocabulary or not isinstance(features, SparseRows):
            return []
        start, stop = features.pattern.offsets[self.span[node] :][:2].tolist()
        held = features.pattern.senders[start:stop].numpy()
        rarest = held[np.argsort(self._word_counts[held], kind="stable")[:most]]
        return [self.data.vocabulary[word] for word in rarest]

    def tip(self, node: int) -> list[str]:
        lines = [f"{self.noun.capitalize()} {self.name(node)}"]
        lines += [] if self.classes[node] == NO_CLASS else [self.kind(node)]
        return lines + ([", ".join(words)] if (words := self.words(node, 8)) else [])

    @cached_property
    def _word_counts(self) -> np.ndarray:
        assert isinstance(self.data.graph.features, SparseRows)
        return np.bincount(self.data.graph.features.pattern.senders.numpy())
