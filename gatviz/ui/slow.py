"""Slow results. Each is computed once for all who ask, and goes on if they click elsewhere."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

import streamlit as st

from gatviz.core.progress import Progress
from gatviz.data.dataset import Dataset
from gatviz.ui.text import plain

Result = TypeVar("Result")
MAX_KEPT = 256
_pool, _lock = ThreadPoolExecutor(2, "gatviz-slow"), threading.Lock()


class _Task:
    def __init__(self, doing: str, work: Callable[[Progress], Any]) -> None:
        self.news = (doing, 0.0)
        self.future: Future[Any] = _pool.submit(work, lambda *news: setattr(self, "news", news))


_tasks: dict[Hashable, _Task] = {}


def computed(key: Hashable, doing: str, work: Callable[[Progress], Result]) -> Result:
    """Wait for a result, with a progress bar if it takes a moment. Keep it small, and frozen."""
    with _lock:
        task = _tasks[key] = _tasks.pop(key) if key in _tasks else _Task(doing, work)
        if len(_tasks) > MAX_KEPT:
            del _tasks[next(iter(_tasks))]
    bar = st.empty()
    while not wait([task.future], 0.2).done:
        bar.progress(task.news[1], plain(task.news[0]))
    bar.empty()
    if task.future.exception():
        with _lock:
            _tasks.pop(key, None)
    result: Result = task.future.result()
    return result


def data_key(data: Dataset) -> Hashable:
    """A file's key holds a hash of its content, so only those who have the file share results."""
    return data.name, data.source.fingerprint, data.schema, data.task
