"""Measures of a partition, against the network and against another partition, and of the distance between layers."""

from importlib import import_module
from typing import Any

from gcfm.measures.agreement import agreement, ami, ari, nmi, purity
from gcfm.measures.quality import layer_modularity, modularity

__all__ = ["agreement", "ami", "ari", "layer_modularity", "modularity", "nmi", "purity"]


def __getattr__(name: str) -> Any:
    if name in ("encoding_bound", "encoding_distance"):
        return getattr(import_module("gcfm.measures.encoding"), name)
    raise AttributeError(f"module 'gcfm.measures' has no attribute {name!r}")
