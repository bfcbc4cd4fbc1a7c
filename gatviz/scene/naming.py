"""What nodes are called, which class they have, and which words they hold."""

from functools import cached_property

import numpy as np

from gatviz.data.dataset import NO_CLASS, Dataset
from gatviz.edges import SparseRows
from gatviz.errors import GatvizError, check_index
from gatviz.scene import scales
from gatviz.scene.types import Group


class Naming:
    """The nodes of one graph of a data set."""

    def __init__(self, data: Dataset, graph: int) -> None:
        self.data, self.span = data, data.node_range(graph)
        self.molecule = data.molecules[graph] if data.molecules else None
        self.noun = "atom" if self.molecule else "node"

    def name(self, node: int) -> str:
        if self.molecule:
            return f"{self.molecule.GetAtomWithIdx(node).GetSymbol()}{node}"
        return self.data.node_names[self.span[node]] if self.data.node_names else str(node)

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

    def group(self, node: int) -> Group:
        index = int(self.classes[node])
        if index == NO_CLASS or self.data.task is None:
            return scales.NO_GROUP
        return scales.group(index, self.data.task.outputs[index])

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
        lines += [] if self.classes[node] == NO_CLASS else [self.group(node)["name"]]
        return lines + ([", ".join(words)] if (words := self.words(node, 8)) else [])

    @cached_property
    def _word_counts(self) -> np.ndarray:
        assert isinstance(self.data.graph.features, SparseRows)
        return np.bincount(self.data.graph.features.pattern.senders.numpy())
