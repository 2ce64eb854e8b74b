"""Community detection in multiplex networks with a graph convolutional fusion model.

Importing this package loads neither PyTorch nor numba; `detect` does, on its first call.
"""

from importlib import import_module
from typing import Any

from gcfm.errors import GcfmError, InputError, OutputError
from gcfm.example import example_path
from gcfm.measures import agreement, ami, ari, layer_modularity, modularity, nmi, purity
from gcfm.multiplex import Layer, Multiplex
from gcfm.readers import read
from gcfm.result import Result
from gcfm.runs.detection import detect
from gcfm.version import __version__

__all__ = [
    "GcfmError",
    "InputError",
    "Layer",
    "Multiplex",
    "OutputError",
    "Result",
    "__version__",
    "agreement",
    "ami",
    "ari",
    "detect",
    "example_path",
    "layer_modularity",
    "modularity",
    "nmi",
    "purity",
    "read",
]

_LAZY = {
    "compare": "gcfm.runs.comparison",
    "encoding_bound": "gcfm.measures",
    "encoding_distance": "gcfm.measures",
    "load": "gcfm.storage",
    "write": "gcfm.writers",
    "write_report": "gcfm.writers",
}


def __getattr__(name: str) -> Any:
    """Import the heavier parts when they are first used."""
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    if name in ("baselines", "generators", "model", "plot"):
        return import_module(f"gcfm.{name}")
    raise AttributeError(f"module 'gcfm' has no attribute {name!r}")
