"""Where the neural networks run."""

from __future__ import annotations

import torch

from gcfm.errors import InputError


def find_device(name: str) -> torch.device:
    """The device with this name, if it is there."""
    try:
        device = torch.device(name)
    except (RuntimeError, TypeError):
        device = None
    if device is None or device.type not in ("cpu", "cuda"):
        raise InputError(f"unknown device {name!r}; expected cpu, cuda or cuda:N")
    if device.type == "cuda" and (device.index or 0) >= (available := torch.cuda.device_count()):
        raise InputError(f"device {name!r} is not available: PyTorch {torch.__version__} sees {available} CUDA devices")
    return device
