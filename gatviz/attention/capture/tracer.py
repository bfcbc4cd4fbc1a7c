"""Watching one forward pass, and handing each torch call to the rule that knows it."""

from collections.abc import Callable
from typing import Any

from torch import Tensor
from torch.overrides import TorchFunctionMode

from gatviz.attention.capture import dense, fused, normalising, products, sparse, sparse_matrices
from gatviz.attention.capture.call import Call
from gatviz.attention.capture.indexing import written, written_places
from gatviz.attention.capture.propagation import result_tag
from gatviz.attention.capture.provenance import Tag, tensors_in
from gatviz.attention.capture.trace import Trace

# Each runs its call, perhaps with other weights, and tags the result; or else returns None.
_RUNNERS: dict[str, tuple[Callable[[Trace, Call], Any], ...]] = {
    "mul": (products.scale, products.weigh),
    "div": (normalising.divide_sum, products.scale),
    "matmul": (sparse_matrices.multiply, dense.contract),
    "rmatmul": (dense.contract,),
    "einsum": (products.weigh_by_einsum, dense.contract),
    **dict.fromkeys(fused.FUSED, (fused.attend,)),
    **dict.fromkeys(sparse_matrices.CONSTRUCTORS, (sparse_matrices.construct,)),
}
# Weights that reach one of these, and that no rule above took, are named as left out.
_OTHER_PRODUCTS = frozenset("einsum tensordot addmm baddbmm addbmm addcmul dot inner".split())


class Tracer(TorchFunctionMode):
    """It is local to its thread, and unless the trace has edits, it changes no result."""

    def __init__(self, trace: Trace) -> None:
        super().__init__()
        self.trace = trace

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        call = Call(function, args, kwargs or {})
        for runner in _RUNNERS.get(call.name, ()):
            if (result := runner(self.trace, call)) is not None:
                return result
        result = call.run()
        if isinstance(result, Tensor | tuple | list) or call.name == "setitem":
            self._follow(call, result)
        return result

    def _follow(self, call: Call, result: Any) -> None:
        tags = self.trace.tags
        if places := written_places(call):
            target = call.args[0] if result is None else result
            tags[target] = written(tags, call.args[0], *places)
            return
        results = tensors_in(result)
        if not results or not (operands := tensors_in((call.args, call.kwargs))):
            return
        for operand in operands if call.name in _OTHER_PRODUCTS else ():
            for softmax in tags[operand].softmaxes:
                softmax.weigh()
        special = self._recognise(call, operands, results[0])
        # A result may be one of the operands, so all are read before any is written.
        found = [special or result_tag(tags, call, operands, each) for each in results]
        for each, tag in zip(results, found, strict=True):
            tags[each] = tag

    def _recognise(self, call: Call, operands: list[Tensor], result: Tensor) -> Tag | None:
        """The result's tag, if the call ends a softmax or a sum."""
        trace, name = self.trace, call.name
        if scatter := sparse.scatter_in(call, result):
            return sparse.scattered(trace, scatter, operands)
        if name in normalising.SOFTMAXES:
            return normalising.softmax(trace, call, operands[0])
        if name == "div" and len(operands) == 2:
            return normalising.quotient(trace, operands[0], operands[1], result)
        if name in ("sum", "mean") and (tag := dense.summed(trace, call, operands[0])):
            return tag
        return normalising.total(trace, call, operands[0], result) if name == "sum" else None
