"""The real app on loopback, and Chromium to drive it. The browser tests use this too."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parents[1]
GATVIZ_APP = (sys.executable, "-m", "gatviz", "app", "--port")


@contextmanager
def serve(
    command: Sequence[str] = GATVIZ_APP, folder: Path = ROOT, env: Mapping[str, str] | None = None
) -> Iterator[str]:
    """Run `command PORT`, and yield its address as soon as it listens."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = {**(os.environ if env is None else env), "STREAMLIT_SERVER_HEADLESS": "true"}
    # As on a user's machine, where Python keeps what it has compiled.
    settings.pop("PYTHONDONTWRITEBYTECODE", None)
    process = subprocess.Popen(
        [*command, str(port)], cwd=folder, env=settings, stdout=subprocess.DEVNULL
    )
    try:
        deadline = time.monotonic() + 60
        while not _listening(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("The app did not start.")
            time.sleep(0.01)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait(30)


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium or Chrome on PATH, or else Playwright's own."""
    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=next(filter(None, found), None))


def laptop_page(browser: Browser) -> Page:
    """A new visitor, on a small laptop's screen."""
    return browser.new_context(viewport={"width": 1366, "height": 768}).new_page()


def node_position(page: Page, node: int, panel: int = 0) -> tuple[float, float]:
    x, y = page.locator(".gatviz").evaluate(
        """(element, [node, index]) => {
            const { network, canvas } = element.view.panels[index];
            const at = network.canvasToDOM(network.getPosition(node));
            const box = canvas.getBoundingClientRect();
            return [box.left + at.x, box.top + at.y];
        }""",
        [node, panel],
    )
    return x, y


def _listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
