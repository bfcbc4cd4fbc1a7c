"""The button that trains a model again with other seeds, and the progress of those runs."""

from collections.abc import Sequence

import streamlit as st

from gatviz.core.errors import GatvizError
from gatviz.jobs.job import Job
from gatviz.jobs.queue import MAX_FOR_ONE_VISITOR
from gatviz.ui.server.resources import QUEUE
from gatviz.ui.server.seeds import Seeds
from gatviz.ui.widgets.plain_text import plain
from gatviz.ui.widgets.training_runs import REFRESH_SECONDS, show_progress


def offer_seeds(seeds: Seeds, key: str, wanted: int = 1) -> None:
    if running := seeds.running():
        _wait_for(running[-1], [job.request.seed for job in reversed(running)])
        return
    if not seeds.can_train():
        st.caption("This model was trained elsewhere. Upload its other seeds to compare them.")
        return
    if (jobs := seeds.jobs()) and (status := QUEUE.status(jobs[0])).state == "failed":
        st.error(plain(status.message))
    # Fixed now, so that a second click on this same button asks for the same seeds.
    chosen = seeds.unused(min(wanted, MAX_FOR_ONE_VISITOR))
    label = "Train another seed" if len(chosen) == 1 else f"Train {len(chosen)} more seeds"
    st.button(label, key=f"seeds.{key}.{chosen}", on_click=_train, args=[seeds, chosen])


def _train(seeds: Seeds, chosen: Sequence[int]) -> None:
    try:
        seeds.train(chosen)
    except GatvizError as error:
        st.toast(plain(error), duration="long")


@st.fragment(run_every=REFRESH_SECONDS)
def _wait_for(job: Job, seeds: Sequence[int]) -> None:
    st.caption(f"Training seed {', then '.join(map(str, seeds))}, with its controls.")
    show_progress(job)
