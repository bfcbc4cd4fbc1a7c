"""Finding the files for a model that was trained on a user's own, in another browser or program."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import eq

import streamlit as st

from gatviz.core.errors import GatvizError
from gatviz.core.wording import listed
from gatviz.data.dataset import Dataset
from gatviz.data.graphs.node_features import as_model_sees
from gatviz.data.readers.options import ReadOptions
from gatviz.data.readers.upload import Upload
from gatviz.jobs.kept_files import KeptFiles
from gatviz.jobs.own_data import OwnData, Reading
from gatviz.ui.server.model_library import Entry, visitor_store
from gatviz.ui.widgets import controls
from gatviz.ui.widgets.plain_text import plain

LOADED, _DECLINED = "files.loaded", "files.declined"


@dataclass(frozen=True)
class Loaded:
    """The files that are open on the Train page, and how they were read."""

    files: Sequence[Upload]
    options: ReadOptions
    data: Dataset


def files_for(model: Entry) -> OwnData | None:
    """Those that were chosen for it; or else a run's that are the same, or the loaded if they fit.

    Its own files always take the place of others.
    """
    store, wanted, state = visitor_store(), model.card.fingerprint, st.session_state
    kept = store.kept_files(model.subject, model.config.task)
    if kept and kept.reading.fingerprint == wanted:
        return kept
    loaded: Loaded | None = state.get(LOADED)
    usable = loaded and not misfit(model, loaded) and state.get(_DECLINED) is not loaded.data
    if loaded and usable and (not kept or loaded.data.source.fingerprint == wanted):
        return use(model, loaded)
    runs = (job.source for job in store.jobs())
    same = (run for run in runs if isinstance(run, OwnData) and run.reading.fingerprint == wanted)
    return kept or next((KeptFiles(r.folder, r.reading, model.config.task) for r in same), None)


def misfit(model: Entry, loaded: Loaded) -> str:
    """Why the model cannot run on these files; empty if it can."""
    try:
        as_model_sees(loaded.data, model.config.schema)
    except GatvizError as error:
        return str(error)
    return ""


def use(model: Entry, loaded: Loaded) -> OwnData:
    """Keep the files for this model, so that it opens after a reload."""
    options, fingerprint = loaded.options, loaded.data.source.fingerprint
    if fingerprint != model.card.fingerprint and loaded.data.domain.takes_node_table:
        from gatviz.data.read import read_upload

        # The model's fingerprint shows whether it took these same edges the other way.
        other = replace(options, directed=not loaded.data.source.directed)
        main, *rest = loaded.files
        found = read_upload(main, next(iter(rest), None), other).source.fingerprint
        if found == model.card.fingerprint:
            options, fingerprint = other, found
    task = model.config.task
    reading = Reading(tuple(f.name for f in loaded.files), fingerprint, (), None, options)
    return visitor_store().keep_files(model.subject, task, reading, loaded.files)


def what_is_needed(model: Entry) -> str:
    encoding, trained_on = model.config.schema.encoding, model.card.dataset
    columns = [column.name for column in encoding.columns] if encoding else []
    if model.on_molecules:
        others = "Other molecules will do too."
    elif encoding is None:
        others = "It needs those same files, with the same features chosen."
    else:
        parts = [f"a node table with {listed(columns)}"] * bool(columns)
        parts += ["edge weights"] * bool(encoding.weight)
        others = f"It needs {' and '.join(parts)}. " * bool(parts) + "Any graph that fits will do."
    text = f"This model was trained on {trained_on}, and a model's file holds no data. {others}"
    loaded = st.session_state.get(LOADED)
    if loaded and (why := misfit(model, loaded)):
        text += f" {loaded.data.name} is loaded, but does not fit. {why}"
    return text


def show_files_in_use(model: Entry, files: OwnData) -> None:
    """Which files stand behind the picture, with ways to change that."""
    if files != visitor_store().kept_files(model.subject, model.config.task):
        return
    same = files.reading.fingerprint == model.card.fingerprint
    which = "the data that it was trained on"
    if not same:
        which = f"which is **not the data that it was trained on** ({plain(model.card.dataset)})"
    loaded: Loaded | None = st.session_state.get(LOADED)
    with controls.row("center"):
        st.caption(
            f"Shown on {plain(' and '.join(files.reading.names))}, {which}.", width="content"
        )
        if loaded and not misfit(model, loaded) and not _are_kept(loaded, files):
            label = f"Use {plain(loaded.data.name)} instead"
            st.button(label, on_click=_switch, args=[model, loaded], size="small")
        st.button("Remove these files", on_click=_remove, args=[model], size="small")


def _are_kept(loaded: Loaded, kept: OwnData) -> bool:
    """Even if their direction was changed to suit the model."""
    options = replace(loaded.options, directed=kept.reading.options.directed)
    contents = ([file.content for file in each] for each in (loaded.files, kept.files()))
    return options == kept.reading.options and eq(*contents)


def _switch(model: Entry, loaded: Loaded) -> None:
    try:
        use(model, loaded)
    except GatvizError as error:
        st.toast(plain(error), duration="long")


def _remove(model: Entry) -> None:
    loaded: Loaded | None = st.session_state.get(LOADED)
    st.session_state[_DECLINED] = loaded and loaded.data
    visitor_store().remove_files(model.subject)
