"""What gatviz's own files share: safetensors, with a format, a description and a checksum."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors import SafetensorError, safe_open

from gatviz.core.errors import GatvizError
from gatviz.core.paths import atomic_write
from gatviz.core.typed_json import from_json

if TYPE_CHECKING:
    from torch import Tensor

# Where the header keeps the description of each kind of file, and the function that opens it.
_KINDS = {"model": ("gatviz", "load_model"), "record": ("gatviz record", "load_record")}


@dataclass(frozen=True)
class FileFormat:
    holds: str  # "model" or "record"
    suffix: str
    version: int

    def write(
        self, path: str | os.PathLike[str], described: Mapping[str, Any], tensors: dict[str, Tensor]
    ) -> Path:
        from safetensors.torch import save

        # As it will be read, so that the checksum is of the same values.
        stated = json.loads(json.dumps({"format": self.version, **described}))
        stated["checksum"] = checksum(stated, tensors)
        with atomic_write(path) as scratch:
            scratch.write_bytes(save(tensors, {_KINDS[self.holds][0]: json.dumps(stated)}))
        return Path(path).expanduser()

    @contextmanager
    def opened(self, path: Path, framework: str) -> Iterator[tuple[dict[str, Any], Any]]:
        """The description, as JSON's own values, and the file, whose tensors are not yet read."""
        try:
            with safe_open(path, framework) as file:
                yield self._stated(file.metadata() or {}, path), file
        except OSError as error:
            raise GatvizError(f"Cannot read {path.name}: {error.strerror or error}.") from error
        except SafetensorError as error:
            raise GatvizError(self._why_unreadable(path)) from error

    def _stated(self, metadata: Mapping[str, str], path: Path) -> dict[str, Any]:
        held = [kind for kind, (key, _) in _KINDS.items() if key in metadata]
        if not held:
            raise GatvizError(f"{path.name} is a safetensors file, but gatviz did not make it.")
        if self.holds not in held:
            raise GatvizError(
                f"{path.name} is a {held[0]}, not a {self.holds}. "
                f"Open it with gatviz.{_KINDS[held[0]][1]}."
            )
        try:
            text = metadata[_KINDS[self.holds][0]]
            stated: dict[str, Any] = from_json(dict[str, Any], json.loads(text), "it")
            version = from_json(int, stated.get("format"), "its format")
        except (ValueError, RecursionError) as error:
            raise damaged(path, f"gatviz cannot read its description ({error})") from error
        if version < 1:
            raise damaged(path, f"there is no {self.holds} format {version}")
        if version > self.version:
            sign = f"it is in {self.holds} format {version}, and not {self.version}"
            raise from_newer(path, sign)
        return stated

    def _why_unreadable(self, path: Path) -> str:
        with path.open("rb") as file:
            start = file.read(9)
        # A safetensors file opens with an 8-byte length and then a JSON object.
        if start[8:] == b"{" or len(start) < 9:
            return f"{path.name} is cut off or damaged. Download or save it again."
        return (
            f"{path.name} is not a gatviz {self.holds}. gatviz opens only its own {self.suffix} "
            "files, and never pickles such as .pt files, which can run code."
        )


def checksum(stated: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> str:
    """SHA-256 of the rest of the description and of every tensor."""
    import torch

    shapes = {name: (str(tensor.dtype), tuple(tensor.shape)) for name, tensor in tensors.items()}
    described = json.dumps([{**stated, "checksum": ""}, shapes], sort_keys=True)
    digest = hashlib.sha256(described.encode())
    for name in sorted(tensors):
        if tensors[name].numel():
            digest.update(tensors[name].reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()


def checked_tensors(
    file: Any, stated: Mapping[str, Any], path: Path, required: bool = True
) -> dict[str, Tensor]:
    """All of an open file's tensors, if they match its checksum."""
    tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    if (required or "checksum" in stated) and stated.get("checksum") != checksum(stated, tensors):
        raise damaged(path, "its contents do not match its checksum")
    return tensors


def damaged(path: Path, cause: str) -> GatvizError:
    return GatvizError(f"{path.name} is damaged: {cause}. Download or save it again.")


def from_newer(path: Path, sign: str) -> GatvizError:
    return GatvizError(
        f"{path.name} was made by a newer gatviz, and this one cannot read it: {sign}. "
        "Upgrade gatviz."
    )
