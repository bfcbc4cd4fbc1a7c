"""Opening a stored model. Files hold only tensors and JSON, so opening one runs no code."""

import os
from pathlib import Path

import torch

from gatviz.catalogue.shipped import SHIPPED, SUFFIX
from gatviz.core.config import ModelConfig
from gatviz.core.devices import choose_device
from gatviz.core.errors import GatvizError, look_up
from gatviz.core.tensor_file import damaged, from_newer
from gatviz.nn.model import Model, seeded_model
from gatviz.nn.model_file import read_weights

MAX_LAYERS = 64
# Room for every parameter that a stored config may ask for, before its weights are compared.
MAX_LAYER_ENTRIES = 200_000_000
WIPED_RUN = 16


def load_model(name: str | os.PathLike[str], device: str | torch.device = "auto") -> Model:
    """Open a shipped model, named DATASET-SCORER[-RECIPE], or a file written by `model.save`."""
    where, path = choose_device(device), model_path(name)
    header, tensors = read_weights(path)
    try:
        _check_size(header.config)
        model = seeded_model(header.config, 0, header.card)
        if header.checksum and (unknown := tensors.keys() - model.state_dict().keys()):
            raise from_newer(path, f"it has the array {min(unknown)!r}")
        if not header.checksum and _has_wiped_weights(model, tensors):
            raise damaged(path, "a long run of its weights is zero")
        model.load_state_dict(tensors, strict=True)
    except (RuntimeError, TypeError, ValueError, ZeroDivisionError) as error:
        raise damaged(path, "its weights do not fit the network that it describes") from error
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise damaged(path, "some of its weights are NaN or infinite")
    return model.requires_grad_(False).eval().to(where)


def model_path(name: str | os.PathLike[str]) -> Path:
    shipped = {"-".join(row): row for row in SHIPPED.values()} | SHIPPED
    if isinstance(name, str) and name.lower() in shipped:
        return shipped[name.lower()].path
    path = Path(name).expanduser()
    if path.is_file():
        return path
    if path.suffix or len(path.parts) > 1:
        raise GatvizError(f"There is no model file {path}. gatviz saves models as {SUFFIX} files.")
    try:
        return look_up(SHIPPED, str(name), "shipped model").path
    except GatvizError as error:
        raise GatvizError(f"{error} Other combinations are made with gatviz train.") from None


def _check_size(config: ModelConfig) -> None:
    architecture, schema = config.architecture, config.schema
    width = max(architecture.width, architecture.output_heads * len(config.task.outputs))
    inputs = schema.node_width + schema.edge_width + architecture.positions
    entries = width * (inputs + architecture.layers * width * (1 + architecture.feed_forward))
    if not 1 <= architecture.layers <= MAX_LAYERS or entries > MAX_LAYER_ENTRIES:
        raise ValueError("implausible size")


def _has_wiped_weights(untrained: Model, tensors: dict[str, torch.Tensor]) -> bool:
    """For files with no checksum. A bias can stay at its first 0, but a weight does not end there.

    Weight decay stalls among the smallest floats, unless a step of it halves a weight.
    """
    training = untrained.provenance.training
    if training.get("rate", 0) * training.get("weight_decay", 0) >= 0.25:
        return False
    return any(
        bytes(WIPED_RUN) in (tensors[name] != 0).numpy().tobytes()
        for name, start in untrained.named_parameters()
        if name in tensors and start.any()
    )
