"""Where a visitor stands in one graph, and how clicks, lists and links move them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import streamlit as st

from gatviz.core.errors import GatvizError
from gatviz.core.interventions import Change, Changes, check_changes
from gatviz.data.naming import Naming
from gatviz.nn.model import Model
from gatviz.scene.head_grid import MEAN, OVERLAY
from gatviz.ui import links

MAX_CHANGES = 20
MAX_PLACES = 200
COMPARISONS = {
    name.lower(): name for name in ("GCN", "Difference", "Contribution", "Flow", "Matrix")
}
_serial = count(1)


@dataclass
class ViewState:
    node: int | None = None
    model: str = ""  # whom the fields below are for
    changes: Changes = ()
    output: int | None = None
    steps: tuple[int, int] | None = None  # the layer and head that are shown step by step
    # A view that the browser is told to open, once. Otherwise it keeps its own choice.
    opening: dict[str, Any] = field(default_factory=dict)
    jump: int = 0

    def open_at(self, **view: Any) -> None:
        self.opening, self.jump = view, next(_serial)

    def move_to(self, node: int, **view: Any) -> None:
        self.node, self.output = node, None
        if view:
            self.open_at(**view)

    def act(self, action: object, naming: Naming, model: Model) -> None:
        """Do what the browser asked, if it makes sense."""
        match action:
            case {"node": int(node) | str(node)}:
                self.move_to(naming.find(node))
            case {"change": str(text)}:
                self.add_change(text, naming, model)
            case {"undo": str(text)}:
                self.changes = tuple(change for change in self.changes if str(change) != text)
            case {"output": int(output)} if 0 <= output < len(model.config.task.outputs):
                self.output = output
            case {"steps": [int(layer), int(head)]}:
                check_changes((Change.switch_off(layer, head),), 0, model.heads)
                self.steps = layer, head
            case {"steps": None}:
                self.steps = None

    def add_change(self, text: str, naming: Naming, model: Model) -> None:
        change = Change.parse(text)
        check_changes((change,), len(naming.span), model.heads)
        if len(self.changes) >= MAX_CHANGES:
            raise GatvizError(f"{MAX_CHANGES} changes are the limit. Undo one first.")
        self.changes = tuple(dict.fromkeys([*self.changes, change]))

    def follow_link(self, naming: Naming, model: Model) -> None:
        def attempt(name: str, text: str, move: Callable[[], object]) -> None:
            try:
                move()
            except GatvizError:
                links.stale(name, text)

        if node := links.take("node"):
            # A link counts nodes, whatever they are called.
            wanted = int(node) if node.isdecimal() and len(node) < 12 else node
            attempt("node", node, partial(self.act, {"node": wanted}, naming, model))
        for text in (links.take("changes") or "").replace(",", " ").split()[:MAX_CHANGES]:
            attempt("change", text, partial(self.add_change, text, naming, model))
        layer = links.take_one_of("layer", range(len(model.heads)))
        heads = max(model.heads) if layer is None else model.heads[layer]
        head = links.take_one_of("head", [*range(heads), MEAN, OVERLAY])
        beside = COMPARISONS.get(links.take_one_of("right", COMPARISONS))
        if beside == "Matrix" and not model.config.architecture.all_pairs:
            beside = None
        if (layer, head, beside) != (None, None, None):
            self.open_at(layer=layer, head=head, beside=beside)
        if links.take("steps"):
            fits = isinstance(head, int) and head < model.heads[layer or 0]
            self.steps = layer or 0, head if fits else 0


def standpoint(place: str, model: str) -> ViewState:
    """The node outlasts a change of model; what is particular to a model does not."""
    kept: dict[str, ViewState] = st.session_state.setdefault("standpoints", {})
    found = kept.pop(place, ViewState(model=model))
    if found.model != model:
        found = ViewState(found.node, model, steps=found.steps and (0, 0))
    kept[place] = found
    if len(kept) > MAX_PLACES:
        del kept[next(iter(kept))]
    return found
