"""The frame around every page."""

from collections.abc import Callable
from importlib import import_module

import streamlit as st

from gatviz.core.errors import GatvizError
from gatviz.render.network import WEB
from gatviz.ui.lifespan import wait_until_warm
from gatviz.ui.widgets import address_bar
from gatviz.ui.widgets.navigation import show_navigation
from gatviz.ui.widgets.plain_text import plain

PAGES = {
    "explore": "Explore",
    "molecules": "Molecules",
    "diagnose": "Diagnose",
    "train": "Train",
    "learn": "Learn",
}
_STYLE = """<style>
[class*="st-key-wrapping-"] [data-testid="stColumn"] { min-width: min(100%, 16rem); }
.st-key-wrapping-rules p { margin: 0; padding-left: 2.95rem; text-indent: -2.95rem; }
.st-key-wrapping-rules p:last-child { margin-bottom: 1rem; }
[data-testid="stMainBlockContainer"] { padding-inline: 2rem; max-width: 1800px; }
[data-testid="stCaptionContainer"] { opacity: 0.82; }
</style>"""


def show() -> None:
    st.set_page_config("gatviz", str(WEB / "icon.svg"), layout="wide")
    st.html(_STYLE)
    st.logo(str(WEB / "logo.svg"))
    page = show_navigation({name: _page(name) for name in PAGES})
    wait_until_warm()
    page.run()


def _page(name: str) -> st.Page:
    return st.Page(_runner(name), title=PAGES[name], url_path=name, default=name == "explore")


def _runner(name: str) -> Callable[[], None]:
    def run() -> None:
        address_bar.arrive(name)
        try:
            # Imported here, so that a page's libraries load only when it is opened.
            import_module(f"gatviz.ui.pages.{name}").show()
        except GatvizError as error:
            st.error(plain(error))
        address_bar.publish()

    return run
