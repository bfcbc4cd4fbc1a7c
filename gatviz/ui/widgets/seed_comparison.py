"""Diagnose's comparison of models that differ only in their seed."""

from dataclasses import replace

import streamlit as st

from gatviz import analysis
from gatviz.catalogue.datasets import STAND_IN
from gatviz.catalogue.recipes import RECIPES
from gatviz.core.errors import GatvizError
from gatviz.jobs.job import Job, Request
from gatviz.jobs.kept_files import KeptFiles
from gatviz.jobs.own_data import OwnData
from gatviz.training.twins import differ_only_in_seed
from gatviz.ui.server.model_library import Entry, visitor_store
from gatviz.ui.server.resources import QUEUE, DataKey
from gatviz.ui.widgets import controls
from gatviz.ui.widgets.plain_text import plain
from gatviz.ui.widgets.study import Study
from gatviz.ui.widgets.training_runs import REFRESH_SECONDS, show_progress

MAX_SEEDS = 4


def show_seeds(study: Study) -> None:
    model = study.model
    if not isinstance(model, Entry):
        st.info(
            "Comparing seeds means training again, which the app does only for its own models. "
            "In Python, give a record of each of yours to `gatviz.analysis.seed_agreement`."
        )
        return
    by_seed = {
        each.card.seed: each
        for each in [*study.source.models, model]
        if isinstance(each, Entry) and differ_only_in_seed(each, model)
    }
    models = tuple(by_seed.values())[:MAX_SEEDS]
    st.caption(
        "A pattern that belongs to the data should come back when training starts from other "
        "random weights. Figures are correlations of the departures from uniform: 1 is the same "
        "pattern. Heads have no order, so each is paired with its likest."
    )
    if len(models) > 1:
        table = study.result(
            models,
            "Comparing",
            lambda *_: analysis.seed_agreement(list(map(study.record_of, models))),
        )
        seeds = [
            f"{models[a].card.seed} and {models[b].card.seed}"
            for a, b in zip(table["first"], table.second, strict=True)
        ]
        shown = table.assign(first=seeds).drop(columns="second")
        controls.table(
            shown.set_axis(["Seeds", "Layer", "Mean of heads", "Likest heads"], axis=1), width=560
        )
    job: Job | None = st.session_state.get(key := f"seeds.{study.model.key}")
    status = QUEUE.status(job) if job and job.folder.exists() else None
    if job and status and status.active:
        _wait_for(job)
        return
    if status and status.state == "failed":
        st.error(plain(status.message))
    if isinstance(study.source.key, KeptFiles):
        st.caption("This model was trained elsewhere. Upload its other seeds to compare them.")
    elif (
        len(models) < MAX_SEEDS
        and model.card.recipe in RECIPES
        and st.button("Train another seed", type="primary")
    ):
        try:
            st.session_state[key] = _submit(model, study.source.key, max(by_seed) + 1)
        except GatvizError as error:
            st.error(plain(error))
        else:
            st.rerun()


def _submit(model: Entry, source: DataKey, seed: int) -> Job:
    card = model.card
    dataset = card.dataset.replace(STAND_IN, "")
    request = Request(
        dataset,
        model.scorer,
        card.recipe,
        seed,
        card.changes,
        card.split,
        card.metrics["metric"],
    )
    if isinstance(source, OwnData):
        return QUEUE.submit(
            visitor_store(), replace(request, reading=source.reading), source.files()
        )
    return QUEUE.submit(visitor_store(), request)


@st.fragment(run_every=REFRESH_SECONDS)
def _wait_for(job: Job) -> None:
    show_progress(job)
