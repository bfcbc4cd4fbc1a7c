"""Finding a benchmark's raw files, and downloading them when they are nowhere."""

import contextlib
import hashlib
import os
import shutil
import zipfile
from collections.abc import Callable
from pathlib import Path

from gatviz.catalogue.datasets import DatasetRow, Source
from gatviz.core.errors import GatvizError
from gatviz.core.paths import cache_dir, raw_data_dir
from gatviz.core.progress import Progress

TIMEOUT_SECONDS = 20


def download_dir(source: Source) -> Path:
    return cache_dir() / "raw" / source.path


def find(source: Source) -> Path | None:
    """The folder that holds every file: the user's own if it does, else our download."""
    own = raw_data_dir()
    folders = [own / source.path] if own else []
    # A bare GPU server may lack platformdirs, and then has no downloads either.
    with contextlib.suppress(ModuleNotFoundError):
        folders.append(download_dir(source))
    return next((f for f in folders if all((f / file).is_file() for file in source.files)), None)


def is_ready(row: DatasetRow) -> bool:
    """Whether a data set loads with no network."""
    return row.source is None or find(row.source) is not None


def download(source: Source, folder: Path, progress: Progress) -> None:
    """Fill `folder` with the source's files, or raise `DownloadError`."""
    mirror = os.environ.get("GATVIZ_MIRROR", "").rstrip("/")
    folder.mkdir(parents=True)
    for index, (file, url) in enumerate(source.urls.items()):
        address = f"{mirror}/{source.path}/{file}" if mirror else url

        def report(share: float, index: int = index) -> None:
            progress(
                f"Downloading {source.pyg_name or source.root}", (index + share) / len(source.urls)
            )

        _fetch(address, folder / file, report)
        expected = source.sha256.get(file)
        if expected and hashlib.sha256((folder / file).read_bytes()).hexdigest() != expected:
            raise DownloadError(f"{file} arrived damaged (its checksum is wrong)")
        if source.unpacked:
            _unpack(folder / file, source.unpacked)


class DownloadError(Exception):
    """The cause of a failed download."""

    def explained(self, row: DatasetRow, source: Source) -> GatvizError:
        first = next(iter(source.urls.values()))
        return GatvizError(
            f"Could not download {row.title}: {self}. Nothing was kept. Check the connection and "
            f"try again, or fetch its files by hand (the first is {first}), put them in "
            f"FOLDER/{source.path}, and set GATVIZ_DATA to FOLDER."
        )


def _fetch(url: str, path: Path, report: Callable[[float], None]) -> None:
    import requests

    report(0.0)
    try:
        with (
            requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as reply,
            path.open("wb") as out,
        ):
            reply.raise_for_status()
            size = int(reply.headers.get("Content-Length", 0))
            for chunk in reply.iter_content(1 << 17):
                out.write(chunk)
                report(min(out.tell() / size, 1.0) if size else 0.0)
    except requests.HTTPError as error:
        raise DownloadError(f"the server answered {reply.status_code} for {path.name}") from error
    except (requests.ConnectionError, requests.Timeout) as error:
        raise DownloadError("the server could not be reached") from error
    except requests.RequestException as error:
        raise DownloadError(f"the transfer of {path.name} was cut off") from error


def _unpack(archive: Path, files: tuple[str, ...]) -> None:
    try:
        with zipfile.ZipFile(archive) as opened:
            for file in files:
                with opened.open(file) as packed, (archive.parent / file).open("wb") as out:
                    shutil.copyfileobj(packed, out)
    except (zipfile.BadZipFile, KeyError) as error:
        raise DownloadError(f"{archive.name} arrived damaged") from error
    archive.unlink()
