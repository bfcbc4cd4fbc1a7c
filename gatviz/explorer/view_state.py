"""The whole state of one view."""

from dataclasses import dataclass, replace
from typing import Any, Self

from gatviz.core.interventions import Change, Changes


@dataclass(frozen=True)
class ViewState:
    """Each field is a parameter of the view's link. None leaves the choice to the picture."""

    graph: int | None = None
    node: int | None = None
    layer: int | None = None
    head: int | str | None = None
    right: str | None = None  # what the right panel shows
    hops: int = 1
    magnify: float = 1
    changes: Changes = ()
    output: int | None = None  # what contributions are to
    steps: tuple[int, int] | None = None  # the layer and head that are shown step by step

    def moved_to(self, node: Any, **parts: Any) -> Self:
        """Another node has its own prediction to explain."""
        return replace(self, node=node, output=None, **parts)

    def with_change(self, change: Change) -> Self:
        return replace(self, changes=tuple(dict.fromkeys([*self.changes, change])))

    def for_another_model(self) -> "ViewState":
        """The place outlasts a change of model; what is particular to a model does not."""
        steps = self.steps and (0, 0)
        return ViewState(self.graph, self.node, hops=self.hops, magnify=self.magnify, steps=steps)
