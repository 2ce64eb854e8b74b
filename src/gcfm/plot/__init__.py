"""Figures for papers and notebooks, which need the `plot` extra.

Each function draws on the Matplotlib axes `ax`, or else on a new figure, and returns the axes. Communities have the
same colours, shapes and positions as in the HTML report.
"""

from gcfm.plot.figures import (
    alluvial,
    embedding,
    evidence,
    layer_distances,
    layer_weights,
    layers,
    network,
    support,
    training,
)

__all__ = [
    "alluvial",
    "embedding",
    "evidence",
    "layer_distances",
    "layer_weights",
    "layers",
    "network",
    "support",
    "training",
]
