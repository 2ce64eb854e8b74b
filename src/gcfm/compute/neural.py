"""What the training of every neural network needs: a device and an optimiser."""

import math
from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adam import adam

from gcfm.errors import GcfmError, InputError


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


class Adam:
    """PyTorch's functional Adam with its state.

    Creating a ``torch.optim.Adam`` imports PyTorch's compiler, which takes longer than the whole of a small job.

    Parameters
    ----------
    fused
        Update each parameter in one pass, which pays for millions of them.
    """

    def __init__(
        self,
        parameters: Iterable[Tensor],
        betas: tuple[float, float] = (0.9, 0.999),
        weight_decay: float = 0.0,
        fused: bool = False,
    ) -> None:
        self.betas, self.weight_decay, self.fused, self.steps = betas, weight_decay, fused, 0
        self.state: list[tuple[Tensor, Tensor, Tensor, Tensor]] = []
        self.add(parameters)

    def add(self, parameters: Iterable[Tensor]) -> None:
        """Train these too from now on. The others keep their momentum."""
        for p in parameters:
            if p.requires_grad:
                taken = torch.zeros((), device=p.device if self.fused else "cpu")
                self.state.append((p, torch.zeros_like(p), torch.zeros_like(p), taken))

    def step(self, loss: Tensor, rate: float) -> float:
        """Take one step down a loss, and return its value."""
        value, self.steps = loss.item(), self.steps + 1
        if not math.isfinite(value):
            raise GcfmError(f"training stopped at step {self.steps}, because the loss is {value}")
        parameters, mean, square, taken = map(list, zip(*self.state, strict=True))
        gradients = [g.contiguous() for g in torch.autograd.grad(loss, parameters, materialize_grads=True)]
        with torch.no_grad():
            adam(
                *(parameters, gradients, mean, square, [], taken),
                lr=rate,
                weight_decay=self.weight_decay,
                beta1=self.betas[0],
                beta2=self.betas[1],
                eps=1e-8,
                foreach=not self.fused,
                fused=self.fused,
                amsgrad=False,
                maximize=False,
            )
        return value
