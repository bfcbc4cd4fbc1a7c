"""Shared fixtures. Only torch and PyG are imported here, so `-m gpu` runs on a bare server."""

import os
from functools import cache
from importlib.util import find_spec

import pytest
import torch

import gatviz
from gatviz.catalogue.datasets import dataset_row
from gatviz.core.paths import raw_data_dir
from gatviz.data.benchmarks.raw_files import is_ready

_FULL_INSTALL = ("streamlit", "rdkit", "pyvis", "platformdirs", "playwright")
if not all(map(find_spec, _FULL_INSTALL)):
    collect_ignore = "analysis app capture data explorer product records scene training".split()


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """No test touches the user's folders, or downloads from anywhere but a closed local port."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GATVIZ_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("GATVIZ_MIRROR", "http://127.0.0.1:9")
        patch.setenv("NO_PROXY", "127.0.0.1")
        if folder := os.environ.get("GATVIZ_DATA"):
            patch.setenv("GATVIZ_DATA", os.path.abspath(folder))  # noqa: PTH100
        yield


@pytest.fixture(scope="session")
def dataset(private_home):
    """Loads a benchmark once, or skips the test if it would need a download."""
    load = cache(gatviz.load_dataset)

    def get(name):
        if not is_ready(dataset_row(name)):
            pytest.skip(f"{name} needs GATVIZ_DATA")
        return load(name)

    return get


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")


@pytest.fixture(scope="session")
def toy_ppi(private_home, tmp_path_factory):
    """A data folder in which a five-graph toy stands in for PPI."""
    root = raw_data_dir()
    if not root or not (root / "PPI_toy5").is_dir():
        pytest.skip("PPI_toy5 needs GATVIZ_DATA")
    folder = tmp_path_factory.mktemp("toy")
    (folder / "PPI").symlink_to(root / "PPI_toy5")
    return folder


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect

    from benchmarks.live_app import chromium

    expect.set_options(timeout=30_000)
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A new visitor. The test fails on a script error, a traceback or any outside request."""
    from benchmarks.live_app import laptop_page

    visitor, faults = laptop_page(browser), []
    visitor.on("pageerror", lambda error: faults.append(str(error)))
    local = ("http://127.0.0.1:", "data:", "blob:", "file:", "about:")
    visitor.context.route(
        lambda url: not url.startswith(local),
        lambda route: (faults.append(route.request.url), route.abort()),
    )
    yield visitor
    faults += visitor.get_by_test_id("stException").all_inner_texts()
    visitor.context.close()
    assert faults == []
