"""What a method is, what it is given, and which ones there are."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from gcfm.common.progress import Progress
from gcfm.common.text import counted
from gcfm.core.features import Features
from gcfm.core.multiplex import Multiplex
from gcfm.core.partition import Mode
from gcfm.errors import InputError
from gcfm.result import Result
from gcfm.version import __version__

__all__ = ["METHODS", "Method", "Options"]

METHODS = {
    "gcfm": ("gcfm.model", "GCFM"),
    "gcfm-published": ("gcfm.model.published", "PublishedGCFM"),
    "pmm": ("gcfm.baselines.pmm", "PMM"),
    "mdlpa": ("gcfm.baselines.mdlpa", "MDLPA"),
    "csnmf": ("gcfm.baselines.csnmf", "CSNMF"),
    "dmgi": ("gcfm.baselines.dmgi", "DMGI"),
    "hdmi": ("gcfm.baselines.hdmi", "HDMI"),
    "genlouvain": ("gcfm.baselines.genlouvain", "GenLouvain"),
}


# The options that only some methods accept.
OPTIONAL = "features", "layer_weights", "resolution", "min_size", "fixed", "mode"


def _silent(stage: str, done: float | None) -> None:
    pass


@dataclass(frozen=True, eq=False)
class Options:
    """The arguments of `gcfm.detect`, in the order of the network's nodes and layers. None means not given."""

    n_communities: int | None = None
    features: Features | None = None
    layer_weights: NDArray[np.float64] | None = None
    resolution: float | None = None
    min_size: int | None = None
    fixed: NDArray[np.int32] | None = None
    mode: Mode | None = None  # None for the shared mode
    seed: int = 0
    threads: int | None = None
    device: str = "cpu"
    report: Progress = _silent

    def check_method(self, method: Method) -> None:
        """Refuse a method that needs an option which was not given, or that would ignore one which was."""
        if method.needs_k and self.n_communities is None:
            raise InputError(f"the method {method.name} needs the number of communities (n_communities, or -k)")
        for name in OPTIONAL:
            if getattr(self, name) is not None and name not in method.accepts:
                raise InputError(f"the method {method.name} cannot use {name}")

    def record(self, method: Method) -> dict[str, Any]:
        """These options and the method's settings as plain values, for `Result.settings`."""
        own = {name: getattr(value, "__name__", value) for name, value in vars(method).items()}
        return {
            "version": __version__,
            "n_communities": self.n_communities,
            "features": self.features and counted(self.features.matrix.shape[1], "column"),
            "layer_weights": None if self.layer_weights is None else self.layer_weights.tolist(),
            "resolution": self.resolution,
            "min_size": self.min_size,
            "fixed": None if self.fixed is None else counted(int((self.fixed >= 0).sum()), "node"),
            **({"mode": self.mode} if self.mode else {}),
            "device": str(self.device),
            **{name: _plain(value) for name, value in own.items()},
        }


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, str | int | float | None) else f"a given {type(value).__name__}"


@runtime_checkable
class Method(Protocol):
    """A frozen dataclass of settings that can find communities.

    Attributes
    ----------
    needs_k
        Whether the number of communities must be given.
    accepts
        Which of `features`, `layer_weights`, `resolution`, `min_size`, `fixed` and `mode` it can use.
    """

    name: ClassVar[str]
    needs_k: ClassVar[bool]
    accepts: ClassVar[frozenset[str]]

    def run(self, network: Multiplex, options: Options) -> Result:
        """Find the communities of a network, with options that `gcfm.detect` has checked against it."""
