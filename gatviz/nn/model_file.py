"""The stored form of a model: safetensors, with its config and card as JSON in the header.

Format 2 added the checksum, and the encoding of a graph's features. A new field with a default, or
a new tensor, needs no new format.
"""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gatviz.catalogue.metrics import METRICS
from gatviz.catalogue.scorers import SCORERS
from gatviz.catalogue.shipped import SUFFIX
from gatviz.core.config import Card, ModelConfig
from gatviz.core.tensor_file import FileFormat, checked_tensors, damaged, from_newer
from gatviz.core.typed_json import UnknownError, from_json

if TYPE_CHECKING:
    from torch import Tensor

FORMAT_VERSION = 2
_FORMAT = FileFormat("model", SUFFIX, FORMAT_VERSION)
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
    on_cpu = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    return _FORMAT.write(path, asdict(Header(FORMAT_VERSION, config, card)), on_cpu)


def read_header(path: Path) -> tuple[ModelConfig, Card]:
    """Read what a file says of itself, without loading its weights or importing torch."""
    with _FORMAT.opened(path, "numpy") as (stated, _):
        header = _parse(stated, path)
    return header.config, header.card


def read_weights(path: Path) -> tuple[Header, dict[str, Tensor]]:
    """All that a file holds, if it matches its checksum."""
    with _FORMAT.opened(path, "pt") as (stated, file):
        tensors = checked_tensors(file, stated, path, required=stated["format"] > 1)
    return _parse(stated, path), tensors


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
