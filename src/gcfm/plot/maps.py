"""Figures with a point for each node."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gcfm.common import palette
from gcfm.common.text import clipped
from gcfm.errors import InputError
from gcfm.plot.axes import AS_TEXT, chosen_layers, given_or_new, subplots
from gcfm.report.drawing import Scatter, embedding_map, network_drawing
from gcfm.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = dict(zip(palette.SHAPES, "osD^v", strict=True))
_MOST_LINES = 8000


def network(result: Result, layer: int | str | None = None, *, names: bool = False, ax: Axes | None = None) -> Axes:
    """One layer, by name or position, or all layers as they were weighted. The positions are the same for each.

    Of a large network this draws a sample or a summary, and says so below. With `names`, the nodes are labelled.
    """
    position = None if layer is None else result.network.layer_index(layer)
    ax = given_or_new(ax, (5.5, 5))
    from matplotlib.collections import LineCollection

    drawing = network_drawing(result)
    points, panel = drawing.points, drawing.panel(position, _MOST_LINES)
    a, b = points.community[panel.source], points.community[panel.target]
    inside = np.where(a == b, a, -1)
    order = np.argsort(inside >= 0, kind="stable")
    segments = np.stack([points.xy[panel.source], points.xy[panel.target]], axis=1)[order]
    colours, alpha = [palette.colour(c) for c in inside[order]], min(0.7, 12 / np.sqrt(len(order) + 1))
    ax.add_collection(LineCollection(list(segments), colors=colours, linewidths=0.5, alpha=alpha, zorder=1))

    least, spread = (0.3, 2.2) if points.nodes is None else (0.6, 0.7)
    part = f"{len(order):,} of {panel.n_lines:,} lines are drawn." if len(order) < panel.n_lines else ""
    _scatter(ax, points, np.where(panel.size > 0, least + spread * panel.size, 0), part)
    if names and points.nodes is not None:
        for node, xy in zip(points.nodes, points.xy, strict=True):
            name = clipped(result.nodes[node], 30)
            ax.annotate(name, xy, (0, 4), textcoords="offset points", ha="center", size=6, **AS_TEXT)
    elif position is None:
        _number(ax, points)
    ax.set_title("All layers" if position is None else clipped(result.layer_names[position], 40), **AS_TEXT)
    return ax


def layers(result: Result, layers: Sequence[int | str] | None = None, *, axes: Sequence[Axes] | None = None) -> NDArray:
    """`network` for each of these layers, or else of those that count most: twelve, or as many as there are `axes`."""
    shown = chosen_layers(result, layers, 12 if axes is None else np.size(np.asarray(axes)))
    if axes is None:
        across = len(shown) if len(shown) < 4 else int(np.ceil(np.sqrt(len(shown))))
        down = -(-len(shown) // across)
        grid = subplots(down, across, size=(3.3 * across, 3.2 * down), squeeze=False).ravel()
        for spare in grid[len(shown) :]:
            spare.remove()
    elif len(grid := np.ravel(np.asarray(axes))) < len(shown):
        raise InputError(f"got {len(grid)} axes for {len(shown)} layers")
    for s, ax in zip(shown, grid, strict=False):
        network(result, s, ax=ax)
    return grid[: len(shown)]


def embedding(result: Result, *, ax: Axes | None = None) -> Axes:
    """A t-SNE map of `Result.embedding`, of a random sample if the network is large."""
    points = embedding_map(result)
    if points is None:
        raise InputError(f"this result of the method {result.method} has no embedding to draw")
    ax = given_or_new(ax, (5.5, 5))
    _scatter(ax, points, np.full(len(points.xy), 0.85))
    _number(ax, points)
    ax.set_title("Embedding")
    return ax


def _scatter(ax: Axes, points: Scatter, size: NDArray, caveat: str = "") -> None:
    """A size of 0 leaves a faint trace of the point."""
    unit = np.clip(0.24 * ax.bbox.width * 72 / ax.figure.dpi / np.sqrt(len(size)), 3, 9)
    shapes = np.array([palette.shape(c) for c in points.community])
    for shape in np.unique(shapes):
        of = shapes == shape
        ax.scatter(
            points.xy[of, 0],
            points.xy[of, 1],
            s=(unit * np.where(size[of] > 0, size[of], 0.4)) ** 2,
            c=[
                palette.colour(c) + ("ff" if x > 0 else "40")
                for c, x in zip(points.community[of], size[of], strict=True)
            ],
            marker=_MARKERS[shape],
            edgecolors="white",
            linewidths=unit / 20,
            zorder=2,
        )
    ax.set(xticks=[], yticks=[], frame_on=False)
    ax.set_xlabel(textwrap.fill(f"{points.caveat} {caveat}".strip(), 60), size=7, color="0.35")


def _number(ax: Axes, points: Scatter) -> None:
    backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1}
    centres = points.centres()
    for c, at in centres.items() if len(centres) > 1 else ():
        x, y = points.xy[at]
        ax.text(x, y, str(c), ha="center", va="center", size=8, bbox=backing)
