"""Community detection in multiplex networks with a graph convolutional fusion model.

Importing this package loads neither PyTorch nor numba; `detect` does, on its first call.
"""

from gcfm.detection import detect
from gcfm.errors import GcfmError, InputError, OutputError
from gcfm.example import example_path
from gcfm.measures import agreement, ami, ari, layer_modularity, modularity, nmi, purity
from gcfm.multiplex import Layer, Multiplex
from gcfm.readers import read
from gcfm.result import Result

__version__ = "0.1.0"

__all__ = [
    "GcfmError",
    "InputError",
    "Layer",
    "Multiplex",
    "OutputError",
    "Result",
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
