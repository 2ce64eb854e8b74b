"""Community detection in multiplex networks with a graph convolutional fusion model.

Each name is imported when it is first used. So importing this package loads no library, and the command line can answer
Ctrl-C from its first moment.
"""

from typing import TYPE_CHECKING

from gcfm.common.optional import lazy
from gcfm.version import __version__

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
    from gcfm import baselines, diagnostics, generators, methods, model, plot
    from gcfm.core.hierarchy import Hierarchy
    from gcfm.core.multiplex import Layer, Multiplex
    from gcfm.core.partition import Stability
    from gcfm.errors import GcfmError, InputError, MissingPackageError, OutputError, WorkerError
    from gcfm.example import example_path
    from gcfm.io import OutputWarning, read, write, write_report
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
    from gcfm.result import Result, load
    from gcfm.runs.comparison import Comparison, compare
    from gcfm.runs.detection import detect
else:  # out of a type checker's sight, or it would accept any name
    _HOMES = {
        "": "baselines diagnostics generators methods model plot",
        "core.hierarchy": "Hierarchy",
        "core.multiplex": "Layer Multiplex",
        "core.partition": "Stability",
        "errors": "GcfmError InputError MissingPackageError OutputError WorkerError",
        "example": "example_path",
        "measures": "agreement ami ari encoding_bound encoding_distance layer_modularity modularity nmi purity",
        "io": "OutputWarning read write write_report",
        "result": "Result load",
        "runs.comparison": "Comparison compare",
        "runs.detection": "detect",
    }
    __getattr__ = lazy(__name__, **{name: home for home, names in _HOMES.items() for name in names.split()})
    __dir__ = __all__.copy
