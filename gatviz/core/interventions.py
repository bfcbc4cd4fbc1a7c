"""What-if changes to a graph or a model. They are arguments to a run, and mutate nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from gatviz.core.arguments import checked, conform
from gatviz.core.errors import GatvizError, check_index, look_up

# Each kind, with what its numbers stand for.
KINDS = {
    "edge": ("node", "node"),
    "node": ("node",),
    "head": ("layer", "head"),
    "uniform": ("layer",),
    "gcn": ("layer",),
    "neighbours": ("layer",),
}
# A node's number, or its type and its number among those of that type.
Node = int | tuple[str, int]


@dataclass(frozen=True)
class Change:
    """Its text, such as `edge.3.7`, stands for it in links and on the command line."""

    kind: str
    numbers: tuple[int, ...]
    # Of its nodes, where those count within a type. `as_changes` numbers them over the graph.
    types: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        nouns = look_up(KINDS, conform("kind", self.kind, str), "kind of change")
        numbers = conform("numbers", self.numbers, tuple[int, ...])
        if len(numbers) != len(nouns):
            raise GatvizError(f"numbers must be ({', '.join(nouns)}), not {numbers}.")
        object.__setattr__(self, "numbers", numbers)
        if isinstance(self.types, tuple) and not self.types:
            return
        types = conform("types", self.types, tuple[str, ...])
        if types and not (self.removes and len(types) == len(numbers)):
            raise GatvizError(f"types must have one name for each node, not {types}.")
        object.__setattr__(self, "types", types)

    @property
    def removes(self) -> bool:
        return KINDS[self.kind][0] == "node"

    @staticmethod
    @checked
    def remove_edge(one: Node, other: Node) -> Change:
        """In both directions. The same node twice removes its self-loop."""
        return _removal("edge", one, other)

    @staticmethod
    @checked
    def remove_node(node: Node) -> Change:
        """No node hears it, and a graph's sum leaves it out. The others keep their numbers."""
        return _removal("node", node)

    @staticmethod
    @checked
    def switch_off(layer: int, head: int) -> Change:
        return Change("head", (layer, head))

    @staticmethod
    @checked
    def force_uniform(layer: int) -> Change:
        return Change("uniform", (layer,))

    @staticmethod
    @checked
    def force_gcn(layer: int) -> Change:
        return Change("gcn", (layer,))

    @staticmethod
    @checked
    def equal_neighbours(layer: int) -> Change:
        """Each node keeps its weight on itself, and shares the rest equally."""
        return Change("neighbours", (layer,))

    @staticmethod
    def parse(text: object) -> Change:
        kind, *numbers = str(text).strip().lower().split(".")
        whole = all(number.isdecimal() and len(number) < 12 for number in numbers)
        if kind not in KINDS or len(numbers) != len(KINDS[kind]) or not whole:
            forms = ", ".join(".".join([k, *map(str.upper, n)]) for k, n in KINDS.items())
            raise GatvizError(f"{str(text)[:40]!r} is not a change. Write one of: {forms}.")
        return Change(kind, tuple(map(int, numbers)))

    def __str__(self) -> str:
        return ".".join([self.kind, *map(str, self.numbers)])


Changes = tuple[Change, ...]


def as_changes(
    given: Iterable[Change | str] | Change | str, find: Callable[[Node], int] | None = None
) -> Changes:
    """`find` gives the number of a node that has a type."""

    def numbered(change: Change | str) -> Change:
        if not isinstance(change, Change) or not change.types:
            return Change.parse(change)
        if find is None:
            raise GatvizError("Here a change needs its nodes' numbers, from attention.index_of.")
        pairs = zip(change.types, change.numbers, strict=True)
        return Change(change.kind, tuple(find((kind, k) if kind else k) for kind, k in pairs))

    return tuple(map(numbered, [given] if isinstance(given, Change | str) else given))


def within(changes: Changes, nodes: range) -> Changes:
    """The changes as one of several graphs sees them, with its nodes counted from 0."""
    return tuple(
        Change(c.kind, tuple(node - nodes.start for node in c.numbers)) if c.removes else c
        for c in changes
        if not c.removes or all(node in nodes for node in c.numbers)
    )


def _removal(kind: str, *nodes: Node) -> Change:
    types, numbers = zip(*(n if isinstance(n, tuple) else ("", n) for n in nodes), strict=True)
    return Change(kind, numbers, types if any(types) else ())


def numbers_of(changes: Changes, kind: str) -> list[tuple[int, ...]]:
    return [change.numbers for change in changes if change.kind == kind]


def check_changes(changes: Changes, nodes: int, heads: Sequence[int]) -> None:
    """`heads` counts each layer's."""
    for change in changes:
        for noun, number in zip(KINDS[change.kind], change.numbers, strict=True):
            count = heads[change.numbers[0]] if noun == "head" else len(heads)
            check_index(number, nodes if noun == "node" else count, noun)
