"""One torch call, as the tracer sees it."""

from collections.abc import Callable
from functools import cache
from typing import Any


class Call:
    __slots__ = ("args", "function", "kwargs", "name")

    def __init__(
        self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> None:
        self.function, self.args, self.kwargs = function, args, kwargs
        self.name = _plain_name(getattr(function, "__name__", ""))

    @property
    def in_place(self) -> bool:
        return self.function.__name__ in ("mul_", "multiply_", "__imul__")

    def get(self, place: int, *names: str, default: Any = None) -> Any:
        """An argument, whether it was given by its place or by a name."""
        if place < len(self.args):
            return self.args[place]
        return next((self.kwargs[name] for name in names if name in self.kwargs), default)

    def run(self) -> Any:
        return self.function(*self.args, **self.kwargs)

    def replacing(self, old: object, new: object) -> "Call":
        def swap(value: Any) -> Any:
            if type(value) in (list, tuple):
                return type(value)(map(swap, value))
            return new if value is old else value

        return Call(self.function, swap(self.args), {k: swap(v) for k, v in self.kwargs.items()})


_SPELLINGS = {
    **dict.fromkeys(("rmul", "imul", "multiply"), "mul"),
    **dict.fromkeys(("truediv", "itruediv", "true_divide", "divide"), "div"),
    **dict.fromkeys(("mm", "bmm", "mv", "spmm", "sparse_mm", "dsmm"), "matmul"),
    **dict.fromkeys(("concat", "concatenate"), "cat"),
}


@cache
def _plain_name(name: str) -> str:
    """`mul`, `mul_` and `__imul__` are one operation."""
    bare = name.partition(".")[0].strip("_")
    return _SPELLINGS.get(bare, bare)
