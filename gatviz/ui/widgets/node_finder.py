"""Two ways to a node that is worth a look: ranked lists, and a map."""

from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st

from gatviz import analysis
from gatviz.core.errors import GatvizError
from gatviz.core.progress import Progress
from gatviz.core.wording import number_text
from gatviz.data.dataset import Dataset
from gatviz.data.naming import Naming
from gatviz.ui.widgets import controls
from gatviz.ui.widgets.model_menu import Choice
from gatviz.ui.widgets.plain_text import plain
from gatviz.ui.widgets.progress import background_result

# Called with a graph, a node in it, and the layer and head to show, if any.
Open = Callable[..., None]


def show_finders(choice: Choice, data: Dataset, open_node: Open) -> None:
    """Neither does any work until it is opened."""

    def go(menu: str, *where: int, **view: Any) -> None:
        st.session_state[menu] = False
        open_node(*where, **view)

    for name, show in (("Find", _lists), ("Map", _map)):
        menu = st.popover(name, key=name, on_change="rerun", size="small")
        if menu.open:
            with menu:
                try:
                    show(choice, data, go)
                except GatvizError as error:
                    st.caption(plain(error), width=340)


def _result(what: Hashable, data: Dataset, doing: str, work: Callable[[Progress], Any]) -> Any:
    key = (what, data.name, data.source.fingerprint, data.schema, data.task)
    return background_result(key, doing, work, private=data.file is not None)


def _place(data: Dataset, row: Any) -> tuple[int, int]:
    """A row's graph and node. Tables count a node that has a type within that type."""
    graph, node = int(row["graph"]), int(row["node"])
    if kind := row.get("node_type"):
        node = Naming(data, graph).find((kind, node))
    return graph, node


def _lists(choice: Choice, data: Dataset, go: Open) -> None:
    from gatviz.analysis.statistics.finder import LISTS

    def work(_: object) -> Any:
        main = choice.model.survey(data)
        twin = choice.twin.survey(data) if choice.twin else None
        return analysis.find(main, twin, top=8), len(main.nodes)

    found, searched = _result(("find", choice.model, choice.twin), data, "Searching", work)
    lists = {name: row.title for name, row in LISTS.items() if name in set(found.list)}
    if not lists:
        st.caption("Nothing stands out: every node weighs its senders alike.")
        return
    name = controls.select("List", lists, "find.list", width=340, label_visibility="collapsed")
    noun = data.domain.node_noun
    st.caption(f"{LISTS[name].meaning} Among {searched:,} {noun}s.", width=340)
    with st.container(gap=None):
        for row in found[found.list == name].itertuples():
            within = f" of {data.domain.graph_noun} {row.graph}" * (len(data) > 1)
            st.button(
                f"**{noun.capitalize()} {plain(row.name[:30])}**{within}, layer {row.layer}: "
                f"{number_text(row.value)}",
                key=f"find.{row.Index}",
                type="tertiary",
                on_click=go,
                args=["Find", *_place(data, found.loc[row.Index])],
                kwargs={"layer": row.layer, "head": "all" if name == "disagreement" else row.head},
            )


def _map(choice: Choice, data: Dataset, go: Open) -> None:
    from gatviz.render.charts.node_map import map_chart

    points = _result(
        ("map", choice.model),
        data,
        "Drawing the map",
        lambda _: analysis.node_map(choice.model.survey(data)),
    )
    offered = {
        "label": data.domain.kind_noun.capitalize(),
        "error": "Error",
        "sharpness": "Sharpness",
    }
    colours = {
        name: title
        for name, title in offered.items()
        if points[name].replace("", None).notna().any()
    }
    colour = controls.segments(
        "Colour", colours or offered, "map.colour", label_visibility="collapsed"
    )

    def pick() -> None:
        for point in st.session_state["map.chart"].selection.points[:1]:
            if (row := point.get("customdata")) in points.index:
                go("Map", *_place(data, points.loc[row]))

    controls.chart(
        map_chart(points, colour, data.domain.kind_order(choice.model.adapter(data).config.task)),
        "map.chart",
        on_select=pick,
        selection_mode="points",
        width=600,
    )
    st.caption(
        f"{len(points):,} points, close where the last layer sees them as alike. Click one to "
        "open it."
    )
