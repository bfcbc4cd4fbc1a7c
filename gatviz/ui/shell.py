"""The frame around every page."""

from collections.abc import Callable
from importlib import import_module

import streamlit as st

from gatviz.core.errors import GatvizError
from gatviz.render.network import WEB
from gatviz.ui import links
from gatviz.ui.server import wait_until_warm
from gatviz.ui.text import plain

PAGES = {
    "explore": "Explore",
    "molecules": "Molecules",
    "diagnose": "Diagnose",
    "train": "Train",
    "learn": "Learn",
}
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding-inline: 2rem; max-width: 1800px; }
[data-testid="stCaptionContainer"] { opacity: 0.82; }
</style>"""


def show() -> None:
    st.set_page_config("gatviz", str(WEB / "icon.svg"), layout="wide")
    st.html(_STYLE)
    st.logo(str(WEB / "logo.svg"))
    page = st.navigation([page_for(name) for name in PAGES], position="top")
    wait_until_warm()
    page.run()


def page_for(name: str) -> st.Page:
    return st.Page(_runner(name), title=PAGES[name], url_path=name, default=name == "explore")


def _runner(name: str) -> Callable[[], None]:
    def run() -> None:
        links.arrive(name)
        try:
            # Imported here, so that a page's libraries load only when it is opened.
            import_module(f"gatviz.ui.{name}").show()
        except GatvizError as error:
            st.error(plain(error))
        links.publish()

    return run
