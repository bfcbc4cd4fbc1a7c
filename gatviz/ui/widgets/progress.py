"""Waiting for a cached result, with a progress bar if it takes a moment."""

from collections.abc import Callable, Hashable
from concurrent.futures import wait

import streamlit as st

from gatviz.core.errors import GatvizError
from gatviz.core.progress import Progress
from gatviz.ui.server.cache import Cache, Result
from gatviz.ui.server.visitor import visitor_cache
from gatviz.ui.widgets.plain_text import plain

SHARED_RESULTS, VISITOR_RESULTS = 256, 16
_results = Cache(SHARED_RESULTS)


def background_result(
    key: Hashable, doing: str, work: Callable[[Progress], Result], private: bool = False
) -> Result:
    """Keep the result small, and frozen. What comes from an upload must be `private`."""
    cache = visitor_cache("results", VISITOR_RESULTS) if private else _results
    pending, bar = cache.start(key, work), st.empty()
    while not wait([pending], 0.2).done:
        bar.progress(pending.share, plain(pending.activity or doing))
    bar.empty()
    return pending.result()


def visitor_result(name: str, inputs: Hashable, work: Callable[[Progress], Result]) -> Result:
    """Work on an upload, done again only when its inputs change. A refusal is kept too."""

    def attempt() -> Result | GatvizError:
        bar = st.empty()
        try:
            return work(lambda doing, share: bar.progress(share, plain(doing)))
        except GatvizError as error:
            return error
        finally:
            bar.empty()

    outcome = visitor_cache(name, 1).get(inputs, attempt)
    if isinstance(outcome, GatvizError):
        raise outcome
    return outcome
