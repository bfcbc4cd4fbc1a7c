"""Choosing where tensors live."""

import torch

from gatviz.core.errors import GatvizError


def choose_device(name: str | torch.device = "auto") -> torch.device:
    """CUDA when it is there, else the CPU; or the named device, if this machine has it."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, number = str(name).lower().partition(":")
    if kind not in ("cpu", "cuda") or (number and not number.isdecimal()):
        raise GatvizError(f"gatviz cannot run on {str(name)!r}. Use auto, cpu, cuda or cuda:N.")
    if kind == "cpu":
        return torch.device("cpu")
    gpus, index = torch.cuda.device_count(), int(number or 0)
    if index >= gpus:
        cause = "this build of torch has no CUDA support"
        if torch.version.cuda:
            cause = f"torch finds {gpus} CUDA device(s) here"
        raise GatvizError(f"The device {name} is not available: {cause}. Use auto or cpu.")
    return torch.device("cuda", index)


def describe_device(device: torch.device) -> str:
    return f"GPU ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else "CPU"
