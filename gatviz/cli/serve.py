"""`gatviz app`"""

import os
import re
from argparse import Namespace
from pathlib import Path

from gatviz.core.errors import GatvizError
from gatviz.ui.server.launch import launch


def run(options: Namespace) -> None:
    if options.port is not None and not 0 < options.port < 2**16:
        raise GatvizError(f"The port must be from 1 to 65535, not {options.port}.")
    if options.models:
        folder = Path(options.models).expanduser().resolve()
        if not folder.is_dir():
            raise GatvizError(
                f"There is no folder {folder}. Give --models a folder of model files."
            )
        os.environ["GATVIZ_MODELS"] = str(folder)
    if options.source is not None:
        _host(options.source)
    launch(options.host, options.port)


def _host(source: str) -> None:
    """These imports load torch, which the default start leaves until the server is up."""
    from gatviz.attention.record_file import load_record
    from gatviz.cli.script import records_from
    from gatviz.ui.server.exhibits import host

    if script := re.fullmatch(r"(.*\.py)(?::+([^:/\\]*))?", source, re.IGNORECASE):
        path, function = Path(script[1]).expanduser(), script[2] or ""
        host(f"{path.name}:{function}", records_from(path, function))
    elif (path := Path(source).expanduser()).is_file():
        host(path.name, [load_record(path)])
    else:
        raise GatvizError(
            f"There is no file {source}. Give a saved record, such as run.gatviz, or "
            "script.py:function."
        )
