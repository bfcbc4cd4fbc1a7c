"""The gatviz app: `streamlit run app.py`."""

import streamlit as st

from gatviz.ui import shell
from gatviz.ui.lifespan import lifespan
from gatviz.ui.server.routes import MIDDLEWARE, routes

app = st.App(shell.show, routes=routes(), middleware=MIDDLEWARE, lifespan=lifespan)
