"""A visitor's training runs: live curves, then the results and a replay."""

import streamlit as st

from gatviz.catalogue.datasets import dataset_title
from gatviz.catalogue.metrics import METRICS, score_heading, score_remarks, score_text, stated_score
from gatviz.catalogue.recipes import RECIPES
from gatviz.catalogue.scorers import SCORERS
from gatviz.catalogue.shipped import SUFFIX
from gatviz.jobs.job import Job
from gatviz.jobs.replay import Replay
from gatviz.render.charts.training import training_curves
from gatviz.scene.build import build_scene
from gatviz.training.plan import recipe_for
from gatviz.ui.server import model_library, resources
from gatviz.ui.server.cache import shared
from gatviz.ui.server.model_library import Entry, visitor_store
from gatviz.ui.server.resources import QUEUE
from gatviz.ui.widgets import controls, data_menu, molecule_inputs
from gatviz.ui.widgets.navigation import go_to
from gatviz.ui.widgets.plain_text import plain
from gatviz.ui.widgets.scene_view import show_scene

REFRESH_SECONDS = 0.5


def show_runs() -> None:
    store = visitor_store()
    jobs = {job.number: job for job in store.jobs()}
    if not jobs:
        st.info("Press Train to watch a model learn. It keeps going if you leave this page.")
        return
    with st.container(border=True):
        bar = controls.row()
        with bar:
            titles = {number: _title(job) for number, job in jobs.items()}
            job = jobs[
                controls.select("Run", titles, "train.run", width=430, label_visibility="collapsed")
            ]
            status = QUEUE.status(job)
            if status.active:
                st.button("Cancel", on_click=QUEUE.cancel, args=[job])
        if status.active:
            _live(job)
            return
        models = model_library.job_entries(job)
        with bar:
            if models:
                _actions(models[0])
            st.button("Delete", on_click=_delete, args=[job])
        if status.message:
            (st.error if status.state == "failed" else st.info)(plain(status.message))
        if models:
            _results(job, models)
        _curves(job)
    if models:
        _replay(job, models[0])


def open_in_its_page(entry: Entry) -> None:
    """Go to the page that shows this kind of model, with it chosen."""
    page = "molecules" if entry.on_molecules else "explore"
    data_menu.preselect(page, entry.card.dataset, entry)
    jobs = [job for job in visitor_store().jobs() if job.folder == entry.path.parent]
    if entry.on_molecules and jobs and jobs[0].request.reading:
        molecule_inputs.use(jobs[0].source)
    go_to(page)


def _delete(job: Job) -> None:
    if st.session_state.get(molecule_inputs.SOURCE) == job.source:
        molecule_inputs.use(None)
    visitor_store().delete(job)


def _title(job: Job) -> str:
    request = job.request
    what = f"{SCORERS[request.scorer].title} on {dataset_title(request.dataset)}"
    return f"Run {job.number}: {what}, {RECIPES[request.recipe].title.lower()} recipe"


@st.fragment(run_every=REFRESH_SECONDS)
def _live(job: Job) -> None:
    show_progress(job)
    _curves(job)


def show_progress(job: Job) -> None:
    """For a fragment that repeats. The whole page runs again when the job ends."""
    status, request = QUEUE.status(job), job.request
    if not status.active:
        st.rerun()
    recipe = recipe_for(request.dataset, request.recipe, request.scorer, request.changes)
    curves = job.curves()
    done = max(map(len, curves.values()), default=0)
    text = f"Epoch {done:,} of {'at most ' if recipe.patience else ''}{max(recipe.epochs, done):,}"
    st.progress(min(done / recipe.epochs, 1.0), text if done else status.message or "Starting")


def _curves(job: Job) -> None:
    if curves := job.curves():
        metric = METRICS[job.request.metric]
        figure = training_curves(curves, metric)
        controls.chart(figure, "curves")


def _actions(entry: Entry) -> None:
    if st.button("Explore the result", type="primary"):
        open_in_its_page(entry)
    name = f"{entry.card.dataset}-{entry.config.scorer}-{entry.card.recipe}{SUFFIX}"
    st.download_button("Download the model", entry.path.read_bytes, name, on_click="ignore")


def _results(job: Job, models: list[Entry]) -> None:
    curves, card = job.curves(), models[0].card
    unit = f", in {unit}" if (unit := models[0].config.task.unit) else ""
    st.caption(
        f"**{plain(dataset_title(card.dataset))}: test {score_heading(card)}{plain(unit)}.** "
        "Each model is its best epoch on validation. This is one seed, so small gaps may be chance."
    )
    for column, entry in zip(st.columns(len(models)), models, strict=True):
        metrics, kept = entry.card.metrics, entry.card.training["kept_epoch"]
        distance = curves[entry.config.scorer][kept - 1]["distance"]
        with column, st.container(gap=None):
            st.metric(entry.name, stated_score(entry.card))
            st.caption(
                f"Validation {score_text(metrics['metric'], metrics['val'])}, "
                f"distance from uniform {distance:.3f}. "
                f"Epoch {kept:,} of {metrics['epochs']:,}; {metrics['seconds']:.1f} s."
            )
            if remarks := score_remarks(entry.card, entry.config.task):
                st.caption("  \n".join(map(plain, remarks)))


@st.fragment
def _replay(job: Job, entry: Entry) -> None:
    replay = _load_replay(job, entry)
    epoch = st.select_slider(
        "Replay one neighbourhood: attention after each epoch (0 is the random start)",
        replay.epochs,
        replay.epochs[-1],
        key=f"replay.{job.number}.{entry.written}",
    )
    show_scene(build_scene(replay.at(epoch), replay.node), "replay")


@shared(limit=16)
def _load_replay(job: Job, entry: Entry) -> Replay:
    return Replay(job.replay_path, entry.load(), resources.dataset(job.source))
