"""Many molecules as a sortable, paged table of structures and predictions."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from gatviz.core.errors import GatvizError
from gatviz.core.wording import number_text
from gatviz.data.dataset import Dataset
from gatviz.data.readers.tables.numbers import is_numeric, parse_numbers
from gatviz.scene.layout.molecule import thumbnail

PAGE = 20
# The download has every column.
MAX_COLUMNS = 9
_SOURCE = Path(__file__)
_component = st.components.v2.component(
    "gatviz_molecules",
    css=_SOURCE.with_suffix(".css").read_text("utf-8"),
    js=_SOURCE.with_suffix(".js").read_text("utf-8"),
)


def show_table(data: Dataset, frame: pd.DataFrame, on_open: Callable[[int], None]) -> None:
    state = st.session_state
    hidden = ["smiles", *(name for name in ("name", "warning") if not frame[name].any())]
    shown = frame.drop(columns=hidden).iloc[:, :MAX_COLUMNS]
    identity = (data.name, data.source.fingerprint, *shown.columns)
    if state.get("table.of") != identity:
        state.update(
            {"table.of": identity, "table.view": {"page": 0, "sort": None, "rising": True}}
        )
    view = state["table.view"]

    def act() -> None:
        match state["table"]["act"]:
            case {"open": int(row)} if 0 <= row < len(frame):
                on_open(row)
            case {"page": int(page)}:
                view["page"] = min(max(page, 0), (len(frame) - 1) // PAGE)
            case {"sort": int(column)} if 0 <= column < shown.shape[1]:
                view.update(
                    page=0, sort=column, rising=view["sort"] != column or not view["rising"]
                )

    order = (
        shown.index if view["sort"] is None else _order(shown.iloc[:, view["sort"]], view["rising"])
    )
    page = shown.loc[order[view["page"] * PAGE :][:PAGE]]
    rows = [
        {"index": index, "smiles": frame["smiles"][index], "svg": thumbnail(data.molecules[index]),
         "cells": [_text(value) for value in values]}
        for index, *values in page.itertuples()
    ]  # fmt: skip
    columns = [{"title": name, "numeric": shown[name].dtype.kind == "f"} for name in shown]
    extent = {"first": view["page"] * PAGE, "size": PAGE, "total": len(frame)}
    _component(
        key="table", data={"rows": rows, "columns": columns, **view, **extent}, on_act_change=act
    )


def _order(column: pd.Series, rising: bool) -> pd.Index:
    """A file's numbers are still text, but sort as numbers. Blanks go last."""
    keys: Any = column
    if column.dtype.kind != "f":
        texts = column.tolist()
        keys = column.str.casefold().where(column != "")
        with suppress(GatvizError):
            keys = pd.Series(parse_numbers(texts, "")[0]) if is_numeric(texts[:1000]) else keys
    return keys.sort_values(ascending=rising, kind="stable").index


def _text(value: object) -> str:
    return number_text(value) if isinstance(value, float) else str(value)[:200]
