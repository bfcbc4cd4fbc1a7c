"""What the web server does besides running the pages: the scripts and the cookie."""

from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from gatviz.render.network import WEB, vis_script
from gatviz.ui.server.visitor import VisitorCookie

MIDDLEWARE = [Middleware(VisitorCookie)]


def routes() -> list[BaseRoute]:
    """Scripts are served once, and not with every click."""
    base = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    return [
        Mount(f"{base}/gatviz/vis", StaticFiles(directory=vis_script().parent)),
        Mount(f"{base}/gatviz/web", _Revalidated(directory=WEB)),
    ]


class _Revalidated(StaticFiles):
    """Browsers check these for changes, so that an upgrade never runs stale scripts."""

    def file_response(self, *arguments: Any, **options: Any) -> Any:
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "no-cache"
        # Windows can map .js to text/plain, which browsers refuse for a module.
        if str(arguments[0]).endswith(".js"):
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response
