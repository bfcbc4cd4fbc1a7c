"""The stored form of a model: safetensors, with its config and card as JSON in the header.

Format 2 added the checksum, and the encoding of a graph's features. A new field with a default, or
a new tensor, needs no new format.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors import SafetensorError, safe_open

from gatviz.catalogue.metrics import METRICS
from gatviz.catalogue.scorers import SCORERS
from gatviz.catalogue.shipped import SUFFIX
from gatviz.core.config import Card, ModelConfig
from gatviz.core.errors import GatvizError
from gatviz.core.paths import atomic_write
from gatviz.core.typed_json import UnknownError, from_json

if TYPE_CHECKING:
    from torch import Tensor

FORMAT_VERSION = 2
_FORMAT_1_NAMES = {"design": "architecture"}


@dataclass(frozen=True)
class Header:
    format: int
    config: ModelConfig
    card: Card
    checksum: str = ""  # SHA-256 of the rest of the header and of every tensor


def write_weights(
    path: str | os.PathLike[str], tensors: dict[str, Tensor], config: ModelConfig, card: Card
) -> Path:
    from safetensors.torch import save

    on_cpu = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    # As it will be read, so that the checksum is of the same values.
    stated = json.loads(json.dumps(asdict(Header(FORMAT_VERSION, config, card))))
    stated["checksum"] = checksum(stated, on_cpu)
    with atomic_write(path) as scratch:
        scratch.write_bytes(save(on_cpu, {"gatviz": json.dumps(stated)}))
    return Path(path).expanduser()


def read_header(path: Path) -> tuple[ModelConfig, Card]:
    """Read what a file says of itself, without loading its weights or importing torch."""
    with _opened(path, "numpy") as file:
        header = _parse(_stated(file, path), path)
    return header.config, header.card


def read_weights(path: Path) -> tuple[Header, dict[str, Tensor]]:
    """All that a file holds, if it matches its checksum."""
    with _opened(path, "pt") as file:
        stated = _stated(file, path)
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    checked = stated["format"] > 1 or "checksum" in stated
    if checked and stated.get("checksum") != checksum(stated, tensors):
        raise damaged(path, "its contents do not match its checksum")
    return _parse(stated, path), tensors


def checksum(stated: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> str:
    import torch

    shapes = {name: (str(tensor.dtype), tuple(tensor.shape)) for name, tensor in tensors.items()}
    described = json.dumps([{**stated, "checksum": ""}, shapes], sort_keys=True)
    digest = hashlib.sha256(described.encode())
    for name in sorted(tensors):
        if tensors[name].numel():
            digest.update(tensors[name].reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()


def damaged(path: Path, cause: str) -> GatvizError:
    return GatvizError(f"{path.name} is damaged: {cause}. Download or save it again.")


def from_newer(path: Path, sign: str) -> GatvizError:
    return GatvizError(
        f"{path.name} was made by a newer gatviz, and this one cannot read it: {sign}. "
        "Upgrade gatviz."
    )


@contextmanager
def _opened(path: Path, framework: str) -> Iterator[Any]:
    try:
        with safe_open(path, framework) as file:
            yield file
    except OSError as error:
        raise GatvizError(f"Cannot read {path.name}: {error.strerror or error}.") from error
    except SafetensorError as error:
        raise GatvizError(_why_unreadable(path)) from error


def _stated(file: Any, path: Path) -> dict[str, Any]:
    """The header as JSON's own values, if its format is one of ours."""
    text = (file.metadata() or {}).get("gatviz")
    if text is None:
        raise GatvizError(f"{path.name} is a safetensors file, but gatviz did not make it.")
    try:
        stated: dict[str, Any] = from_json(dict[str, Any], json.loads(text), "it")
        version = from_json(int, stated.get("format"), "its format")
    except (ValueError, RecursionError) as error:
        raise damaged(path, f"gatviz cannot read its description ({error})") from error
    if version < 1:
        raise damaged(path, f"there is no model format {version}")
    if version > FORMAT_VERSION:
        raise from_newer(path, f"it is in model format {version}, and not {FORMAT_VERSION}")
    return stated


def _parse(stated: dict[str, Any], path: Path) -> Header:
    try:
        header: Header = from_json(Header, _with_current_names(stated), "model")
        _check_names(header)
    except ValueError as error:
        if isinstance(error, UnknownError) and stated["format"] > 1:
            raise from_newer(path, str(error)) from error
        raise damaged(path, f"gatviz cannot read its description ({error})") from error
    return _from_format_1(header) if header.format == 1 else header


def _with_current_names(stated: dict[str, Any]) -> dict[str, Any]:
    config = stated.get("config")
    if stated["format"] > 1 or not isinstance(config, dict):
        return stated
    return stated | {"config": {_FORMAT_1_NAMES.get(k, k): value for k, value in config.items()}}


def _check_names(header: Header) -> None:
    for name, table in (header.config.scorer, SCORERS), (header.card.metrics["metric"], METRICS):
        if name not in table:
            raise UnknownError(f"it names the unknown scorer or metric {name[:40]!r}")


def _from_format_1(header: Header) -> Header:
    """Its features were scaled by the files that it was trained on, so only those will do."""
    schema = replace(header.config.schema, fitted_to=header.card.fingerprint)
    return replace(header, config=replace(header.config, schema=schema))


def _why_unreadable(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(9)
    # A safetensors file opens with an 8-byte length and then a JSON object.
    if start[8:] == b"{" or len(start) < 9:
        return f"{path.name} is cut off or damaged. Download or save it again."
    return (
        f"{path.name} is not a gatviz model. gatviz opens only its own {SUFFIX} files, and never "
        "pickles such as .pt files, which can run code."
    )
