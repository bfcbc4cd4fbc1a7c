"""What is known about a tensor: which nodes its rows stand for, and what it was computed from."""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import torch
from torch import Tensor

if TYPE_CHECKING:
    from gatviz.attention.capture.normalising import LearnedSum

# The id of a row that is no node of the data: a virtual node, a pooled graph, or padding.
VIRTUAL = -1
# Hops after which every node may have reached every other.
GLOBAL = 1000
_SCALARS = (int, float, str, slice)


@dataclass(eq=False)
class Rows:
    """What one axis of a tensor runs over. With neither `given` nor `index`, its order is lost."""

    length: int
    given: Tensor | None = None  # a node id for each row
    # If the rows were gathered: by which index, from how many rows, and what those were.
    index: Tensor | None = None
    table_length: int = 0
    table: Rows | None = None

    @cached_property
    def ids(self) -> Tensor | None:
        if self.index is None or self.table is None or self.table.ids is None:
            return self.given
        return self.table.ids[self.index.cpu()]

    @property
    def known(self) -> bool:
        """Whether it has `ids`, which for a million edges take a while to find."""
        return self.table.known if self.table else self.given is not None

    @property
    def lost(self) -> bool:
        return self.table.lost if self.table else self.given is None and self.index is None

    @cached_property
    def are_nodes(self) -> bool:
        """Whether no node stands twice, as it would in rows that are edges."""
        if self.table and self.length > self.table_length and not self.table.has_virtual:
            return False
        real = None if self.ids is None else self.ids[self.ids != VIRTUAL]
        return real is not None and (not len(real) or int(real.bincount().max()) == 1)

    @cached_property
    def has_virtual(self) -> bool:
        if self.table and not self.table.has_virtual:
            return False
        return self.ids is not None and bool((self.ids == VIRTUAL).any())

    @cached_property
    def are_virtual(self) -> bool:
        return self.has_virtual and self.ids is not None and bool((self.ids == VIRTUAL).all())


def virtual_rows(count: int) -> Rows:
    return Rows(count, torch.full((count,), VIRTUAL, device="cpu"))


class Cause(Enum):
    """Why weights are left out, if they are. Each takes the names of modules."""

    UNPLACED = (
        "attention in {}, which is not over this graph's nodes, or cannot be placed on them with "
        "certainty"
    )
    NOT_OVER_NODES = (
        "the attention in {} that weighs whole relations or branches, and no nodes (semantic "
        "attention)"
    )
    MAILBOX = (
        "attention in {}, which a DGL reduce function computes from its mailbox (written with "
        "edge_softmax, it is recorded)"
    )
    LINEAR = "any linear attention in {}, which forms no weight for a pair of nodes"
    SIGNED = "the weights in {}, which are learned and signed, and come from no softmax"
    NO_SOFTMAX = "the weights in {}, which are learned, but do not sum to 1 as attention does"


@dataclass(eq=False)
class Softmax:
    """One normalisation of scores."""

    module: str
    groups: Tensor | None  # for each row, the set that it sums to 1 with; None if along no rows
    weighed: bool = False  # whether its result was multiplied with anything
    placed: bool = False
    cause: Cause = Cause.UNPLACED
    sources: tuple[Softmax, ...] = ()  # if it is some of another's rows, or several joined

    def weigh(self) -> None:
        self.weighed = True
        for source in self.sources:
            source.weigh()

    def place(self) -> None:
        self.placed = True
        for source in self.sources:
            source.place()


class Product(NamedTuple):
    """Weights times values, not yet added up."""

    step: int  # counts the calls that could be edited, so that a later run can find this one
    weights: Tensor
    weights_tag: Tag
    values: Tensor
    values_tag: Tag
    factor: Tensor | None = None  # a further number for each edge, multiplied in afterwards
    learned_factor: bool = False


class Total(NamedTuple):
    """A tensor holds sums of `source`: over the rows that share a group, or along an axis."""

    source: weakref.ref[Tensor]
    groups: Tensor | None = None
    axis: int = 0

    def is_of(self, tensor: Tensor) -> bool:
        source = self.source()
        if source is None or source.numel() != tensor.numel():
            return False
        return same_values(source.reshape(tensor.shape), tensor)


@dataclass(frozen=True, eq=False)
class Tag:
    rows: tuple[Rows, ...] = ()
    learned: bool = False  # whether it depends on a parameter, or on an exponential
    pairwise: bool = False  # whether two of its axes run over nodes
    softmaxes: tuple[Softmax, ...] = ()  # if it still holds their weights
    product: Product | None = None
    total: Total | None = None
    undivided: LearnedSum | None = None  # if it is a sum that a division could make attention
    squashed: str = ""  # the softmax, log_softmax or sigmoid that it is the result of
    # The paths from the input to here. Bit k stands for attention at depth k.
    hops: int = 0
    mixed: bool = False  # whether anything but attention has passed messages
    some_paths: int = 0
    all_paths: int = -1

    def axis(self, length: int) -> Rows | None:
        """What an axis of this length runs over, if that is certain. It may be lost."""
        found = [rows for rows in self.rows if rows.length == length]
        known = [rows for rows in found if rows.known]
        if any(rows.lost for rows in found) or not all(same_ids(known[0], r) for r in known[1:]):
            return Rows(length)
        return next(iter(known), None)

    def ids(self, length: int) -> Tensor | None:
        rows = self.axis(length)
        return rows.ids if rows and rows.are_nodes else None


BLANK = Tag()


class Tags:
    """A tag for each tensor, which keeps no tensor alive."""

    def __init__(self) -> None:
        self._tags: dict[int, tuple[weakref.ref[Tensor], Tag]] = {}

    def __getitem__(self, tensor: object) -> Tag:
        found = self._tags.get(id(tensor))
        return found[1] if found and found[0]() is tensor else BLANK

    def __setitem__(self, tensor: Tensor, tag: Tag) -> None:
        key, tags = id(tensor), self._tags
        tags[key] = weakref.ref(tensor, lambda _: tags.pop(key, None)), tag

    def clear(self) -> None:
        self._tags.clear()


def merged(tags: Iterable[Tag]) -> Tag:
    """Of a result that is computed from all of these, and is no longer weights or a sum."""
    rows: dict[Rows, None] = {}
    learned, pairwise, mixed, hops, some, every = False, False, False, 0, 0, -1
    for tag in tags:
        rows.update(dict.fromkeys(tag.rows))
        learned, pairwise = learned or tag.learned, pairwise or tag.pairwise
        mixed = mixed or tag.mixed
        hops, some, every = max(hops, tag.hops), some | tag.some_paths, every & tag.all_paths
    return Tag(
        tuple(rows), learned, pairwise, hops=hops, mixed=mixed, some_paths=some, all_paths=every
    )


def same_ids(one: Rows, other: Rows) -> bool:
    if one is other or one.ids is None or other.ids is None:
        return one is other
    return same_values(one.ids, other.ids)


def same_values(one: Tensor, other: Tensor) -> bool:
    if one.shape != other.shape or one.device != other.device or one.layout != other.layout:
        return False
    if one.layout != torch.strided:
        return one is other
    shared = (one.data_ptr(), one.stride(), one.dtype) == (
        other.data_ptr(),
        other.stride(),
        other.dtype,
    )
    return shared or torch.equal(one, other.to(one.dtype))


def tensors_in(value: Any) -> list[Tensor]:
    if isinstance(value, Tensor):
        return [value]
    if isinstance(value, dict):
        value = list(value.values())
    found: list[Tensor] = []
    for item in value if isinstance(value, list | tuple) else ():
        if isinstance(item, Tensor):
            found.append(item)
        elif item is not None and not isinstance(item, _SCALARS):
            found += tensors_in(item)
    return found


def plain(tensor: Tensor) -> Tensor:
    """PyG's `Index` and `EdgeIndex` are subclasses with rules of their own."""
    return tensor.as_tensor() if hasattr(tensor, "as_tensor") else tensor
