import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from benchmarks.live_app import ROOT, serve
from tests.driving import choose, press

pytestmark = pytest.mark.browser


def test_streamlit_run_works_in_a_checkout(page):
    with serve([sys.executable, "-m", "streamlit", "run", "app.py", "--server.port"]) as url:
        page.goto(url)
        expect(page.locator(".gatviz[data-focus]")).to_be_visible()


def test_a_wheel_does_everything_from_any_folder(page, tmp_path):
    site, elsewhere = tmp_path / "site", tmp_path / "elsewhere"
    elsewhere.mkdir()
    install = "-m pip install --quiet --no-deps --no-index --no-build-isolation --target".split()
    subprocess.run([sys.executable, *install, site, ROOT], check=True)
    env = os.environ | {"PYTHONPATH": str(site), "GATVIZ_HOME": str(tmp_path / "home")}
    env.pop("GATVIZ_DATA", None)
    where = [sys.executable, "-c", "from gatviz.core.paths import ROOT; print(ROOT)"]
    assert subprocess.check_output(where, cwd=elsewhere, env=env, text=True).startswith(str(site))
    command = [str(site / "bin" / "gatviz"), "app", "--port"]

    with serve(command, elsewhere, env) as url:
        page.goto(url)
        expect(page.locator(".gatviz h2")).to_contain_text("Node")
        page.get_by_role("link", name="Molecules").click()
        expect(page.locator(".what").first).to_contain_text("log mol/L")
        page.get_by_role("link", name="Train").click()
        expect(page.get_by_text("Press Train")).to_be_visible()
        choose(page, "Data set", "Karate club")
        press(page, "Train")
        expect(page.get_by_role("button", name="Explore the result")).to_be_visible()
        page.goto("about:blank")
    with serve(command, elsewhere, env) as url:
        page.goto(f"{url}/train")
        expect(page.get_by_role("button", name="Explore the result")).to_be_visible()
    assert list(elsewhere.iterdir()) == []
