"""Controls that several pages share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import streamlit as st

from gatviz.catalogue.datasets import DATASETS, RANDOM_EDGES
from gatviz.catalogue.recipes import RECIPES
from gatviz.catalogue.scorers import SCORERS
from gatviz.core.levels import Level
from gatviz.data.benchmarks.raw_files import is_ready
from gatviz.jobs.store import Store
from gatviz.ui.server.model_library import Entry, twin_of
from gatviz.ui.server.visitor import visitor_id
from gatviz.ui.widgets import address_bar

NO_MODEL = "none"
OWN = "own"


@dataclass(frozen=True)
class Choice:
    """A model, and those that stand beside it."""

    model: Entry
    twin: Entry | None
    other: Entry | None


def store() -> Store:
    return Store(visitor_id())


def row(alignment: Literal["bottom", "center"] = "bottom") -> Any:
    return st.container(horizontal=True, vertical_alignment=alignment, gap="small")


def chart(figure: Any, key: str, **more: Any) -> None:
    st.plotly_chart(figure, key=key, config={"displayModeBar": False}, **more)


def fetch_chart_script() -> None:
    """A blank chart, so that the browser loads Plotly's 5 MB while the real ones are computed."""
    hidden = {"visible": False}
    chart({"data": [{}], "layout": {"xaxis": hidden, "yaxis": hidden}}, "blank")


def table(frame: Any, **more: Any) -> None:
    """For our own text only, since cells are read as Markdown."""
    cells = frame.map(
        lambda v: (
            ("–" if v != v else f"{v:.2f}".replace("-", "−")) if isinstance(v, float) else str(v)
        )
    )
    st.table(cells, hide_index=True, border="horizontal", **more)


def select(label: str, options: Mapping[Any, str], key: str, link: str = "", **more: Any) -> Any:
    return _one_of(st.selectbox, label, options, key, link, **more)


def segments(label: str, options: Mapping[Any, str], key: str, link: str = "", **more: Any) -> Any:
    return _one_of(
        st.segmented_control, label, options, key, link, required=True, size="large", **more
    )


def _one_of(
    widget: Callable[..., Any],
    label: str,
    options: Mapping[Any, str],
    key: str,
    link: str,
    **more: Any,
) -> Any:
    """A choice that outlasts a change of page, and falls back to the first option.

    `link` is its name in the address, where the first option goes without saying.
    """
    asked = address_bar.take_one_of(link, options) if link else None
    kept, first = st.session_state.get(key) if asked is None else asked, next(iter(options))
    st.session_state[key] = kept if kept in options else first
    titles = dict(options)
    value = widget(
        label, list(titles), format_func=titles.get, key=key, persist_state="session", **more
    )
    if link and value != first:
        address_bar.note(link, value)
    return value


def pick_dataset(page: str, levels: tuple[Level, ...], own: Mapping[str, str]) -> str:
    """`own` has further choices, which are not benchmarks."""
    rows = {name: row for name, row in DATASETS.items() if row.task.level in levels}
    titles = {
        name: row.title if is_ready(row) else f"{row.title} (needs a download)"
        for name, row in rows.items()
    }
    name: str = select("Data set", {**titles, **own}, f"{page}.dataset", "data", width=215)
    address_bar.note("data", name)
    if name in own:
        address_bar.keep_private()
    if name in own or not rows[name].takes_random_edges:
        return name
    kinds = {"real": "Real", "random": "Plus random"}
    meaning = "Add one random edge for each real one, and see whether attention ignores them."
    return name + RANDOM_EDGES * (
        segments("Edges", kinds, f"{page}.edges", "edges", help=meaning) == "random"
    )


def pick_model(page: str, models: list[Entry], width: int = 170) -> Entry:
    by_key = {entry.key: entry for entry in models}
    if asked := address_bar.take_one_of("model", by_key):
        st.session_state.update({f"{page}.recipe": by_key[asked].recipe, f"{page}.model": asked})
    recipes = {entry.recipe: entry.recipe for entry in models}
    meaning = "\n\n".join(
        f"**{r.title}.** {r.summary}" for r in RECIPES.values() if r.title in recipes
    )
    recipe = next(iter(recipes))
    if len(recipes) > 1:
        recipe = segments("Recipe", recipes, f"{page}.recipe", help=meaning)
    titles = {entry.key: _title(entry, models) for entry in models if entry.recipe == recipe}
    _keep_the_scorer(f"{page}.model", titles, by_key)
    model = by_key[select("Model", titles, f"{page}.model", width=width, help=scorer_help(models))]
    address_bar.note("model", model.key)
    if model.private:
        address_bar.keep_private()
    return model


def pick_models(page: str, models: list[Entry], width: int = 170) -> Choice:
    """A model, and another to set beside it."""
    model, mixed = pick_model(page, models, width), len({entry.recipe for entry in models}) > 1
    # All pairs cannot be painted onto a model that has only the edges.
    fitting = (
        e for e in models if e.config.architecture.all_pairs <= model.config.architecture.all_pairs
    )
    others = {entry.key: entry for entry in fitting if entry != model}
    titles = {NO_MODEL: "GCN's weights"} | {
        key: _title(entry, models) + f" ({entry.recipe.lower()})" * mixed
        for key, entry in others.items()
    }
    other = others.get(select("Beside it", titles, f"{page}.other", "beside", width=width + 10))
    if other and other.private:
        address_bar.keep_private()
    return Choice(model, twin_of(model, models), other)


def pick_magnification() -> int:
    meaning = "Stretch the colour scale to see small differences. The legend then says so."
    return int(
        select(
            "Magnify",
            {k: f"{k}×" for k in (1, 4, 16, 64)},
            "magnify",
            "magnify",
            width=90,
            help=meaning,
        )
    )


def scorer_help(models: list[Entry] | None = None) -> str:
    names = dict.fromkeys(entry.config.scorer for entry in models) if models else SCORERS
    rows = (SCORERS[name] for name in names)
    return "\n\n".join(f"**{row.title}.** {row.summary}  \n${row.formula}$" for row in rows)


def _title(entry: Entry, models: list[Entry]) -> str:
    """Where models of the graph with and without random edges are mixed, say which is which."""
    mixed = any(other.card.dataset != entry.card.dataset for other in models)
    noisy = entry.card.dataset.endswith(RANDOM_EDGES)
    return f"{entry.title}, with random edges" if mixed and noisy else entry.title


def _keep_the_scorer(key: str, options: Mapping[str, str], by_key: Mapping[str, Entry]) -> None:
    """After a change of recipe, stay with the same kind of model."""
    before = by_key.get(st.session_state.get(key, ""))
    if before and before.key not in options:
        alike = (option for option in options if by_key[option].name == before.name)
        st.session_state[key] = next(alike, None)
