"""Starting Streamlit in this process, as `python -m streamlit run` would."""

import runpy
import sys

from gatviz.core.errors import GatvizError
from gatviz.core.paths import ROOT


def launch(host: str, port: int | None) -> None:
    options = ["--server.address", host, *(["--server.port", str(port)] if port else [])]
    sys.argv = ["streamlit", "run", str(ROOT / "app.py"), *options]
    # Streamlit imports our app.py by this name, which a user's script may have taken.
    sys.modules.pop("app", None)
    try:
        runpy.run_module("streamlit", run_name="__main__")
    except OSError as error:
        raise GatvizError(f"Cannot listen on {host}: {error.strerror}. Check --host.") from error
