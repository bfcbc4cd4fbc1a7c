"""The first rows of an upload, with the role of each column, and controls to change them."""

import html
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import streamlit as st

from gatviz.core.errors import GatvizError
from gatviz.data.dataset import Dataset
from gatviz.data.readers.options import LAYOUTS, ROLES, Preview, Question, ReadOptions
from gatviz.data.readers.upload import Upload
from gatviz.data.summary import headline
from gatviz.ui.widgets import controls, file_upload
from gatviz.ui.widgets.plain_text import plain

MAX_COLUMNS, MAX_CELL = 12, 60
_STYLE = f"<style>{Path(__file__).with_suffix('.css').read_text('utf-8')}</style>"
_OFFERED = {
    "molecules": ("smiles", "name"),
    "edges": ("source", "target", "weight", "relation"),
    "nodes": ("id", "name"),
    "": ("smiles", "source", "target"),
}
_NEEDED = ("smiles", "source", "target", "id")


@dataclass
class _Choices:
    """What a visitor has chosen for one file, on whichever page."""

    file: Upload
    options: ReadOptions = field(default_factory=ReadOptions)
    # These stay in view when a choice leads to an error, so that it can be taken back.
    previews: dict[str, Preview] = field(default_factory=dict)
    asked: dict[str, Question] = field(default_factory=dict)

    def set(self, name: str, value: Any) -> None:
        if name == "sheet":
            self.options, self.previews, self.asked = ReadOptions(sheet=value), {}, {}
        elif name == "layout":
            self.options = ReadOptions(sheet=self.options.sheet, layout=value)
        elif name == "header":
            # Columns go by other names now.
            self.options = replace(self.options, columns={}, header=value)
        elif name in ROLES:
            others = {role: n for role, n in self.options.columns.items() if n != value or not n}
            self.options = replace(self.options, columns=others | {name: value})
        else:
            self.options = replace(self.options, **{name: value})

    def reset(self) -> None:
        self.options, self.previews, self.asked = ReadOptions(), {}, {}

    def forget_nodes(self) -> None:
        kept = {role: n for role, n in self.options.columns.items() if role in _OFFERED["edges"]}
        self.options = replace(self.options, columns=kept)
        self.previews.pop("nodes", None)


def choices_for(file: Upload) -> _Choices:
    """One file for each page is all that a visitor can hold."""
    kept: list[_Choices] = st.session_state.setdefault("file.choices", [])
    found = next((each for each in kept if each.file is file), _Choices(file))
    kept[:] = [*(each for each in kept if each is not found), found][-2:]
    return found


def read_in_view(file: Upload, nodes: Upload | None = None, folded: bool = False) -> Dataset | None:
    """Read a file and show how. None if the visitor must first answer, or choose again."""
    chosen, data = choices_for(file), None
    problem: GatvizError | None = None
    try:
        data = file_upload.read("joined" if nodes else "main", file, nodes, chosen.options)
        chosen.previews = {preview.holds: preview for preview in data.source.previews}
    except Question as question:
        problem, chosen.asked[question.argument] = question, question
        if preview := question.preview:
            keep = chosen.previews if preview.holds == "nodes" else {}
            chosen.previews = keep | {preview.holds: preview}
    except GatvizError as error:
        if chosen.options == ReadOptions():
            raise
        problem = error
    title = f"**{plain(file.name)}**: {headline(data) if data else 'how should it be read?'}"
    with st.expander(title, expanded=not (folded and data), icon=":material/table:"):
        if isinstance(problem, Question):
            st.warning(plain(problem.problem), icon=":material/help:")
        elif problem:
            st.error(plain(problem))
        _show_tables(chosen, data)
    return data


def _show_tables(chosen: _Choices, data: Dataset | None) -> None:
    previews = list(chosen.previews.values())
    if data and data.columns and not previews:
        previews.append(_fields(data, chosen.options.columns.get("name")))
    split = data.source.split_column if data else chosen.options.columns.get("split", "")
    for index, preview in enumerate(previews):
        rows, menus = st.columns(2, gap="medium")
        rows.html(_STYLE + _rows_html(preview, {**preview.roles, "split": split}))
        with menus, controls.row():
            if index == 0 and chosen.previews:
                _table_controls(chosen, preview)
            # A format such as SDF gives the structures, or the ids, by itself.
            for role in _roles(preview) if chosen.previews else ("name",):
                _role_control(chosen, preview, role)
            if preview.holds in ("molecules", "nodes") and (data is None or data.columns):
                names = {name: name for name in (data.columns if data else preview.columns)}
                meaning = "A column that says train, validation or test."
                _select(chosen, "split", ROLES["split"], {"": "None"} | names, split, help=meaning)
            if index == 0 and chosen.options != ReadOptions():
                st.button("Undo my choices", on_click=chosen.reset, type="tertiary")
    if not previews and data:
        st.caption("This format says how it is read, so there is nothing to choose.")
    elif not previews:
        st.button("Undo my choices", on_click=chosen.reset)


def _table_controls(chosen: _Choices, preview: Preview) -> None:
    options = chosen.options
    if len(preview.sheets) > 1:
        _select(chosen, "sheet", "Sheet", {name: name for name in preview.sheets}, preview.sheet)
    shown: dict[str, tuple[str, Mapping[Any, str], Any]] = {
        "header": ("First row", {True: "Names the columns", False: "Is data"}, preview.header)
    }
    if preview.holds == "edges":
        shown["layout"] = ("Layout", LAYOUTS, preview.layout or "edges")
    if question := chosen.asked.get("bipartite"):
        shown["bipartite"] = ("Sources and targets", question.answers, None)
    for name, (label, titles, decided) in shown.items():
        value = getattr(options, name)
        value = decided if value is None and name not in chosen.asked else value
        _select(chosen, name, label, titles, value, width=180 if name == "header" else 220)


def _roles(preview: Preview) -> tuple[str, ...]:
    return _OFFERED[preview.holds] if preview.layout in ("", "edges") else ()


def _role_control(chosen: _Choices, preview: Preview, role: str) -> None:
    names = {name: name for name in preview.columns}
    value = chosen.options.columns.get(role, preview.roles.get(role))
    if role in _NEEDED:
        _select(chosen, role, ROLES[role], names, value)
    else:
        _select(chosen, role, ROLES[role], {"": "None"} | names, value or "")


def _select(
    chosen: _Choices,
    name: str,
    label: str,
    titles: Mapping[Any, str],
    value: Any,
    width: int = 140,
    help: str | None = None,
) -> None:
    key = f"file.{name}"
    st.session_state[key] = value if value in titles else None
    st.selectbox(
        label,
        list(titles),
        format_func=titles.__getitem__,
        key=key,
        on_change=lambda: chosen.set(name, st.session_state[key]),
        placeholder="Choose",
        width=width,
        help=help,
    )


def _fields(data: Dataset, name: str | None) -> Preview:
    """The fields of an SD file, or the attributes of a graph's nodes, as if they were a table."""
    rows = tuple(zip(*(column[:5] for column in data.columns.values()), strict=True))
    domain = data.domain
    holds = f"{domain.row_level.noun(domain.node_noun, domain.graph_noun)}s"
    return Preview(holds, tuple(data.columns), rows, {"name": name or ""})


def _rows_html(preview: Preview, roles: Mapping[str, str]) -> str:
    titles = {name: ROLES[role] for role, name in roles.items() if name}
    shown = [k for k, name in enumerate(preview.columns) if k < MAX_COLUMNS or name in titles]
    hidden = len(preview.columns) - len(shown)

    def cells(tag: str, texts: list[str], last: str = "") -> str:
        used = (" class='used'" * (preview.columns[k] in titles) for k in shown)
        row = "".join(f"<{tag}{u}>{text}</{tag}>" for u, text in zip(used, texts, strict=True))
        return f"<tr>{row}{f'<{tag}>{last}</{tag}>' * bool(hidden)}</tr>"

    names = [preview.columns[k] for k in shown]
    head = [f"<small>{titles.get(name, '&nbsp;')}</small>{_text(name)}" for name in names]
    body = "".join(cells("td", [_text(row[k]) for k in shown], "…") for row in preview.rows)
    return (
        "<div class='file-preview' tabindex='0' role='region' aria-label='The first rows'><table>"
        f"<thead>{cells('th', head, f'{hidden:,} more')}</thead><tbody>{body}</tbody></table></div>"
    )


def _text(cell: str) -> str:
    return html.escape(cell if len(cell) <= MAX_CELL else f"{cell[: MAX_CELL - 1]}…")
