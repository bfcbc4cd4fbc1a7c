"""Choosing a model, and those that stand beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import streamlit as st

from gatviz.catalogue.datasets import RANDOM_EDGES
from gatviz.catalogue.recipes import RECIPES
from gatviz.catalogue.scorers import SCORERS
from gatviz.ui.server.model_source import ModelSource
from gatviz.ui.widgets import address_bar, controls

NO_MODEL = "none"


@dataclass(frozen=True)
class Choice:
    """A model, and those that stand beside it."""

    model: ModelSource
    twin: ModelSource | None
    other: ModelSource | None


def pick_model(page: str, models: Sequence[ModelSource], width: int = 170) -> ModelSource:
    if len(models) == 1 and models[0].scorer is None:
        # There is nothing to choose or explain, and a phone has no room to spare.
        return models[0]
    by_key = {entry.key: entry for entry in models}
    if asked := address_bar.take_one_of("model", by_key):
        st.session_state.update({f"{page}.recipe": by_key[asked].recipe, f"{page}.model": asked})
    recipes = {entry.recipe: entry.recipe for entry in models}
    meaning = "\n\n".join(
        f"**{r.title}.** {r.summary}" for r in RECIPES.values() if r.title in recipes
    )
    recipe = next(iter(recipes))
    if len(recipes) > 1:
        recipe = controls.segments("Recipe", recipes, f"{page}.recipe", help=meaning)
    titles = {entry.key: _title(entry, models) for entry in models if entry.recipe == recipe}
    _keep_the_scorer(f"{page}.model", titles, by_key)
    model = by_key[
        controls.select(
            "Model", titles, f"{page}.model", width=width, help=scorer_help(models) or None
        )
    ]
    address_bar.note("model", model.key)
    if model.private:
        address_bar.keep_private()
    return model


def pick_models(page: str, models: Sequence[ModelSource], width: int = 170) -> Choice:
    """A model, and another to set beside it."""
    model, mixed = pick_model(page, models, width), len({entry.recipe for entry in models}) > 1
    # All pairs cannot be painted onto a model that has only the edges.
    fitting = (entry for entry in models if entry.all_pairs <= model.all_pairs)
    others = {entry.key: entry for entry in fitting if entry != model}
    if len(models) == 1:
        return Choice(model, None, None)
    titles = {NO_MODEL: "GCN's weights"} | {
        key: _title(entry, models) + f" ({entry.recipe.lower()})" * mixed
        for key, entry in others.items()
    }
    other = others.get(
        controls.select("Beside it", titles, f"{page}.other", "beside", width=width + 10)
    )
    if other and other.private:
        address_bar.keep_private()
    return Choice(model, model.control(models), other)


def scorer_help(models: Sequence[ModelSource] | None = None) -> str:
    names = dict.fromkeys(entry.scorer for entry in models) if models else SCORERS
    rows = (SCORERS[name] for name in names if name)
    return "\n\n".join(f"**{row.title}.** {row.summary}  \n${row.formula}$" for row in rows)


def _title(entry: ModelSource, models: Sequence[ModelSource]) -> str:
    """Where models of the graph with and without random edges are mixed, say which is which."""
    mixed = any(other.trained_on != entry.trained_on for other in models)
    noisy = entry.trained_on.endswith(RANDOM_EDGES)
    return f"{entry.title}, with random edges" if mixed and noisy else entry.title


def _keep_the_scorer(
    key: str, options: Mapping[str, str], by_key: Mapping[str, ModelSource]
) -> None:
    """After a change of recipe, stay with the same kind of model."""
    before = by_key.get(st.session_state.get(key, ""))
    if before and before.key not in options:
        alike = (option for option in options if by_key[option].name == before.name)
        st.session_state[key] = next(alike, None)
