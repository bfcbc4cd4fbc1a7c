"""Where gatviz finds its own files and keeps the user's."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from gatviz.core.errors import GatvizError

PACKAGE = Path(__file__).parents[1]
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


def check_destination(
    path: str | os.PathLike[str],
    endings: Sequence[str],
    inputs: Iterable[str | os.PathLike[str] | None] = (),
) -> Path:
    """Refuse a path that has another ending, is one of `inputs`, or cannot be written."""
    try:
        target = Path(path).expanduser()
        if fault := _fault(target.resolve(), inputs, os.fspath(path).endswith(("/", os.sep))):
            raise GatvizError(f"Cannot write the path {os.fspath(path)!r}: {fault}.")
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise GatvizError(f"Cannot write the path {os.fspath(path)!r}: {cause}.") from error
    if target.suffix.lower() not in endings:
        named = ", ".join(filter(None, endings))
        raise GatvizError(f"Cannot write {target} in that format. End the path with {named}.")
    return target


def _fault(target: Path, inputs: Iterable[str | os.PathLike[str] | None], folder: bool) -> str:
    if folder or target.is_dir():
        return "it is a folder. Add a file's name"
    if target.exists():
        # os.path, unlike Path, takes a SMILES string that is too long to be a file's name.
        files = [os.path.expanduser(each) for each in inputs if each]  # noqa: PTH111
        if any(target.samefile(file) for file in filter(os.path.exists, files)):
            return "it would replace an input. Choose another name"
        if not target.is_file() or not os.access(target, os.W_OK):
            return "it is not a file that may be replaced"
    # Missing folders are made later, inside the nearest that is there.
    with tempfile.TemporaryFile(dir=next(each for each in target.parents if each.exists())):
        return ""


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
