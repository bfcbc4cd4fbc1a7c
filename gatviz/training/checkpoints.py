"""Opening a stored model. Files hold only tensors and JSON, so opening one runs no code."""

import os
from pathlib import Path

from safetensors.torch import load_file

from gatviz.catalogue.shipped import SHIPPED, SUFFIX
from gatviz.config import ModelConfig
from gatviz.devices import choose_device
from gatviz.errors import GatvizError, look_up
from gatviz.nn.model import Model, seeded_model
from gatviz.nn.weights_file import read_header

MAX_LAYERS = 64
# Room for every parameter that a stored config may ask for, before its weights are compared.
MAX_LAYER_ENTRIES = 200_000_000


def load_model(name: str | os.PathLike[str], device: str = "auto") -> Model:
    """Open a shipped model, named DATASET-SCORER[-RECIPE], or a file written by `model.save`."""
    where, path = choose_device(device), model_path(name)
    config, card = read_header(path)
    try:
        _check_size(config)
        model = seeded_model(config, 0, card)
        tensors = load_file(path)
        model.load_state_dict(tensors, strict=True)
    except (RuntimeError, TypeError, ValueError, ZeroDivisionError) as error:
        raise GatvizError(
            f"{path.name} is damaged: its weights do not fit the network that it describes."
        ) from error
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise GatvizError(f"{path.name} is damaged: some of its weights are NaN or infinite.")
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
    design, schema = config.design, config.schema
    width = max(design.width, design.output_heads * len(config.task.outputs))
    inputs = schema.node_width + schema.edge_width + design.positions
    entries = width * (inputs + design.layers * width * (1 + design.feed_forward))
    if not 1 <= design.layers <= MAX_LAYERS or entries > MAX_LAYER_ENTRIES:
        raise ValueError("implausible size")
