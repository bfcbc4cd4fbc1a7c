"""Where gatviz finds its own files and keeps the user's."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gatviz.errors import GatvizError

PACKAGE = Path(__file__).parent
# A wheel carries the checkout's top-level files under _root.
ROOT = PACKAGE / "_root" if (PACKAGE / "_root").is_dir() else PACKAGE.parent
PRETRAINED = ROOT / "pretrained"


def raw_data_dir() -> Path | None:
    """The user's own folder of raw benchmark files, which may be read-only."""
    folder = os.environ.get("GATVIZ_DATA")
    return Path(folder).expanduser() if folder else None


def cache_dir() -> Path:
    """Downloads and converted benchmarks: safe to delete."""
    return _user_dir("cache")


def state_dir() -> Path:
    """Trained models."""
    return _user_dir("data")


def _user_dir(kind: str) -> Path:
    if home := os.environ.get("GATVIZ_HOME"):
        return Path(home).expanduser().resolve() / kind
    import platformdirs

    locate = platformdirs.user_cache_path if kind == "cache" else platformdirs.user_data_path
    return locate("gatviz", appauthor=False)


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block finishes."""
    target = Path(path).expanduser()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as folder:
            scratch = Path(folder) / target.name
            yield scratch
            scratch.replace(target)
    except OSError as error:
        raise GatvizError(f"Cannot write {target}: {error.strerror or error}.") from error
