"""The viewer: it holds one view of a model, and turns each action into the next Scene."""

import base64
import re
import secrets
from dataclasses import replace
from typing import NamedTuple, TypedDict

import numpy as np

from gatviz.analysis.showcase import showcase_node
from gatviz.analysis.statistics.rules import HeadRules
from gatviz.attention.adapters.adapter import Adapter
from gatviz.core.errors import GatvizError
from gatviz.core.interventions import Change
from gatviz.explorer.checks import checked_view, comparisons, graph_of
from gatviz.explorer.draw import draw
from gatviz.explorer.link import Link, Stale, read_link, write_link
from gatviz.explorer.view_state import ViewState
from gatviz.render.figure import Figure
from gatviz.scene.types import Scene


class Export(NamedTuple):
    name: str
    content: bytes


class Reply(TypedDict):
    """What a host passes on to the browser. It is plain JSON."""

    scene: Scene
    link: Link
    problem: str | None  # why the action was not taken
    file: dict[str, str] | None  # to be saved, once for each id


class Explorer:
    """`twin` adds the GCN twin's prediction, and `other` a second model's weights.

    `rules`, from a survey of the main model, give each head its sentence.
    """

    def __init__(
        self,
        main: Adapter,
        twin: Adapter | None = None,
        other: Adapter | None = None,
        state: ViewState | None = None,
        rules: HeadRules | None = None,
    ) -> None:
        self.main, self.twin, self.other, self.rules = main, twin, other, rules
        self.state = state or ViewState()
        self._drawn: tuple[ViewState, Figure] | None = None

    def figure(self) -> Figure:
        return self._show(self.state)

    def act(self, action: object) -> Scene:
        """Take one of the browser's actions. If it fails, the view stays as it was."""
        return self._show(checked_view(self.main, self._after(action))).scene

    def export(self, kind: str) -> Export:
        """The view as `html`, `svg`, `png` or `csv`."""
        figure = self.figure()
        stem = re.sub(r"\W+", "-", f"{self.main.data.name} {figure.scene['title']}").lower()[:80]
        return Export(f"{stem}.{kind}", figure.to_bytes(f".{kind}"))

    def reply(self, action: object = None) -> Reply:
        """Act, and export if asked. A refusal comes with the view as it stands."""
        problem = file = None
        try:
            self.act(action)
            if isinstance(action, dict) and "export" in action:
                file = _download(self.export(str(action["export"])))
        except GatvizError as error:
            problem = str(error)
        return Reply(scene=self.figure().scene, link=self.link, problem=problem, file=file)

    @property
    def link(self) -> dict[str, str | None]:
        return write_link(self.state)

    def follow_link(self, link: Link) -> list[Stale]:
        """Go to the view that a link describes. Returns the parts that had to be left out."""
        state, stale = read_link(link, lambda state: checked_view(self.main, state))
        if state.changes and not self._can_show(state):
            stale += [Stale("change", str(change)) for change in state.changes]
            state = replace(state, changes=())
        self.state = state
        return stale

    def _after(self, action: object) -> ViewState:
        """The browser changes layer, head and right panel by itself; any action may say so."""
        state = self.state
        match action:
            case {"layer": layer, "head": head, "beside": beside}:
                right = str(beside).lower()
                named = right in comparisons(self.main)
                state = replace(state, layer=layer, head=head, right=right if named else None)
        match action:
            case {"node": int(node) | str(node)}:
                return state.moved_to(node)
            case {"node": [str(kind), int(number)]}:
                return state.moved_to((kind, number))
            case {"change": str(text)}:
                return state.with_change(Change.parse(text))
            case {"undo": str(text)}:
                kept = tuple(change for change in state.changes if str(change) != text)
                return replace(state, changes=kept)
            case {"output": int(output)}:
                return replace(state, output=output)
            case {"steps": [int(layer), int(head)]}:
                return replace(state, steps=(layer, head))
            case {"steps": None}:
                return replace(state, steps=None)
        return state

    def _can_show(self, state: ViewState) -> bool:
        """Only a run tells whether an adapter takes a change."""
        try:
            self._show(state)
        except GatvizError:
            return False
        return True

    def _show(self, state: ViewState) -> Figure:
        if state.node is None:
            state = replace(
                state, node=showcase_node(self.main, self.twin, graph_of(self.main, state))
            )
        if self._drawn is None or self._drawn[0] != state:
            self._drawn = state, self._draw(state)
        self.state, figure = self._drawn
        return figure

    def _draw(self, state: ViewState) -> Figure:
        assert state.node is not None
        node, graph = state.node, graph_of(self.main, state)
        # After changes, the model as it was before them stands in the others' place.
        twin, other = (None, None) if state.changes else (self.twin, self.other)
        return draw(
            self.main.run_around(node, graph, state.changes),
            node,
            twin=twin.run(graph, np.array([node])) if twin else None,
            other=other.run_around(node, graph) if other else None,
            layer=state.layer,
            head=state.head,
            beside=state.right,
            hops=state.hops,
            magnify=state.magnify,
            output=state.output,
            steps=state.steps,
            rules=self.rules or False,
        )


def _download(export: Export) -> dict[str, str]:
    content = base64.b64encode(export.content).decode()
    return {"id": secrets.token_hex(4), "name": export.name, "content": content}
