"""Controls that several pages share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from gatviz.catalogue.datasets import DATASETS, RANDOM_EDGES
from gatviz.catalogue.recipes import RECIPES
from gatviz.catalogue.scorers import SCORERS
from gatviz.data.raw_files import is_ready
from gatviz.jobs.store import Store
from gatviz.ui.library import Entry, twin_of
from gatviz.ui.visitor import visitor_id

NO_MODEL = "none"


@dataclass(frozen=True)
class Choice:
    """A model, and those that stand beside it."""

    model: Entry
    twin: Entry | None
    other: Entry | None


def store() -> Store:
    return Store(visitor_id())


def row() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom", gap="small")


def select(label: str, options: Mapping[Any, str], key: str, **more: Any) -> Any:
    return _one_of(st.selectbox, label, options, key, **more)


def segments(label: str, options: Mapping[Any, str], key: str, **more: Any) -> Any:
    return _one_of(st.segmented_control, label, options, key, required=True, size="large", **more)


def _one_of(
    widget: Callable[..., Any], label: str, options: Mapping[Any, str], key: str, **more: Any
) -> Any:
    """A choice that outlasts a change of page, and falls back to the first option."""
    kept = st.session_state.get(key)
    st.session_state[key] = kept if kept in options else next(iter(options))
    titles = dict(options)
    return widget(
        label, list(titles), format_func=titles.get, key=key, persist_state="session", **more
    )


def pick_dataset(page: str, levels: tuple[str, ...]) -> str:
    rows = {name: row for name, row in DATASETS.items() if row.task.level in levels}
    titles = {
        name: row.title if is_ready(row) else f"{row.title} (needs a download)"
        for name, row in rows.items()
    }
    name: str = select("Data set", titles, f"{page}.dataset", width=215)
    if not rows[name].takes_random_edges:
        return name
    kinds = {"": "Real", RANDOM_EDGES: "Plus random"}
    meaning = "Add one random edge for each real one, and see whether attention ignores them."
    return name + str(segments("Edges", kinds, f"{page}.edges", help=meaning))


def pick_model(page: str, models: list[Entry]) -> Choice:
    recipes = {entry.recipe: entry.recipe for entry in models}
    meaning = "\n\n".join(
        f"**{r.title}.** {r.summary}" for r in RECIPES.values() if r.title in recipes
    )
    recipe = next(iter(recipes))
    if len(recipes) > 1:
        recipe = segments("Recipe", recipes, f"{page}.recipe", help=meaning)
    by_key = {entry.key: entry for entry in models}
    titles = {entry.key: _title(entry, models) for entry in models if entry.recipe == recipe}
    _keep_the_scorer(f"{page}.model", titles, by_key)
    model = by_key[select("Model", titles, f"{page}.model", width=170, help=scorer_help(models))]
    others = {NO_MODEL: "GCN's weights"} | {
        entry.key: _title(entry, models)
        + (f" ({entry.recipe.lower()})" if len(recipes) > 1 else "")
        for entry in models
        # All pairs cannot be painted onto a model that has only the edges.
        if entry != model and entry.config.design.all_pairs <= model.config.design.all_pairs
    }
    other = select("Beside it", others, f"{page}.other", width=170)
    return Choice(model, twin_of(model, models), by_key.get(other))


def pick_magnification() -> int:
    meaning = "Stretch the colour scale to see small differences. The legend then says so."
    return int(
        select("Magnify", {k: f"{k}×" for k in (1, 4, 16, 64)}, "magnify", width=90, help=meaning)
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
