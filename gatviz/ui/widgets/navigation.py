"""Moving between pages, without importing any of them."""

from collections.abc import Mapping
from typing import NoReturn

import streamlit as st


def show_navigation(pages: Mapping[str, st.Page]) -> st.Page:
    """The bar at the top. Returns the page that is open."""
    st.session_state["pages"] = pages
    return st.navigation(list(pages.values()), position="top")


def go_to(page: str) -> NoReturn:
    st.switch_page(st.session_state["pages"][page])
