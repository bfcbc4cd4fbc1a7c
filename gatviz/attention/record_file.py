"""The stored form of a record: safetensors, with all but its arrays as JSON in the header.

The layout follows the dataclasses' fields. A new field with a default needs no new format.
"""

import os
import tempfile
from pathlib import Path

from gatviz.attention.record import Attention
from gatviz.attention.saving.checks import check_record
from gatviz.attention.saving.excerpt import excerpt
from gatviz.attention.saving.fields import RecordReader, RecordWriter
from gatviz.attention.saving.packing import TooLargeError, Unpacker
from gatviz.core.errors import GatvizError
from gatviz.core.tensor_file import FileFormat, checked_tensors, damaged, from_newer
from gatviz.core.typed_json import UnknownError

SUFFIX = ".gatviz"
# Once unpacked: of a file on the user's own disk, and of an upload.
MAX_MEGABYTES, MAX_UPLOADED_MEGABYTES = 8000, 300
_FORMAT = FileFormat("record", SUFFIX, 1)


def save_record(attention: Attention, path: str | os.PathLike[str]) -> Path:
    needed = excerpt(attention)
    try:
        # So that no one carries home a file that will not open.
        check_record(needed)
        writer = RecordWriter(MAX_MEGABYTES)
        described = writer.write(Attention, needed)
    except (ValueError, TooLargeError) as error:
        raise GatvizError(f"This record cannot be saved: {error}.") from error
    return _FORMAT.write(path, {"record": described}, writer.packer.tensors)


def load_record(path: str | os.PathLike[str]) -> Attention:
    """Open what `attention.save` wrote. It has no model, so it cannot be run again."""
    return _read(Path(path).expanduser(), MAX_MEGABYTES)


def record_from_bytes(content: bytes, name: str) -> Attention:
    """Open an upload. `name` is what messages call it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        path.write_bytes(content)
        try:
            return _read(path, MAX_UPLOADED_MEGABYTES)
        except GatvizError as error:
            raise GatvizError(str(error).replace(path.name, name, 1)) from error


def _read(path: Path, megabytes: int) -> Attention:
    with _FORMAT.opened(path, "pt") as (stated, file):
        tensors = checked_tensors(file, stated, path)
    try:
        reader = RecordReader(Unpacker(tensors, megabytes))
        attention: Attention = reader.read(Attention, stated.get("record"), "record")
        check_record(attention)
    except TooLargeError as error:
        raise GatvizError(f"{path.name} is too large to open here: {error}.") from error
    except UnknownError as error:
        raise from_newer(path, str(error)) from error
    except (ValueError, RecursionError, GatvizError) as error:
        raise damaged(path, str(error).rstrip(".")) from error
    return attention
