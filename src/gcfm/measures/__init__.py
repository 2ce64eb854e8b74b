"""Measures of a partition, against the network and against another partition, and of the distance between layers."""

from gcfm.measures.agreement import ami
from gcfm.measures.layer_distance import encoding_bound, encoding_distance

__all__ = ["ami", "encoding_bound", "encoding_distance"]
