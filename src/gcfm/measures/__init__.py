"""Measures of a partition, against the network and against another partition, and of the distance between layers."""

from gcfm.measures.agreement import agreement, ami, ari, nmi, purity
from gcfm.measures.layer_distance import encoding_bound, encoding_distance
from gcfm.measures.quality import layer_modularity, modularity

__all__ = [
    "agreement",
    "ami",
    "ari",
    "encoding_bound",
    "encoding_distance",
    "layer_modularity",
    "modularity",
    "nmi",
    "purity",
]
