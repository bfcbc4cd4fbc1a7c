import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from streamlit.testing.v1 import AppTest

from gatviz.ui.server.cache import Cache, shared


def test_many_who_ask_together_get_one_result():
    together, calls = threading.Barrier(8), []

    @shared(limit=2)
    def load(name):
        calls.append(name)
        threading.Event().wait(0.05)
        return object()

    def ask(_):
        together.wait()
        return load("cora")

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(ask, range(8)))) == len(calls) == 1


def test_what_was_used_longest_ago_goes_first():
    cache, computed = Cache(2), []
    for key in "abacab":
        cache.get(key, lambda key=key: computed.append(key))
    assert computed == list("abcb")


def test_a_failure_is_not_kept():
    cache = Cache(2)
    with pytest.raises(ZeroDivisionError):
        cache.get("here", lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        cache.start("there", lambda _: 1 / 0).result()
    assert cache.get("here", lambda: 1) == cache.start("there", lambda _: 1).result() == 1


def test_one_who_waits_takes_over_interrupted_work():
    cache, waiting = Cache(1), []

    def interrupted():
        waiting.append(pool.submit(cache.get, "key", lambda: "done"))
        threading.Event().wait(0.05)
        raise KeyboardInterrupt

    with ThreadPoolExecutor(1) as pool, pytest.raises(KeyboardInterrupt):
        cache.get("key", interrupted)
    assert waiting[0].result() == "done"


def test_the_same_key_shares_a_result_unless_it_is_a_visitors():
    def page():
        import secrets

        import streamlit as st

        from gatviz.ui.widgets.progress import background_result, visitor_result

        def work(_):
            return secrets.token_hex()

        st.text(background_result("key", "Working", work))
        st.text(background_result("key", "Working", work, private=True))
        st.text(visitor_result("name", "key", work))

    one, other = (AppTest.from_function(page, default_timeout=30) for _ in range(2))
    first, again, theirs = ([text.value for text in app.run().text] for app in (one, one, other))
    assert first == again
    assert [a == b for a, b in zip(first, theirs, strict=True)] == [True, False, False]
