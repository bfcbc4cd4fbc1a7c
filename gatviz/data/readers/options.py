"""How a user's file is read: what they chose, what was decided, and what is still to ask."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gatviz.core.errors import GatvizError, look_up

ROLES = {
    "smiles": "Structure",
    "name": "Name",
    "source": "Edge from",
    "target": "Edge to",
    "weight": "Weight",
    "relation": "Relation",
    "id": "Node id",
    "split": "Split",
}
LAYOUTS = {
    "edges": "An edge in each row",
    "edge_index": "An edge in each column",
    "matrix": "An adjacency matrix",
    "neighbours": "A node and its neighbours in each row",
}


@dataclass(frozen=True)
class ReadOptions:
    """What the user chose. None, and a role that is not named, leave it to the evidence."""

    # A column's name for each role. An empty name says that no column has the role.
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)
    sheet: str | None = None
    header: bool | None = None  # whether the first row of the table names its columns
    layout: str | None = None  # a key of LAYOUTS
    bipartite: bool | None = None  # whether sources and targets are different kinds of node
    directed: bool | None = None
    features: tuple[str, ...] = ()
    weights: bool = False  # whether edge weights are a feature

    def __post_init__(self) -> None:
        roles = {_key(ROLES, role, "role"): name for role, name in self.columns.items()}
        object.__setattr__(self, "columns", dict(sorted(roles.items())))
        if self.layout is not None:
            object.__setattr__(self, "layout", _key(LAYOUTS, self.layout, "layout"))

    @property
    def choices(self) -> dict[str, Any]:
        """What was chosen about the rows and columns themselves, as opposed to their use."""
        given = {name: getattr(self, name) for name in ("sheet", "header", "layout", "bipartite")}
        return {name: value for name, value in given.items() if value is not None} | {
            role: name for role, name in self.columns.items() if role != "split" or name
        }

    @property
    def for_graphs(self) -> bool:
        given = (self.layout, self.bipartite, self.directed)
        return any(each is not None for each in given) or bool(self.features) or self.weights

    def check_used(self, source: str, previews: Sequence[Preview]) -> None:
        """A choice that could not apply must not pass as if it had."""
        roles = {"name", "split", *(role for each in previews for role in each.roles)}
        unused = [f"the role {r!r}" for r, name in self.columns.items() if name and r not in roles]
        if self.sheet is not None and not any(each.sheet for each in previews):
            unused.append("a sheet")
        if not previews:
            unused += [name for name in ("header", "layout", "bipartite") if name in self.choices]
        if unused:
            raise GatvizError(f"{source} has no use for {' or '.join(unused)}. Leave that out.")


@dataclass(frozen=True)
class Preview:
    """The top of one table, and how it was understood."""

    holds: str  # "molecules", "edges" or "nodes"; empty if that is not known
    columns: tuple[str, ...]  # distinct names, made up where the header has none
    rows: tuple[tuple[str, ...], ...]  # the first few below the header, as wide as `columns`
    roles: Mapping[str, str] = field(default_factory=dict)  # a column's name for each role
    header: bool = True
    layout: str = ""  # of a table of edges
    sheet: str = ""
    sheets: tuple[str, ...] = ()  # all of the workbook's that are not empty


class Question(GatvizError):
    """The evidence does not settle how to read a file. `argument` of `read` would.

    `problem` is worded for any host: the API, the command line and the app each add how to answer.
    `answers` has a title for each value of the argument. For `columns`, `roles` are the open ones.
    """

    def __init__(
        self,
        problem: str,
        argument: str,
        preview: Preview | None = None,
        *,
        answers: Mapping[Any, str] | None = None,
        roles: tuple[str, ...] = (),
    ) -> None:
        self.problem, self.argument, self.preview = problem, argument, preview
        self.answers, self.roles = dict(answers or {}), roles
        wanted = ", ".join(f'"{role}": ...' for role in roles)
        ways = [f"{argument}={value!r} ({title})" for value, title in self.answers.items()]
        super().__init__(f"{problem} Give {' or '.join(ways) or f'columns={{{wanted}}}'}.")

    def __reduce__(self) -> tuple[Any, ...]:
        return GatvizError, self.args


def _key(table: Mapping[str, str], name: str, kind: str) -> str:
    return look_up({key: key for key in table}, name, kind)
