"""A user's file as a name and some bytes, within limits."""

import gzip
import io
import logging
import os
import re
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from gatviz.core.errors import GatvizError

MAX_MEGABYTES = 100
MAX_UNPACKED_MEGABYTES = 300
# Without a handler, what the decoder logs is printed to the console.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes = field(repr=False)
    from_archive: bool = False  # if so, the limit on unpacked size is the one that holds

    @staticmethod
    def open(path: str | os.PathLike[str]) -> "Upload":
        file = Path(path).expanduser()
        try:
            with file.open("rb") as stream:
                return Upload(file.name, stream.read(MAX_MEGABYTES * 10**6 + 1))
        except OSError as error:
            raise GatvizError(f"Cannot read {file}: {error.strerror}. Check the path.") from error

    @property
    def ending(self) -> str:
        """What gives the format: `.sdf` for `a.SDF.gz`."""
        if self.name.startswith("out.") and re.match(rb"% *(a?sym|bip)\b", self.content):
            return ".edges"  # KONECT puts the network's name where the ending goes.
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @cached_property
    def unpacked(self) -> bytes:
        if len(self.content) > MAX_MEGABYTES * 10**6 and not self.from_archive:
            raise GatvizError(f"{self.name} is over the limit of {MAX_MEGABYTES} MB. Split it up.")
        if not self.content.startswith(b"\x1f\x8b"):
            return self.content
        try:
            unpacked = gzip.GzipFile(fileobj=io.BytesIO(self.content)).read(
                MAX_UNPACKED_MEGABYTES * 10**6 + 1
            )
        except (OSError, EOFError, zlib.error) as error:
            raise GatvizError(f"{self.name} is cut off or damaged. Compress it again.") from error
        self.check_unpacked_size(len(unpacked))
        return unpacked

    @cached_property
    def text(self) -> str:
        from bs4 import UnicodeDammit

        decoded = UnicodeDammit(self.unpacked, user_encodings=["utf-8", "cp1252"])
        return plain_newlines(decoded.unicode_markup or "")

    def check_unpacked_size(self, size: int) -> None:
        if size > MAX_UNPACKED_MEGABYTES * 10**6:
            raise GatvizError(
                f"{self.name} unpacks to over the limit of {MAX_UNPACKED_MEGABYTES} MB. Split it "
                "up."
            )


def plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
