"""The stored form of a model: safetensors, with its config and card as JSON in the header."""

from __future__ import annotations

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors import SafetensorError, safe_open

from gatviz.catalogue.metrics import METRICS
from gatviz.catalogue.scorers import SCORERS
from gatviz.catalogue.shipped import SUFFIX
from gatviz.config import Card, Design, ModelConfig, Schema, Task
from gatviz.errors import GatvizError
from gatviz.paths import atomic_write

if TYPE_CHECKING:
    from torch import Tensor

FORMAT_VERSION = 1


def write_weights(
    path: str | os.PathLike[str], tensors: dict[str, Tensor], config: ModelConfig, card: Card
) -> Path:
    from safetensors.torch import save

    header = {"format": FORMAT_VERSION, "config": asdict(config), "card": asdict(card)}
    on_cpu = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with atomic_write(path) as scratch:
        scratch.write_bytes(save(on_cpu, {"gatviz": json.dumps(header)}))
    return Path(path).expanduser()


def read_header(path: Path) -> tuple[ModelConfig, Card]:
    """Read what a file says of itself, without loading its weights or importing torch."""
    try:
        with safe_open(path, "numpy") as file:
            text = (file.metadata() or {}).get("gatviz")
    except OSError as error:
        raise GatvizError(f"Cannot read {path.name}: {error.strerror or error}.") from error
    except SafetensorError as error:
        raise GatvizError(_why_unreadable(path)) from error
    if text is None:
        raise GatvizError(f"{path.name} is a safetensors file, but gatviz did not make it.")
    try:
        return _parse(json.loads(text), path)
    except (ValueError, TypeError, KeyError) as error:
        raise GatvizError(
            f"{path.name} has a description that this gatviz cannot read ({error}). "
            "It is damaged, or needs a newer gatviz."
        ) from error


def _parse(header: dict[str, Any], path: Path) -> tuple[ModelConfig, Card]:
    if header["format"] > FORMAT_VERSION:
        raise GatvizError(
            f"{path.name} is in model format {header['format']}, and this gatviz reads up to "
            f"format {FORMAT_VERSION}. Upgrade gatviz."
        )
    config = header["config"]
    task = Task(**config["task"] | {"outputs": tuple(config["task"]["outputs"])})
    design, schema = Design(**config["design"]), Schema(**config["schema"])
    card = Card(**header["card"])
    names = (card.dataset, card.recipe, card.split, schema.name, task.unit, *task.outputs)
    known = config["scorer"] in SCORERS and {task.metric, card.metrics["metric"]} <= set(METRICS)
    scores = (card.metrics["val"], card.metrics["test"])
    if not known or set(map(type, names)) != {str} or not set(map(type, scores)) <= {int, float}:
        raise ValueError("an unknown scorer, metric or name")
    return ModelConfig(config["scorer"], design, schema, task), card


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
