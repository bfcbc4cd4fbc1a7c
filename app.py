"""The gatviz app: `streamlit run app.py`."""

import streamlit as st

from gatviz.ui import server, shell

app = st.App(
    shell.show, routes=server.routes(), middleware=server.MIDDLEWARE, lifespan=server.lifespan
)
