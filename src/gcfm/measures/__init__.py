"""Measures of a partition: against the network, and against another partition."""

from gcfm.measures.agreement import agreement, ami, ari, nmi, purity
from gcfm.measures.quality import layer_modularity, modularity

__all__ = ["agreement", "ami", "ari", "layer_modularity", "modularity", "nmi", "purity"]
