"""What happens when the server starts and stops."""

import gc
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import streamlit as st

from gatviz.core.process import collect_garbage_rarely
from gatviz.ui.widgets.scene_view import fetch_scripts

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def _warm_up() -> None:
    import pyvis.network  # noqa: F401
    import torch

    from gatviz.ui.pages import explore

    # One thread is quickest for a neighbourhood, and does not stall while a job trains.
    torch.set_num_threads(1)
    explore.warm_up()
    gc.freeze()


# Loads torch and the first model while the browser is still fetching the page.
_warming = threading.Thread(target=_warm_up, daemon=True)


def wait_until_warm() -> None:
    slot = st.empty()
    if _warming.is_alive():
        with slot.container(), st.spinner("Loading the models"):
            fetch_scripts()
            _warming.join()
        slot.empty()


@asynccontextmanager
async def lifespan(_: Any) -> AsyncIterator[None]:
    collect_garbage_rarely()
    _warming.start()
    _announce()
    yield
    _warming.join()
    from gatviz.ui.server.resources import QUEUE

    QUEUE.close()


def _announce() -> None:
    address = st.get_option("server.address") or "0.0.0.0"
    host = "localhost" if address in ("0.0.0.0", "::") else address
    host = f"[{host}]" if ":" in host else host
    url = f"http://{host}:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath')}"
    print(f"gatviz is at {url}  (Ctrl+C stops it)", flush=True)
    if address not in LOOPBACK:
        print("Anyone on this network can reach it, with no password.", flush=True)
    if not st.get_option("server.headless"):
        threading.Timer(0.2, webbrowser.open, [url]).start()
