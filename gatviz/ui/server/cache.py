"""The app's one cache, in two scopes.

The shared scope is for frozen things. A visitor's stored runs and models are kept there under
their paths, which no other visitor can name. Uploads, and whatever is computed from them, go
in the visitor's own scope: `visitor.visitor_cache`.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from gatviz.core.progress import Progress

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_background = ThreadPoolExecutor(2, "gatviz-slow")


class Pending(Future[Result]):
    """A result, with the latest news of the work on it."""

    activity, share = "", 0.0

    def report(self, activity: str, share: float) -> None:
        self.activity, self.share = activity, share


class Cache:
    """Keeps the `limit` results that were used last, and no failure.

    When a class opens one link together, one of them does the work and the rest wait for it.
    """

    def __init__(self, limit: int) -> None:
        self._limit, self._lock = limit, threading.Lock()
        self._kept: OrderedDict[Hashable, Pending[Any]] = OrderedDict()

    def get(self, key: Hashable, work: Callable[[], Result]) -> Result:
        """Work in this thread. If that is interrupted, someone who is waiting takes over."""
        while True:
            pending, is_new = self._claim(key)
            if is_new:
                self._fulfil(key, pending, work)
            with suppress(CancelledError):
                result: Result = pending.result()
                return result

    def start(self, key: Hashable, work: Callable[[Progress], Result]) -> Pending[Result]:
        """Work in the background, which goes on if the visitor clicks elsewhere."""
        pending, is_new = self._claim(key)
        if is_new:
            _background.submit(self._fulfil, key, pending, partial(work, pending.report))
        return pending

    def _claim(self, key: Hashable) -> tuple[Pending[Any], bool]:
        with self._lock:
            if found := self._kept.get(key):
                self._kept.move_to_end(key)
                return found, False
            pending = self._kept[key] = Pending()
            if len(self._kept) > self._limit:
                self._kept.popitem(last=False)
            return pending, True

    def _fulfil(self, key: Hashable, pending: Pending[Any], work: Callable[[], Any]) -> None:
        try:
            pending.set_result(work())
        except Exception as error:
            self._forget(key, pending)
            pending.set_exception(error)
        except BaseException:
            # Streamlit stops a run this way, and that must reach no other run.
            self._forget(key, pending)
            pending.cancel()
            raise

    def _forget(self, key: Hashable, pending: Pending[Any]) -> None:
        with self._lock:
            if self._kept.get(key) is pending:
                del self._kept[key]


def shared(limit: int) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Keep a function's results for all visitors."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        cache = Cache(limit)

        @wraps(function)
        def cached(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            return cache.get((args, *kwargs.items()), partial(function, *args, **kwargs))

        return cached

    return decorate
