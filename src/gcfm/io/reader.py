"""`gcfm.read`, which takes any input apart and builds a `Multiplex` from what the parts hold."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any, Literal

import numpy as np

from gcfm.core.multiplex import Multiplex
from gcfm.core.view_network import ViewNetwork
from gcfm.errors import InputError
from gcfm.io.adjacency import read_if_matrices
from gcfm.io.formats.registry import INPUT_FORMATS
from gcfm.io.raw_network import RawNetwork
from gcfm.io.read_options import DEFAULTS, ReadOptions
from gcfm.io.two_modes import join_kinds, take_kinds_from_attributes
from gcfm.io.windows import Window, cut_into_windows
from gcfm.views.scverse import is_annotated


def read(
    network: Any,
    /,
    *,
    directed: bool | None = None,
    nodes: Any = None,
    source: str | None = None,
    target: str | None = None,
    layer: str | Sequence[str] | None = None,
    weight: str | Literal[False] | None = None,
    columns: str | Sequence[str] | None = None,
    layers: str | int | Sequence[str | int] | None = None,
    time: str | None = None,
    window: str | float | timedelta | None = None,
    two_mode: bool | None = None,
    distances: bool | None = None,
    format: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Multiplex:
    """Read a multiplex network. Formats are known by their contents, and most inputs need no option.

    Parameters
    ----------
    network
        A path, a folder, a pattern, ``"-"`` for standard input, or an open file; a pandas or Polars frame; a NetworkX
        or igraph graph; a matrix; edge indices of PyTorch Geometric; or a list of these, one per layer, or a dict of
        them by layer name. A `Multiplex` is returned as it is, or with the `layers` that are asked for.
    directed
        Whether edges have a direction. By default as the input states, or else as `Multiplex.from_edges` infers.
    nodes
        A table with a row for each node, as a path or a frame. It adds nodes that have no edge, and attributes.
    source, target, layer, weight
        The column, or the attribute of edges, that holds each, if its name is not a usual one. With ``weight=False``
        every row weighs 1. Several columns may name the layer together, as in ``layer=["channel", "year"]``.
    columns
        What each column holds, in order, such as ``"layer,source,target,weight"``. ``_`` skips one.
    layers
        The layers to keep. These may be columns of weights, sheets of a workbook or variables of a MATLAB file.
    time
        The column of times, if its name is not a usual one: numbers, ISO dates, or a frame's datetimes or periods.
    window
        Cuts the times into layers of this length, in order: ``"15min"``, ``"1d"``, ``"1mo"``, a timedelta, or a number
        in the unit of the times. Windows with no edge are left out. Without it, all times are one layer.
    two_mode
        Whether sources and targets, or rows and columns, are two kinds of node. By default as the input shows.
    distances
        Whether the weights are distances, so that an edge weighs 1 / distance. By default, if their name says so.
    format
        One of edges, matrix, comune, extended, biogrid, mitab, konect, sif, nodelink, graphml, gexf, mpx, infomap,
        pajek, dl, gml, muxviz and mat.
    encoding
        Of text that is not in UTF-8, UTF-16 or Windows-1252.
    decimal
        The decimal mark, ``"."`` or ``","``, where a table leaves it open.

    Returns
    -------
    Multiplex
        Its `notes` say what was merged, left out or inferred.

    Raises
    ------
    InputError
        If the input is damaged, ambiguous or past a limit. The message gives the place and the cause.
    MissingPackageError
        If a MATLAB v7.3 file is given and h5py is not installed.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.read(gcfm.example_path()).n_layers
    4
    >>> gcfm.read([("Ann", "Bo", "work"), ("Bo", "Cy", "home")])
    Multiplex(3 nodes, 2 layers, 2 edges)
    >>> log = {"from": ["Ann", "Bo"], "to": ["Bo", "Cy"], "date": ["2024-02-01", "2024-01-31"]}
    >>> gcfm.read(log, window="1mo").layer_names
    ('2024-01', '2024-02')
    """
    if format not in (None, *INPUT_FORMATS):
        raise InputError(f"there is no format {format!r}; expected one of {', '.join(INPUT_FORMATS)}")
    length = None if window is None else Window.of(window)
    layer = layer if layer is None or isinstance(layer, str) else _names(layer)
    options = ReadOptions(format, source, target, layer, weight, _names(columns), _names(layers), encoding, decimal)
    options = replace(options, time=time, window=window, two_mode=two_mode, distances=distances)
    plain = options == DEFAULTS and nodes is None
    if any(map(is_annotated, network if isinstance(network, list) else [network])):
        from gcfm.io.view_inputs import from_views  # it loads numba

        network = from_views(network)
    if isinstance(network, Multiplex):
        if directed is not None or nodes is not None or replace(options, layers=None) != DEFAULTS:
            raise InputError(
                "a Multiplex is already read, and takes only layers=; pass other options when it is first read"
            )
        if not options.layers:
            return network
        if isinstance(network, ViewNetwork):
            return network.with_views(options.layers)
        (raw := RawNetwork.from_network(network)).select(options.layers)
        return raw.build(None)
    if plain and (found := read_if_matrices(network, directed)):
        return found

    # These load Arrow, for which matrices and `gcfm --help` should not wait.
    from gcfm.io.objects import read_object
    from gcfm.io.tables.node_table import read_node_table

    raw = read_object(network, options)
    if distances and weight is not False:
        raw.invert_distances()
    if weight is False and raw.weight is not None:
        raw.weight = (raw.weight != 0).astype(np.float64)  # A zero is still no edge.
    if length:
        if options.layers and not raw.selected and set(options.layers) <= set(raw.layers):
            raw.select(options.layers)
        cut_into_windows(raw, length, by_layer=bool(layer) or "layer" in (options.columns or ()))
    if options.layers and not raw.selected:
        raw.select(options.layers)
    if two_mode is False:
        join_kinds(raw)
    if nodes is not None:
        raw.tell_kinds_apart()
        raw.add_node_table(*read_node_table(nodes, raw.nodes, options))
    if two_mode is not False:
        take_kinds_from_attributes(raw, required=bool(two_mode))
    return raw.build(directed)


def _names(names: Any) -> tuple[str, ...] | None:
    if isinstance(names, str):
        return tuple(name.strip() for name in names.split(","))
    return None if names is None else tuple(map(str, names if isinstance(names, Iterable) else [names]))
