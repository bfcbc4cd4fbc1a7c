"""What all visitors share. Everything here is frozen, so sharing it is safe.

A visitor's own data and models are cached under their paths, which no other visitor can name.
"""

import threading
from functools import lru_cache

import streamlit as st

from gatviz.analysis.showcase import showcase_node
from gatviz.analysis.statistics.flatness import furthest_layer
from gatviz.attention.adapters.gatviz_adapter import GatvizAdapter
from gatviz.attention.recording import survey
from gatviz.catalogue.datasets import dataset_row
from gatviz.core.errors import GatvizError
from gatviz.data.benchmarks.loading import fetch_dataset
from gatviz.data.benchmarks.raw_files import is_ready
from gatviz.data.dataset import Dataset
from gatviz.jobs.own_data import OwnData, load_source
from gatviz.jobs.queue import JobQueue
from gatviz.nn.model import Model
from gatviz.training.checkpoints import load_model
from gatviz.ui.library import Entry
from gatviz.ui.text import plain

QUEUE = JobQueue()

_kept = lru_cache(maxsize=8)(load_source)
_turns = [threading.Lock() for _ in range(64)]


def dataset(source: str | OwnData) -> Dataset:
    """When a class opens one link together, one of them loads the data and the rest wait."""
    with _turns[hash(source) % len(_turns)]:
        return _kept(source)


def dataset_with_progress(name: str) -> Dataset:
    """Load a data set, downloading it in view if need be. A failure stops the page."""
    if not is_ready(dataset_row(name)):
        bar = st.empty()
        try:
            fetch_dataset(name, lambda activity, share: bar.progress(share, activity))
        except GatvizError as error:
            bar.error(plain(error))
            st.button("Try again")
            st.stop()
        st.rerun()
    with st.spinner("Loading the data"):
        return dataset(name)


@lru_cache(maxsize=32)
def model(entry: Entry) -> Model:
    return load_model(entry.path)


@lru_cache(maxsize=256)
def distance(entry: Entry, name: str | OwnData) -> tuple[int, float]:
    layer, distances = furthest_layer(survey(model(entry), dataset(name)))
    return layer, float(distances.mean()) if len(distances) else 0.0


@lru_cache(maxsize=256)
def first_node(entry: Entry, twin: Entry | None, name: str | OwnData, graph: int) -> int:
    return showcase_node(
        GatvizAdapter(model(entry), dataset(name)),
        GatvizAdapter(model(twin), dataset(name)) if twin else None,
        graph,
    )
