"""The figures of `gcfm.plot`."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gcfm.common import palette
from gcfm.common.optional import require
from gcfm.common.text import clipped
from gcfm.core.labels import positions
from gcfm.diagnostics import overview
from gcfm.errors import InputError
from gcfm.report.alluvial import Alluvial
from gcfm.report.drawing import Scatter, Support, embedding_map, network_drawing, ordered_distances
from gcfm.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LINES = 8000
_MOST_LAYERS = 25
_MOST_COMMUNITIES = 25
_MARKERS = dict(zip(palette.SHAPES, "osD^v", strict=True))
# Else Matplotlib reads what stands between two dollar signs in a name as a formula.
_AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}


def network(result: Result, layer: int | str | None = None, *, names: bool = False, ax: Axes | None = None) -> Axes:
    """Draw a layer of a result. All layers share their positions, and a large network is sampled or summarised.

    Parameters
    ----------
    layer
        A name or a position. By default, all layers as they were weighted.
    names
        Whether to label the nodes.
    ax
        Where to draw. By default, on a new figure.

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If the network has no such layer.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.plot.network(gcfm.detect(gcfm.example_path()), "lunch", names=True).get_title()
    'lunch'
    """
    position = None if layer is None else result.network.layer_index(layer)
    ax = _given_or_new(ax, (5.5, 5))
    from matplotlib.collections import LineCollection

    drawing = network_drawing(result)
    points, panel = drawing.points, drawing.panel(position, _MOST_LINES)
    points = replace(points, community=panel.community)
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
            ax.annotate(name, xy, (0, 4), textcoords="offset points", ha="center", size=6, **_AS_TEXT)
    elif position is None:
        _number(ax, points)
    ax.set_title("All layers" if position is None else clipped(result.layer_names[position], 40), **_AS_TEXT)
    return ax


def layers(result: Result, layers: Sequence[int | str] | None = None, *, axes: Sequence[Axes] | None = None) -> NDArray:
    """Draw several layers of a result side by side, each as `network` does.

    Parameters
    ----------
    layers
        Names or positions. By default those that count most: twelve, or as many as there are `axes`.
    axes
        Where to draw. By default, on a new figure.

    Returns
    -------
    ndarray of Axes

    Raises
    ------
    InputError
        If the network has no such layer, or there are too few axes.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.plot.layers(gcfm.detect(gcfm.example_path()), ["lunch", "projects"]).shape
    (2,)
    """
    shown = _chosen_layers(result, layers, 12 if axes is None else np.size(np.asarray(axes)))
    if axes is None:
        across = len(shown) if len(shown) < 4 else int(np.ceil(np.sqrt(len(shown))))
        down = -(-len(shown) // across)
        grid = _subplots(down, across, size=(3.3 * across, 3.2 * down), squeeze=False).ravel()
        for spare in grid[len(shown) :]:
            spare.remove()
    elif len(grid := np.ravel(np.asarray(axes))) < len(shown):
        raise InputError(f"got {len(grid)} axes for {len(shown)} layers")
    for s, ax in zip(shown, grid, strict=False):
        network(result, s, ax=ax)
    return grid[: len(shown)]


def alluvial(result: Result, layers: Sequence[int | str] | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw how the nodes pass between the communities from layer to layer, for the temporal or the per-layer mode.

    Parameters
    ----------
    layers
        Names or positions. By default up to 30 layers spread over time, or one for each group of layers.
    ax
        Where to draw. By default, on a new figure.

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If all layers share their communities by the result's mode, or a layer is unknown or has no edges.

    References
    ----------
    Rosvall and Bergstrom (2010). Mapping change in large networks. PLoS ONE 5, e8694.

    Examples
    --------
    >>> import gcfm
    >>> len(gcfm.plot.alluvial(gcfm.detect(gcfm.example_path(), mode="temporal")).get_xticks())
    4
    """
    if (rows := result.by_layer) is None:
        raise InputError('an alluvial diagram needs a result of mode="temporal" or mode="per-layer"')
    steps = None
    if layers is not None:
        steps = positions("layer with edges at position", rows.order.tolist(), _chosen_layers(result, layers, 0))
    shapes, ax = Alluvial.of(result, steps), _given_or_new(ax, (9, 4.5))
    along, half = np.linspace(0, 1, 24), max(len(shapes.layers) - 1, 1) / 150
    for ribbon in shapes.ribbons:
        top = ribbon.start + (ribbon.end - ribbon.start) * along**2 * (3 - 2 * along)
        x = ribbon.column + half + along * (1 - 2 * half)
        ax.fill_between(x, top, top + ribbon.height, color=palette.colour(ribbon.source), alpha=0.35, linewidth=0)
    column, community, _, tops, heights = zip(*shapes.strata, strict=True)
    ax.bar(column, heights, 2 * half, tops, color=list(map(palette.colour, community)))
    for bar in shapes.numbered:
        ax.text(bar.column - 1.4 * half, bar.top + bar.height / 2, str(bar.community), ha="right", va="center", size=7)
    slant: dict[str, Any] = (
        {"rotation": 50, "ha": "right", "rotation_mode": "anchor"} if sum(map(len, shapes.titles)) > 60 else {}
    )
    ax.set_xticks(range(len(shapes.layers)), shapes.titles, size=8, **slant, **_AS_TEXT)
    ax.set(ylim=(1.01, -0.01), yticks=[], xlabel=shapes.caveat)
    ax.spines[:].set_visible(False)
    return ax


def embedding(result: Result, *, ax: Axes | None = None) -> Axes:
    """Draw a t-SNE map of `Result.embedding`, or of a random sample of it if the network is large.

    Parameters
    ----------
    ax
        Where to draw. By default, on a new figure.

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If the method learns no embedding.

    References
    ----------
    van der Maaten and Hinton (2008). Visualizing data using t-SNE. Journal of Machine Learning Research 9.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.plot.embedding(gcfm.detect(gcfm.example_path())).get_title()
    'Embedding'
    """
    points = embedding_map(result)
    if points is None:
        raise InputError(f"this result of the method {result.method} has no embedding to draw")
    ax = _given_or_new(ax, (5.5, 5))
    _scatter(ax, points, np.full(len(points.xy), 0.85))
    _number(ax, points)
    ax.set_title("Embedding")
    return ax


def layer_weights(result: Result, layers: Sequence[int | str] | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw a bar for each layer's weight in a result, with the verdict on it.

    Parameters
    ----------
    layers
        Names or positions. By default, the 25 that count most.
    ax
        Where to draw. By default, on a new figure.

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If the network has no such layer.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.plot.layer_weights(gcfm.detect(gcfm.example_path())).get_xlabel()
    'weight of one edge'
    """
    shown = _chosen_layers(result, layers, _MOST_LAYERS)
    ax = _given_or_new(ax, (5.5, 1.4 + 0.25 * len(shown)))
    verdicts = result.layer_table()["verdict"]
    bars = ax.barh(np.arange(len(shown)), result.layer_weights[shown], color=palette.ACCENT)
    ax.bar_label(bars, [verdicts[s] for s in shown], padding=4, size=8, color="0.35")
    ax.set(xlabel="weight of one edge", xlim=(0, 2 * (result.layer_weights[shown].max() or 1)))
    ax.set_ylim(len(shown) - 0.5, -0.5)
    ax.spines[["top", "right"]].set_visible(False)
    _name_rows(ax, result, shown)
    return ax


def support(result: Result, layers: Sequence[int | str] | None = None, *, ax: Axes | None = None) -> Axes:
    """Shade layers by communities, as the share of edges inside goes from chance (0) to all (1). Blank: no edges.

    Parameters
    ----------
    layers
        Names or positions. By default, the 25 that count most.
    ax
        Where to draw. By default, on a new figure.

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If the network has no such layer.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.plot.support(gcfm.detect(gcfm.example_path())).get_xlabel()
    'community'
    """
    shown, k = _chosen_layers(result, layers, _MOST_LAYERS), min(result.n_communities, _MOST_COMMUNITIES)
    ax = _given_or_new(ax, (3.5 + 0.3 * k, 1.6 + 0.25 * len(shown)))
    image = ax.imshow(Support.of(result, shown, k).excess, "viridis", vmin=0, vmax=1, aspect="auto")
    ax.figure.colorbar(image, ax=ax, label="inside, beyond chance")
    which = "community" if k == result.n_communities else f"community (the largest {k} of {result.n_communities:,})"
    ax.set(xticks=range(k), xlabel=which)
    _name_rows(ax, result, shown)
    return ax


def layer_distances(result: Result, layers: Sequence[int | str] | None = None, *, ax: Axes | None = None) -> Axes:
    """Shade layers by layers with `Result.layer_distances`, with like layers side by side.

    Parameters
    ----------
    layers
        Names or positions. By default, the 25 that count most.
    ax
        Where to draw. By default, on a new figure.

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If the network has no such layer.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.plot.layer_distances(gcfm.detect(gcfm.example_path())).images[0].get_size()
    (4, 4)
    """
    order, between = ordered_distances(result, _chosen_layers(result, layers, _MOST_LAYERS))
    ax = _given_or_new(ax, (4 + 0.2 * len(order), 3 + 0.2 * len(order)))
    image = ax.imshow(np.ma.masked_array(between, np.eye(len(order), dtype=bool)), "viridis_r")
    ax.figure.colorbar(image, ax=ax, label="encoding distance")
    ax.set_xticks(range(len(order)), _name_rows(ax, result, order), rotation=90, **_AS_TEXT)
    return ax


def evidence(result: Result, column: str = "margin", *, ax: Axes | None = None) -> Axes:
    """Draw the evidence for each level of a result's hierarchy, by its number of communities.

    Parameters
    ----------
    column
        Of `Hierarchy.levels`: ``"margin"``, ``"modularity"`` or ``"resolution"``.
    ax
        Where to draw. By default, on a new figure.

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If the result has no hierarchy, or there is no such column.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.plot.evidence(gcfm.detect(gcfm.example_path())).get_ylabel()
    'margin'
    """
    if result.hierarchy is None:
        raise InputError("this result has no hierarchy, so there are no other numbers of communities to compare")
    levels = result.hierarchy.levels
    k = levels.pop("n_communities")
    if column not in levels:
        raise InputError(f"expected one of {', '.join(levels)}, not {column!r}")
    ax = _given_or_new(ax)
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
    """Draw a result's loss at each step, with a line for each phase.

    Parameters
    ----------
    ax
        Where to draw. By default, on a new figure.

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If the method has no training curves.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.plot.training(gcfm.detect(gcfm.example_path())).get_ylabel()
    'loss'
    """
    curves = {phase: losses for phase, losses in result.losses.items() if len(losses)}
    if not curves:
        raise InputError(f"this result of the method {result.method} has no training curves")
    ax = _given_or_new(ax)
    for at, (phase, losses) in enumerate(curves.items()):
        ax.plot(np.arange(len(losses)) + 1, losses, color=palette.colour(at), label=phase)
    ax.set(xlabel="step", ylabel="loss")
    ax.legend(frameon=False)
    return ax


def _subplots(*shape: int, size: tuple[float, float], **options: Any) -> Any:
    return require("matplotlib.pyplot", "gcfm.plot").subplots(*shape, figsize=size, layout="constrained", **options)[1]


def _given_or_new(ax: Axes | None, size: tuple[float, float] = (5.5, 4)) -> Axes:
    return _subplots(size=size) if ax is None else ax


def _chosen_layers(result: Result, layers: Sequence[int | str] | None, most: int) -> NDArray[np.intp]:
    """The positions of these layers, or else of those that count most."""
    if layers is None:
        return overview.layers_by_weight(result)[:most]
    if isinstance(layers, str) or not len(layers):
        raise InputError(f"expected a list of one or more layers, not {layers!r}")
    return np.array([result.network.layer_index(layer) for layer in layers])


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


def _name_rows(ax: Axes, result: Result, layers: NDArray[np.intp]) -> list[str]:
    names = [clipped(result.network.layers[s].name, 30) for s in layers]
    ax.set_yticks(range(len(layers)), names, **_AS_TEXT)
    if len(layers) < result.network.n_layers:
        ax.set_ylabel(f"{len(layers)} of {result.network.n_layers:,} layers")
    return names
