"""Figures of the layers, of the choice of the number of communities, and of training."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gcfm.common import palette
from gcfm.common.text import clipped
from gcfm.errors import InputError
from gcfm.plot.axes import AS_TEXT, chosen_layers, given_or_new
from gcfm.report import grids
from gcfm.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LAYERS = 25
_MOST_COMMUNITIES = 25


def layer_weights(result: Result, layers: Sequence[int | str] | None = None, *, ax: Axes | None = None) -> Axes:
    """A bar for each layer's weight, with the verdict on it. By default, of the 25 layers that count most."""
    shown = chosen_layers(result, layers, _MOST_LAYERS)
    ax = given_or_new(ax, (5.5, 1.4 + 0.25 * len(shown)))
    verdicts = result.layer_table()["verdict"]
    bars = ax.barh(np.arange(len(shown)), result.layer_weights[shown], color=palette.ACCENT)
    ax.bar_label(bars, [verdicts[s] for s in shown], padding=4, size=8, color="0.35")
    ax.set(xlabel="weight of one edge", xlim=(0, 2 * (result.layer_weights[shown].max() or 1)))
    ax.set_ylim(len(shown) - 0.5, -0.5)
    ax.spines[["top", "right"]].set_visible(False)
    _name_rows(ax, result, shown)
    return ax


def support(result: Result, layers: Sequence[int | str] | None = None, *, ax: Axes | None = None) -> Axes:
    """Layers by communities: how far the share of edges inside is from chance (0) toward all (1). Blank: no edges."""
    shown, k = chosen_layers(result, layers, _MOST_LAYERS), min(result.n_communities, _MOST_COMMUNITIES)
    ax = given_or_new(ax, (3.5 + 0.3 * k, 1.6 + 0.25 * len(shown)))
    image = ax.imshow(grids.Support.of(result, shown, k).excess, "viridis", vmin=0, vmax=1, aspect="auto")
    ax.figure.colorbar(image, ax=ax, label="inside, beyond chance")
    which = "community" if k == result.n_communities else f"community (the largest {k} of {result.n_communities:,})"
    ax.set(xticks=range(k), xlabel=which)
    _name_rows(ax, result, shown)
    return ax


def layer_distances(result: Result, layers: Sequence[int | str] | None = None, *, ax: Axes | None = None) -> Axes:
    """`Result.layer_distances`, with like layers side by side."""
    order, between = grids.distances(result, chosen_layers(result, layers, _MOST_LAYERS))
    ax = given_or_new(ax, (4 + 0.2 * len(order), 3 + 0.2 * len(order)))
    image = ax.imshow(np.ma.masked_array(between, np.eye(len(order), dtype=bool)), "viridis_r")
    ax.figure.colorbar(image, ax=ax, label="encoding distance")
    ax.set_xticks(range(len(order)), _name_rows(ax, result, order), rotation=90, **AS_TEXT)
    return ax


def evidence(result: Result, column: str = "margin", *, ax: Axes | None = None) -> Axes:
    """A column of `Hierarchy.levels` (margin, modularity or resolution) by the number of communities."""
    if result.hierarchy is None:
        raise InputError("this result has no hierarchy, so there are no other numbers of communities to compare")
    levels = result.hierarchy.levels
    k = levels.pop("n_communities")
    if column not in levels:
        raise InputError(f"expected one of {', '.join(levels)}, not {column!r}")
    ax = given_or_new(ax)
    ax.plot(k, levels[column], ".-" if len(k) < 80 else "-", color=palette.ACCENT)
    ax.axvline(result.n_communities, color=palette.COLOURS[1], label="reported")
    if column == "margin":
        ax.set_yscale("symlog" if (levels[column] > 20).any() else "linear")
        ax.axhline(1, color="0.4", linestyle=":", label="least for a border")
    ax.set(xlabel="communities", ylabel="modularity of the weighted layers" if column == "modularity" else column)
    ax.locator_params("x", integer=True)
    ax.legend(frameon=False)
    return ax


def training(result: Result, *, ax: Axes | None = None) -> Axes:
    """The loss at each step, with a line for each phase."""
    curves = {phase: losses for phase, losses in result.losses.items() if len(losses)}
    if not curves:
        raise InputError(f"this result of the method {result.method} has no training curves")
    ax = given_or_new(ax)
    for at, (phase, losses) in enumerate(curves.items()):
        ax.plot(np.arange(len(losses)) + 1, losses, color=palette.colour(at), label=phase)
    ax.set(xlabel="step", ylabel="loss")
    ax.legend(frameon=False)
    return ax


def _name_rows(ax: Axes, result: Result, layers: NDArray[np.intp]) -> list[str]:
    names = [clipped(result.network.layers[s].name, 30) for s in layers]
    ax.set_yticks(range(len(layers)), names, **AS_TEXT)
    if len(layers) < result.network.n_layers:
        ax.set_ylabel(f"{len(layers)} of {result.network.n_layers:,} layers")
    return names
