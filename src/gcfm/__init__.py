"""Community detection in multiplex networks with a graph convolutional fusion model.

Importing this package loads neither PyTorch nor numba; `detect` does, on its first call.
"""

from typing import TYPE_CHECKING

from gcfm import baselines, methods
from gcfm.common.optional import lazy
from gcfm.core.hierarchy import Hierarchy
from gcfm.core.multiplex import Layer, Multiplex
from gcfm.core.partition import Stability
from gcfm.errors import GcfmError, InputError, MissingPackageError, OutputError, WorkerError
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
from gcfm.readers import read
from gcfm.result import Result, load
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
else:  # out of a type checker's sight, or it would accept any name
    _SUBPACKAGES = dict.fromkeys(["diagnostics", "generators", "model", "plot"], "")
    __getattr__ = lazy(__name__, Comparison="runs.comparison", compare="runs.comparison", **_SUBPACKAGES)
    __dir__ = __all__.copy
