import os
import shutil

import pytest
from playwright.sync_api import expect

from benchmarks.live_app import GATVIZ_APP, serve
from gatviz.catalogue.shipped import SHIPPED
from tests.mirror import made_up_esol, mirror


@pytest.fixture(scope="package")
def downloads():
    with mirror(lambda path: made_up_esol() if "esol" in path else None) as server:
        yield server


@pytest.fixture(scope="package")
def app(private_home, downloads, tmp_path_factory):
    """The app as a new user has it: no data but what is bundled."""
    offered = tmp_path_factory.mktemp("offered")
    shutil.copy(SHIPPED["karate-gat"].path, offered / "**teacher**.safetensors")
    (offered / "broken.safetensors").write_text("not a model")
    env = {name: value for name, value in os.environ.items() if name != "GATVIZ_DATA"}
    env |= {"GATVIZ_HOME": str(tmp_path_factory.mktemp("app")), "GATVIZ_MIRROR": downloads.url}
    with serve([*GATVIZ_APP[:-1], "--models", str(offered), "--port"], env=env) as url:
        yield url


@pytest.fixture
def explore(page, app):
    page.goto(app)
    expect(page.locator(".gatviz[data-focus]")).to_be_visible()
    return page
