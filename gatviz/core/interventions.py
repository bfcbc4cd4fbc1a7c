"""What-if changes to a graph or a model. They are arguments to a run, and mutate nothing."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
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
}


@dataclass(frozen=True)
class Change:
    """Its text, such as `edge.3.7`, stands for it in links and on the command line."""

    kind: str
    numbers: tuple[int, ...]

    def __post_init__(self) -> None:
        nouns = look_up(KINDS, conform("kind", self.kind, str), "kind of change")
        numbers = conform("numbers", self.numbers, tuple[int, ...])
        if len(numbers) != len(nouns):
            raise GatvizError(f"numbers must be ({', '.join(nouns)}), not {numbers}.")
        object.__setattr__(self, "numbers", numbers)

    @staticmethod
    @checked
    def remove_edge(one: int, other: int) -> Change:
        """In both directions. The same node twice removes its self-loop."""
        return Change("edge", (one, other))

    @staticmethod
    @checked
    def remove_node(node: int) -> Change:
        """No node hears it, and a graph's sum leaves it out. The others keep their numbers."""
        return Change("node", (node,))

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


def as_changes(given: Iterable[Change | str] | Change | str) -> Changes:
    return tuple(map(Change.parse, [given] if isinstance(given, Change | str) else given))


def numbers_of(changes: Changes, kind: str) -> list[tuple[int, ...]]:
    return [change.numbers for change in changes if change.kind == kind]


def check_changes(changes: Changes, nodes: int, heads: Sequence[int]) -> None:
    """`heads` counts each layer's."""
    for change in changes:
        for noun, number in zip(KINDS[change.kind], change.numbers, strict=True):
            count = heads[change.numbers[0]] if noun == "head" else len(heads)
            check_index(number, nodes if noun == "node" else count, noun)
