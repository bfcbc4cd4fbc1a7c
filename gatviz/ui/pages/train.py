"""The Train page: choose what to train, and start it."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gatviz.catalogue.datasets import STAND_IN, base_name, dataset_row
from gatviz.catalogue.recipes import RECIPES, SETTINGS
from gatviz.catalogue.scorers import SCORERS
from gatviz.core.devices import choose_device, describe_device
from gatviz.core.errors import GatvizError
from gatviz.core.levels import GRAPH, NODE
from gatviz.data.dataset import Dataset
from gatviz.data.split_column import FILE_SPLIT
from gatviz.data.splits import get_split
from gatviz.jobs.job import Request
from gatviz.jobs.own_data import Reading
from gatviz.training.plan import make_plan, offered_recipes, offered_splits, recipe_for
from gatviz.ui.server import resources
from gatviz.ui.server.model_library import visitor_store
from gatviz.ui.widgets import controls, data_menu, model_menu, own_training_data
from gatviz.ui.widgets.data_menu import OWN
from gatviz.ui.widgets.plain_text import plain
from gatviz.ui.widgets.training_runs import show_runs
from gatviz.ui.widgets.uploaded_models import show_models_that_fit, show_uploaded_models


def show() -> None:
    bar = controls.row()
    with bar:
        name = data_menu.pick_dataset("train", (NODE, GRAPH), {OWN: "Your own file…"})
        rest = controls.row()
        show_uploaded_models()
    fitting = st.container()
    with st.container():
        try:
            chosen = (
                own_training_data.pick_data()
                if name == OWN
                else (data_menu.dataset_with_progress(name), None)
            )
            if name == OWN:
                with fitting:
                    show_models_that_fit()
        except GatvizError as error:
            chosen = None
            st.error(plain(error))
        if chosen:
            _set_up(rest, *chosen)
    show_runs()


def _set_up(bar: Any, data: Dataset, reading: Reading | None) -> None:
    key = f"train.{reading.fingerprint if reading else base_name(data.name)}"
    with bar:
        recipes = {recipe: RECIPES[recipe].title for recipe in offered_recipes(data)}
        meaning = "\n\n".join(f"**{RECIPES[r].title}.** {RECIPES[r].summary}" for r in recipes)
        recipe = controls.segments("Recipe", recipes, f"{key}.recipe", "recipe", help=meaning)
        split = None
        if len(data.domain.split_names) > 1 or data.source.split_column:
            splits = {
                name: "The file's" if name == FILE_SPLIT else name.capitalize()
                for name in offered_splits(data, recipe_for(data.name, recipe, "gat", {}))
            }
            meaning = (
                "A scaffold split tests on ring systems that training never saw, which is harder."
            )
            split = controls.segments("Split", splits, f"{key}.split", help=meaning)
    with controls.row():
        request = replace(_request(data, recipe, f"{key}.{recipe}"), split=split, reading=reading)
        start = st.button("Train", type="primary", width=100)
    about = "" if reading else dataset_row(data.name).summary
    st.caption(
        f"{about} {RECIPES[recipe].summary} A GCN twin and a uniform control train alongside, on "
        f"the {plain(describe_device(choose_device()))}."
    )
    if start:
        _start(data, request)


def _request(data: Dataset, recipe: str, key: str) -> Request:
    """Each recipe has its own controls, so choosing a recipe fills them in."""
    preset, dataset = RECIPES[recipe], data.name.replace(STAND_IN, "")
    st.session_state.setdefault(f"{key}.scorer", preset.scorer)
    titles = {name: row.title for name, row in SCORERS.items()}
    scorer = controls.select(
        "Scorer", titles, f"{key}.scorer", "scorer", width=135, help=model_menu.scorer_help()
    )
    defaults, changes = recipe_for(dataset, recipe, preset.scorer, {}), {}
    for name, setting in SETTINGS.items():
        default = defaults.setting(name)
        kind: Any = int if setting.whole else float
        stops_early = name == "epochs" and defaults.patience
        value = st.number_input(
            setting.title,
            kind(setting.lowest),
            kind(setting.highest),
            None if stops_early else kind(default),
            step=kind(setting.step),
            format=None if setting.whole else "%g",
            placeholder="Auto",
            key=f"{key}.{name}",
            help=setting.meaning,
            width=118,
            persist_state="session",
        )
        if value is not None and (stops_early or value != default):
            changes[name] = value
    meaning = "On the CPU, the same seed gives the same model."
    seed = st.number_input(
        "Seed", 0, 2**31, 0, key="train.seed", help=meaning, width=100, persist_state="session"
    )
    assert data.task
    return Request(dataset, scorer, recipe, int(seed), changes, metric=data.task.metric)


def _start(data: Dataset, request: Request) -> None:
    try:
        plan = make_plan(
            data, request.scorer, request.recipe, request.seed, request.split, request.changes
        )
        get_split(data, plan.split)
        files = own_training_data.files() if request.reading else []
        st.session_state["train.run"] = resources.QUEUE.submit(
            visitor_store(), request, files
        ).number
    except GatvizError as error:
        st.error(plain(error))
