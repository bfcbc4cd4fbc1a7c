"""Watching one forward pass for weights that are multiplied into values and added up."""

import weakref
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from gatviz.attention.capture import dense, sparse
from gatviz.attention.capture.call import Call
from gatviz.attention.capture.fused import FUSED
from gatviz.attention.capture.indexing import written, written_places
from gatviz.attention.capture.propagation import reduced_axes, result_tag
from gatviz.attention.capture.provenance import (
    BLANK,
    Product,
    Rows,
    Softmax,
    Tag,
    Tags,
    Total,
    merged,
    tensors_in,
    virtual_rows,
)
from gatviz.attention.capture.sparse_matrices import (
    SPARSE_CONSTRUCTORS,
    pairs_given,
    sparse_product,
)
from gatviz.attention.capture.weighted_sums import WeightedSum, after_sum

# Given the weights that a step is about to multiply by, the ones to use in their place.
Edit = Callable[[Tensor], Tensor]
_PRODUCTS = ("matmul", "rmatmul", "einsum")


class Tracer(TorchFunctionMode):
    """It is local to its thread, and without `edits` it changes no result."""

    def __init__(self, typed: bool = False, edits: Mapping[int, Edit] | None = None) -> None:
        super().__init__()
        self.typed, self.edits = typed, edits or {}
        self.tags = Tags()
        self.modules = [""]  # the names of the modules that are running, the innermost last
        self.softmaxes: list[Softmax] = []
        self.sums: list[WeightedSum] = []
        self.steps = 0

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        call = Call(function, args, kwargs or {})
        name = call.name
        if name == "mul":
            return self._multiply(call)
        if name in _PRODUCTS:
            return self._contract(call)
        if name in FUSED:
            return self._fused(call)
        if name in SPARSE_CONSTRUCTORS:
            return self._sparse_matrix(call)
        return self._plainly(call)

    def new_softmax(self, groups: Tensor | None, weighed: bool = False) -> Softmax:
        self.softmaxes.append(Softmax(self.modules[-1], groups, weighed))
        return self.softmaxes[-1]

    def next_step(self, weights: Tensor) -> tuple[int, Tensor]:
        """The number of a step that weighs something, and the weights that it is to use."""
        step, self.steps = self.steps, self.steps + 1
        if step not in self.edits:
            return step, weights
        edited = self.edits[step](weights)
        self.tags[edited] = self.tags[weights]
        return step, edited

    def _plainly(self, call: Call) -> Any:
        result = call.run()
        self._follow(call, result)
        return result

    def _follow(self, call: Call, result: Any) -> None:
        tags = self.tags
        if places := written_places(call):
            target = call.args[0] if result is None else result
            tags[target] = written(tags, call.args[0], *places)
            return
        if not (results := list(tensors_in(result))):
            return
        operands = [*tensors_in(call.args), *tensors_in(call.kwargs)]
        if not operands:
            return
        special = self._recognise(call, operands, results[0])
        for each, tag in [(r, special or result_tag(tags, call, operands, r)) for r in results]:
            tags[each] = tag

    def _recognise(self, call: Call, operands: list[Tensor], result: Tensor) -> Tag | None:
        """The result's tag, if the call ends a softmax or a sum."""
        first = self.tags[operands[0]]
        if scatter := sparse.scatter_in(call, result):
            return self._scatter(scatter, first if operands[0] is not scatter.source else BLANK)
        if call.name in ("softmax", "softmax_csr"):
            softmax = self.new_softmax(_groups(call, result))
            return replace(merged([first]), softmaxes=(softmax,), squashed="softmax")
        if call.name == "div" and len(operands) == 2:
            return self._quotient(operands[0], operands[1], result)
        if call.name in ("sum", "mean") and first.product:
            if tag := self._sum(call, operands[0], first.product):
                return tag
        if (
            call.name == "sum"
            and first.learned
            and len(axes := reduced_axes(call, operands[0])) == 1
        ):
            total = Total(weakref.ref(operands[0]), axis=axes[0])
            return replace(result_tag(self.tags, call, operands, result), total=total)
        return None

    def _quotient(self, numerator: Tensor, denominator: Tensor, result: Tensor) -> Tag | None:
        tag, below = self.tags[numerator], self.tags[denominator]
        if not (tag.learned and below.total and below.total.is_of(numerator)):
            return None
        groups = below.total.index
        if not sparse.sums_to_one(result, below.total):
            return None
        if groups is None and below.total.axis == 0:
            groups = result.new_zeros(len(result), dtype=torch.long)
        return replace(merged([tag]), softmaxes=(self.new_softmax(groups),), squashed="softmax")

    def _scatter(self, scatter: sparse.Scatter, onto: Tag) -> Tag:
        tag, found = self.tags[scatter.source], None
        table = onto.axis(scatter.size) or sparse.destination(scatter, tag, self.typed)
        if tag.product:
            found = sparse.weighted_sum(tag.product, scatter, table, self.modules[-1])
            self.sums += [found] if found else []
        out = sparse.scattered_tag(scatter, tag, table, bool(found and found.softmaxes))
        return out if onto is BLANK else replace(merged([out, onto]), total=out.total)

    def _multiply(self, call: Call) -> Any:
        pair = [
            each for each in (call.get(0, "input"), call.get(1, "other")) if torch.is_tensor(each)
        ]
        scaled = self._scaled_product(pair)
        weights, values = (None, None) if scaled else self._roles(pair)
        if weights is None or values is None:
            result = self._plainly(call)
            if scaled:
                self.tags[result] = replace(self.tags[result], product=scaled)
            return result
        step, used = self.next_step(weights)
        of_weights, of_values = self.tags[weights], self.tags[values]
        in_place = getattr(call.function, "__name__", "") in ("mul_", "__imul__")
        if in_place and used is pair[0]:
            used = used.clone()
        result = call.replacing(weights, used).run() if step in self.edits else call.run()
        for softmax in of_weights.softmaxes:
            softmax.weighed = True
        product = Product(step, used, of_weights, values, of_values)
        # Times one number for each edge and head, weights may still be on their way to the values.
        still = of_weights.softmaxes if result.numel() == weights.numel() else ()
        tag = result_tag(self.tags, call, pair, result)
        self.tags[result] = replace(tag, softmaxes=still, product=product, total=None)
        return result

    def _scaled_product(self, pair: list[Tensor]) -> Product | None:
        """Weighted messages times one more number for each edge, which is part of its weight."""
        for messages, factor in (pair, pair[::-1]) if len(pair) == 2 else ():
            product = self.tags[messages].product
            if not (product and product.values_tag.rows and factor.dim() and len(factor) > 1):
                continue
            fits = len(factor) == len(product.weights) and factor.numel() in (
                len(factor),
                product.weights.numel(),
            )
            gathered = any(rows.index is not None for rows in self.tags[factor].rows)
            if fits and (messages.numel() > product.weights.numel() or not gathered):
                flat = factor.reshape(len(factor), -1)
                return product._replace(
                    factor=flat if product.factor is None else flat * product.factor
                )
        return None

    def _roles(self, pair: list[Tensor]) -> tuple[Tensor | None, Tensor | None]:
        """Which factor holds weights, and which values."""
        if len(pair) == 2 and all(each.dim() and each.is_floating_point() for each in pair):
            for weights, values in (pair, pair[::-1]):
                one, other = self.tags[weights], self.tags[values]
                if one.softmaxes and not other.softmaxes:
                    return weights, values
            for weights, values in (pair, pair[::-1]):
                one, other = self.tags[weights], self.tags[values]
                if _is_gcn_like(weights, one, values, other):
                    return weights, values
        return None, None

    def _sum(self, call: Call, source: Tensor, product: Product) -> Tag | None:
        axes = reduced_axes(call, source)
        weights, values = product.weights, product.values
        if len(axes) != 1 or not product.weights_tag.softmaxes:
            return None
        back = axes[0] - source.dim()
        if min(weights.dim(), values.dim()) < -back or weights.shape[back] != values.shape[back]:
            return None
        found = dense.Contraction(weights, values, back % weights.dim(), back % values.dim())
        return self._dense_sum(found, product.weights_tag, product.values_tag, product.step)

    def _contract(self, call: Call) -> Any:
        options = dense.contractions(call)
        chosen = next((each for each in options if self.tags[each.weights].softmaxes), None)
        chosen = chosen or next(filter(self._mixes_nodes, options[:1]), None)
        if chosen is None:
            return self._plainly(call)
        of_weights, of_values = self.tags[chosen.weights], self.tags[chosen.values]
        if chosen.weights.layout != torch.strided:
            result = call.run()
            found, tag = sparse_product(chosen, of_weights, of_values, self.modules[-1])
            self.sums += [found] if found else []
            self.tags[result] = tag
            return result
        step, used = self.next_step(chosen.weights)
        result = call.replacing(chosen.weights, used).run()
        summed = self._dense_sum(chosen._replace(weights=used), of_weights, of_values, step)
        self.tags[result] = summed or result_tag(self.tags, call, list(chosen[:2]), result)
        return result

    def _mixes_nodes(self, found: dense.Contraction) -> bool:
        """As `adjacency @ x` does."""
        weights, values, tag = found.weights, found.values, self.tags[found.values]
        if weights.layout != torch.strided:
            return values.layout == torch.strided and weights.shape[0] == weights.shape[1]
        count = values.shape[found.values_axis]
        square = (
            weights.shape[-2:] == (count, count) and values.shape.index(count) == found.values_axis
        )
        return square and tag.ids(count) is not None and count > 1

    def _dense_sum(
        self, found: dense.Contraction, of_weights: Tag, of_values: Tag, step: int
    ) -> Tag | None:
        for softmax in of_weights.softmaxes:
            softmax.weighed = True
        if of_weights.learned and not of_weights.softmaxes:
            return after_sum(of_values, of_values.axis(len(found.values)), False, everyone=True)
        result = dense.weighted_sum(found, of_weights, of_values, step, self.modules[-1])
        if result is None:
            return None
        over_nodes = result.senders[0].table is not None
        if not over_nodes and result.receivers.table and result.receivers.table.are_virtual:
            return None
        self.sums.append(result)
        everyone = (
            2 * len(result.weights)
            > result.receivers.table_length * found.values.shape[found.values_axis]
        )
        return after_sum(of_values, result.receivers.table, bool(result.softmaxes), everyone)

    def _fused(self, call: Call) -> Any:
        softmax, opened = self.new_softmax(None, weighed=True), FUSED[call.name](call)
        if opened is None:
            return self._plainly(call)
        queries, keys = opened.weights.shape[-2:]
        asking = self.tags[opened.query].axis(queries)
        if asking is None and not self.tags[opened.query].hops and self.tags[opened.key].rows:
            asking = virtual_rows(queries)
        of_weights = Tag((asking or Rows(queries),), True, pairwise=True, softmaxes=(softmax,))
        self.tags[opened.weights] = of_weights
        step, used = self.next_step(opened.weights)
        result = opened.result(used)
        axes = (used.dim() - 1, opened.values.dim() - 2)
        found = dense.Contraction(used, opened.values, *axes)
        tag = self._dense_sum(found, of_weights, self.tags[opened.value], step)
        self.tags[next(tensors_in(result))] = tag or Tag((Rows(queries),), True)
        return result

    def _sparse_matrix(self, call: Call) -> Any:
        entries = call.get(SPARSE_CONSTRUCTORS[call.name], "values")
        tag = self.tags[entries]
        if not tag.softmaxes:
            result = call.run()
            self.tags[result] = Tag(learned=tag.learned)
            return result
        step, used = self.next_step(entries)
        result = call.replacing(entries, used).run()
        pairs = pairs_given(call)
        self.tags[result] = replace(tag, product=Product(step, used, tag, pairs, BLANK))
        return result


def _groups(call: Call, result: Tensor) -> Tensor | None:
    """Which rows sum to 1 together, if the softmax runs along the rows."""
    if call.name == "softmax_csr":
        return torch.repeat_interleave(call.args[1].diff())
    axis = call.get(1, "dim", default=-1)
    along_rows = result.dim() and axis is not None and axis % result.dim() == 0
    return torch.zeros(len(result), dtype=torch.long, device=result.device) if along_rows else None


def _is_gcn_like(weights: Tensor, of_weights: Tag, values: Tensor, of_values: Tag) -> bool:
    """One fixed number for each edge, times values that were gathered for the edges."""
    edges = weights.numel()
    gathered = any(rows.index is not None and rows.length == edges for rows in of_values.rows)
    return gathered and len(weights) == edges and not (of_weights.learned or of_values.product)
