"""A weighted sum that a model computed, in the model's own numbering of rows."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from torch import Tensor

from gatviz.attention.capture.provenance import GLOBAL, Rows, Softmax, Tag, merged, same_values


@dataclass(frozen=True, eq=False)
class End:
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
    repeats: list[int] = field(default_factory=list)  # later steps that use the same weights

    def with_softmax(self, softmax: Softmax) -> "WeightedSum":
        on_pairs = self.on_pairs
        again = on_pairs and (lambda rows, columns: on_pairs(rows, columns).with_softmax(softmax))
        return replace(self, softmaxes=(softmax,), on_pairs=again)

    def is_reversed_by(self, other: "WeightedSum") -> bool:
        """Whether one module goes along a list of pairs and back, with no softmax in between."""
        if (self.module, self.softmaxes) != (other.module, other.softmaxes):
            return False
        return not same_values(self.receivers.index, other.receivers.index) and all(
            any(same_values(end.index, two.receivers.index) for end in one.senders)
            for one, two in ((self, other), (other, self))
        )

    def is_repeated_by(self, other: "WeightedSum") -> bool:
        if not self.softmaxes or (self.softmaxes, self.depth) != (other.softmaxes, other.depth):
            return False
        same_edges = same_values(self.receivers.index, other.receivers.index)
        shared = self.weights.data_ptr() == other.weights.data_ptr()
        return same_edges and shared and same_values(self.weights, other.weights)


def by_edge(tensor: Tensor, edges: int) -> Tensor:
    """As [edges, numbers]."""
    return tensor.movedim(tensor.shape.index(edges), 0).unsqueeze(-1).flatten(1)


def depth_of(values: Tag) -> int:
    return values.some_paths.bit_length()


def after_sum(
    values: Tag, rows: Rows | None, attention: bool, everyone: bool = False, learned: bool = False
) -> Tag:
    """The tag of a sum over senders. Only the values' path counts, and not the weights'."""
    tag = Tag((rows,) if rows else (), values.learned or attention or learned)
    if rows and rows.are_virtual:
        return replace(merged([values]), rows=tag.rows, learned=tag.learned, pairwise=False)
    bit = attention << depth_of(values)
    return replace(
        tag,
        hops=GLOBAL if everyone else values.hops + 1,
        mixed=values.mixed or not attention,
        some_paths=values.some_paths | bit,
        all_paths=max(values.all_paths, 0) | bit,
    )
