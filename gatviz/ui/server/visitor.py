"""A random id in a cookie owns a visitor's jobs and models. It never appears in a URL."""

import re
import secrets

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gatviz.ui.server.cache import Cache

COOKIE = "gatviz_visitor"
LIFETIME_SECONDS = 400 * 24 * 3600


def visitor_id() -> str:
    """Where cookies are blocked, the id lasts only as long as the tab's connection."""
    if "visitor" not in st.session_state:
        st.session_state["visitor"] = _valid_or_new(st.context.cookies.get(COOKIE))
    return str(st.session_state["visitor"])


def visitor_cache(name: str, limit: int) -> Cache:
    """It lives in this visitor's session, so no key leads anyone else to it."""
    cache: Cache = st.session_state.setdefault(f"cache.{name}", Cache(limit))
    return cache


class VisitorCookie:
    """Sets the cookie, or renews it, whenever the page itself is served."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                visitor = _valid_or_new(request.cookies.get(COOKIE))
                secure = "; Secure" if request.url.scheme == "https" else ""
                terms = f"Max-Age={LIFETIME_SECONDS}; Path=/; HttpOnly; SameSite=Lax{secure}"
                MutableHeaders(scope=message).append("Set-Cookie", f"{COOKIE}={visitor}; {terms}")
            await send(message)

        is_page = "text/html" in request.headers.get("accept", "")
        return await self.app(scope, receive, send_with_cookie if is_page else send)


def _valid_or_new(value: object) -> str:
    valid = isinstance(value, str) and re.fullmatch(r"[0-9a-f]{32}", value)
    return str(value) if valid else secrets.token_hex(16)
