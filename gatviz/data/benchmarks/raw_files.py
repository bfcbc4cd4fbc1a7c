"""Finding a benchmark's raw files, and downloading them when they are nowhere."""

import contextlib
import os
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from gatviz.catalogue.datasets import DatasetRow, Source
from gatviz.core.errors import GatvizError
from gatviz.core.paths import cache_dir, raw_data_dir
from gatviz.core.progress import Progress

TIMEOUT_SECONDS = 20
CHUNK_BYTES = 2**17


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

        def report(share: float, index: int = index) -> None:
            progress(
                f"Downloading {source.pyg_name or source.root}", (index + share) / len(source.urls)
            )

        report(0.0)
        with _as_download_error(file):
            address = f"{mirror}/{source.path}/{file}" if mirror else url
            _retrieve(address, folder / file, source, _ProgressBar(report))
        if source.unpacked:
            (folder / file).unlink()
            if not all((folder / member).is_file() for member in source.unpacked):
                raise DownloadError(f"{file} arrived damaged")
    for path in map(folder.joinpath, source.files):
        # pooch leaves a file to its owner alone, and a class may share one cache.
        path.chmod(folder.stat().st_mode & 0o666)


class DownloadError(Exception):
    """The cause of a failed download."""

    def explained(self, row: DatasetRow, source: Source) -> GatvizError:
        first = next(iter(source.urls.values()))
        return GatvizError(
            f"Could not download {row.title}: {self}. Nothing was kept. Check the connection and "
            f"try again, or fetch its files by hand (the first is {first}), put them in "
            f"FOLDER/{source.path}, and set GATVIZ_DATA to FOLDER."
        )


@dataclass
class _ProgressBar:
    """The part of tqdm's interface that pooch calls."""

    report: Callable[[float], None]
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        self.report(min(self.done / self.total, 1.0) if self.total else 0.0)

    def reset(self) -> None:
        """pooch resets a bar only to fill it, which `update` then does from anywhere."""

    def close(self) -> None:
        pass


def _retrieve(url: str, path: Path, source: Source, bar: _ProgressBar) -> None:
    import pooch

    # Its log would print each address and checksum over our progress bar.
    pooch.get_logger().setLevel("WARNING")
    pooch.retrieve(
        url,
        source.sha256.get(path.name),
        path.name,
        path.parent,
        processor=pooch.Unzip(list(source.unpacked), ".") if source.unpacked else None,
        downloader=pooch.HTTPDownloader(bar, CHUNK_BYTES, timeout=TIMEOUT_SECONDS),
    )


@contextlib.contextmanager
def _as_download_error(file: str) -> Iterator[None]:
    import requests

    try:
        yield
    except requests.HTTPError as error:
        status = error.response.status_code
        raise DownloadError(f"the server answered {status} for {file}") from error
    except (requests.ConnectionError, requests.Timeout) as error:
        raise DownloadError("the server could not be reached") from error
    except requests.RequestException as error:
        raise DownloadError(f"the transfer of {file} was cut off") from error
    except zipfile.BadZipFile as error:
        raise DownloadError(f"{file} arrived damaged") from error
    except ValueError as error:
        raise DownloadError(f"{file} arrived damaged (its checksum is wrong)") from error
