"""`gatviz app`"""

import os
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
    launch(options.host, options.port)
