"""The Train page: choose what to train, and start it."""

from typing import Any

import streamlit as st

from gatviz.catalogue.datasets import base_name, dataset_row
from gatviz.catalogue.recipes import RECIPES, SETTINGS
from gatviz.catalogue.scorers import SCORERS
from gatviz.data.dataset import Dataset
from gatviz.devices import choose_device, describe_device
from gatviz.errors import GatvizError
from gatviz.jobs.job import Request
from gatviz.training.plan import make_plan, offered_recipes, recipe_for
from gatviz.ui import controls, resources
from gatviz.ui.runs import show_runs
from gatviz.ui.text import plain
from gatviz.ui.uploaded_models import show_uploaded_models


def show() -> None:
    bar = controls.row()
    with bar:
        name = controls.pick_dataset("train", levels=("node", "graph"))
    data = resources.dataset_with_progress(name)
    with bar:
        recipes = {recipe: RECIPES[recipe].title for recipe in offered_recipes(name)}
        meaning = "\n\n".join(f"**{RECIPES[r].title}.** {RECIPES[r].summary}" for r in recipes)
        recipe = controls.segments(
            "Recipe", recipes, f"train.recipe.{base_name(name)}", help=meaning
        )
        st.space("stretch")
        show_uploaded_models()
    with controls.row():
        request = _request(name, recipe)
        start = st.button("Train", type="primary", width=100)
    with st.container():
        st.caption(
            f"{dataset_row(name).summary} {RECIPES[recipe].summary} A GCN twin and a uniform "
            f"control train alongside, on the {plain(describe_device(choose_device()))}."
        )
        if start:
            _start(data, request)
    show_runs()


def _request(dataset: str, recipe: str) -> Request:
    """Each recipe has its own controls, so choosing a recipe fills them in."""
    preset, key = RECIPES[recipe], f"train.{base_name(dataset)}.{recipe}"
    st.session_state.setdefault(f"{key}.scorer", preset.scorer)
    titles = {name: row.title for name, row in SCORERS.items()}
    scorer = controls.select(
        "Scorer", titles, f"{key}.scorer", width=135, help=controls.scorer_help()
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
    return Request(dataset, scorer, recipe, int(seed), changes)


def _start(data: Dataset, request: Request) -> None:
    try:
        make_plan(data, request.scorer, request.recipe, request.seed, changes=request.changes)
        st.session_state["train.run"] = resources.QUEUE.submit(controls.store(), request).number
    except GatvizError as error:
        st.error(plain(error))
