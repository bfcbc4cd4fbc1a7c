"""The data in a zip file."""

import io
import re
import zipfile
import zlib
from collections.abc import Container
from pathlib import PurePosixPath

from gatviz.core.errors import GatvizError
from gatviz.core.wording import listed
from gatviz.data.readers.upload import Upload

_PAPERWORK = re.compile(
    r"(read[ _-]?me|licen[cs]e|copying|citation|changelog|changes|notice|notes?|authors|about)"
    r"\b.*|\..*",
    re.IGNORECASE,
)


def unzip(upload: Upload, endings: Container[str]) -> tuple[list[Upload], list[str]]:
    """Its one file of data, or a `.cites` file and its `.content`; and a note on the rest."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(upload.unpacked))
        members = [m for m in archive.infolist() if not m.is_dir() and "__MACOSX" not in m.filename]
        data = sorted((m for m in members if _holds_data(m, endings)), key=_ending)
        _check_one(upload.name, data, members)
        upload.check_unpacked_size(sum(member.file_size for member in data))
        files = [Upload(_name(m), archive.read(m), from_archive=True) for m in data]
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError) as error:
        raise GatvizError(f"{upload.name} is cut off or damaged. Compress it again.") from error
    except RuntimeError as error:
        raise GatvizError(
            f"{upload.name} has a password, or an unusual compression. Unpack it first."
        ) from error
    others = [member.filename for member in members if member not in data]
    rest = f", and not {listed(others, 5)}" if others else ""
    return files, [f"From {upload.name}, {listed([file.name for file in files])} was read{rest}."]


def _check_one(name: str, data: list[zipfile.ZipInfo], members: list[zipfile.ZipInfo]) -> None:
    if not data:
        held = listed([member.filename for member in members], 5) or "nothing"
        raise GatvizError(f"{name} holds no file that gatviz reads. It holds {held}.")
    if len(data) > 1 and list(map(_ending, data)) != [".cites", ".content"]:
        raise GatvizError(
            f"{name} holds several files of data: {listed([m.filename for m in data], 5)}. "
            "Unpack it, and give the one that you mean."
        )


def _holds_data(member: zipfile.ZipInfo, endings: Container[str]) -> bool:
    ending = _ending(member)
    paperwork = _PAPERWORK.fullmatch(_name(member)) and (
        ending == ".txt" or _name(member)[0] == "."
    )
    return (ending in endings or ending == ".content") and not paperwork


def _name(member: zipfile.ZipInfo) -> str:
    return PurePosixPath(member.filename.replace("\\", "/")).name


def _ending(member: zipfile.ZipInfo) -> str:
    return Upload(_name(member), b"").ending
