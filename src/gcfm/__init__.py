"""Community detection in multiplex networks with a graph convolutional fusion model.

Importing this package loads neither PyTorch nor numba; `detect` does, on its first call.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from gcfm import baselines, methods
from gcfm.common.optional import MissingPackageError
from gcfm.errors import GcfmError, InputError, OutputError, WorkerError
from gcfm.example import example_path
from gcfm.measures import (
    agreement,
    ami,
    ari,
    encoding_bound,
    encoding_distance,
    layer_modularity,
    modularity,
    nmi,
    purity,
)
from gcfm.multiplex import Layer, Multiplex
from gcfm.readers import read
from gcfm.result import Result
from gcfm.result.hierarchy import Hierarchy
from gcfm.result.stability import Stability
from gcfm.runs.detection import detect
from gcfm.version import __version__
from gcfm.writers import OutputWarning, write, write_report

__all__ = [
    "Comparison",
    "GcfmError",
    "Hierarchy",
    "InputError",
    "Layer",
    "MissingPackageError",
    "Multiplex",
    "OutputError",
    "OutputWarning",
    "Result",
    "Stability",
    "WorkerError",
    "__version__",
    "agreement",
    "ami",
    "ari",
    "baselines",
    "compare",
    "detect",
    "diagnostics",
    "encoding_bound",
    "encoding_distance",
    "example_path",
    "generators",
    "layer_modularity",
    "load",
    "methods",
    "model",
    "modularity",
    "nmi",
    "plot",
    "purity",
    "read",
    "write",
    "write_report",
]

if TYPE_CHECKING:
    from gcfm import diagnostics, generators, model, plot
    from gcfm.runs.comparison import Comparison, compare
    from gcfm.storage import load
else:  # out of a type checker's sight, or it would accept any name
    _HOMES = {"Comparison": "gcfm.runs.comparison", "compare": "gcfm.runs.comparison", "load": "gcfm.storage"}

    def __getattr__(name: str) -> object:
        """Import the heavier parts when they are first used."""
        if name not in __all__:
            raise AttributeError(f"module 'gcfm' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name) if name in _HOMES else import_module(f"gcfm.{name}")


def __dir__() -> list[str]:
    return __all__
