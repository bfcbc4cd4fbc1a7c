"""A weighted sum that a model computed, in the model's own numbering of rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from torch import Tensor

from gatviz.attention.capture.provenance import GLOBAL, Rows, Softmax, Tag


class End(NamedTuple):
    """One end of each edge: a row of some table."""

    index: Tensor
    table_length: int
    table: Rows | None  # None if nothing is known of it


@dataclass(eq=False)
class WeightedSum:
    module: str
    step: int
    receivers: End
    senders: list[End]  # more than one if the values were gathered in several ways
    # From the tensor that the model multiplies by to [edges, heads], and back into a copy of it.
    read: Callable[[Tensor], Tensor]
    write: Callable[[Tensor, Tensor], Tensor]
    weights: Tensor  # [edges, heads]
    values: Tensor | None  # [rows of the senders' table, numbers]
    softmaxes: tuple[Softmax, ...]  # none if the weights are fixed
    depth: int  # how many attention layers its values have been through
    groups: Tensor | None = None  # [edges], which of them sum to 1 together
    # Of a matrix: the same sum on other rows and columns than those that have a weight.
    on_pairs: "Callable[[Tensor, Tensor], WeightedSum] | None" = None
    pairwise: bool = False


def depth_of(values: Tag) -> int:
    return values.some_paths.bit_length()


def after_sum(values: Tag, rows: Rows | None, attention: bool, everyone: bool = False) -> Tag:
    """The tag of a sum over senders. Only the values' path counts, and not the weights'."""
    tag = Tag((rows,) if rows else (), values.learned or attention)
    paths = {"some_paths": values.some_paths, "all_paths": values.all_paths}
    if rows and rows.are_virtual:
        return replace(tag, hops=values.hops, mixed=values.mixed, **paths)
    bit = attention << depth_of(values)
    return replace(
        tag,
        hops=GLOBAL if everyone else values.hops + 1,
        mixed=values.mixed or not attention,
        some_paths=values.some_paths | bit,
        all_paths=max(values.all_paths, 0) | bit,
    )
