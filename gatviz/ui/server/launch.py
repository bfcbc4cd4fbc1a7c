"""Starting Streamlit in this process."""

from streamlit.web.cli import main as streamlit

from gatviz.core.errors import GatvizError
from gatviz.core.paths import ROOT


def launch(host: str, port: int | None) -> None:
    options = ["--server.address", host, *(["--server.port", str(port)] if port else [])]
    try:
        streamlit(["run", str(ROOT / "app.py"), *options], prog_name="streamlit")
    except OSError as error:
        raise GatvizError(f"Cannot listen on {host}: {error.strerror}. Check --host.") from error
