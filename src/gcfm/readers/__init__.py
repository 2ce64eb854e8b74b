"""Everything that turns an input into a `Multiplex`.

`objects` and `paths` take an input apart, `formats` hands each file to its reader, and every reader returns a `Draft`.
Drafts are joined by name and built by `Multiplex.from_edges`, which holds the rules for all of them.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError
from gcfm.readers.options import DEFAULTS, Options


def read(
    network: Any,
    /,
    *,
    directed: bool | None = None,
    nodes: Any = None,
    source: str | None = None,
    target: str | None = None,
    layer: str | None = None,
    weight: str | Literal[False] | None = None,
    columns: str | Sequence[str] | None = None,
    layers: str | Sequence[str] | None = None,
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
        them by layer name. A `Multiplex` is returned as it is.
    directed
        Whether edges have a direction. By default as the input states, or else as `Multiplex.from_edges` infers.
    nodes
        A table with a row for each node, as a path or a frame. It adds nodes that have no edge, and attributes.
    source, target, layer, weight
        The column, or the attribute of edges, that holds each, if its name is not a usual one. With ``weight=False``
        every row weighs 1.
    columns
        What each column holds, in order, such as ``"layer,source,target,weight"``. ``_`` skips one.
    layers
        The layers to keep. These may be columns of weights, sheets of a workbook or variables of a MATLAB file.
    format
        One of edges, matrix, comune, extended, muxviz, mpx, infomap, pajek, dl, graphml, gexf, gml and mat.
    encoding
        Of text that is not in UTF-8, UTF-16 or Windows-1252.
    decimal
        The decimal mark, ``"."`` or ``","``, where a table leaves it open.

    Returns
    -------
    Multiplex
        Its `notes` say what was merged, left out or inferred.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.read(gcfm.example_path()).n_layers
    4
    >>> gcfm.read([("Ann", "Bo", "work"), ("Bo", "Cy", "home")])
    Multiplex(3 nodes, 2 layers, 2 edges)
    """
    options = Options(format, source, target, layer, weight, _names(columns), _names(layers), encoding, decimal)
    plain = options == DEFAULTS and nodes is None
    if isinstance(network, Multiplex):
        if directed is not None or not plain:
            raise InputError("a Multiplex is already read; pass directed= and other options when it is first read")
        return network
    if plain and (matrices := _only_matrices(network)):
        from gcfm.readers.matrices import read_matrices

        return read_matrices(matrices, directed)

    from gcfm.readers.node_table import read_node_table
    from gcfm.readers.objects import read_object

    draft = read_object(network, options)
    if options.layers and not draft.selected:
        draft.select(options.layers)
    if weight is False:
        draft.ignore_weights()
    if nodes is not None:
        draft.add_node_table(*read_node_table(nodes, draft.nodes, options))
    return draft.build(directed)


def _names(names: str | Sequence[str] | None) -> tuple[str, ...] | None:
    if isinstance(names, str):
        return tuple(name.strip() for name in names.split(","))
    return None if names is None else tuple(map(str, names))


def _only_matrices(network: Any) -> dict[str, Any] | None:
    """Square matrices by layer name, if that is all there is. They need none of the code for tables."""
    if isinstance(network, Mapping):
        layers = {str(name): layer for name, layer in network.items()}
    else:
        layers = {str(at): x for at, x in enumerate(network)} if isinstance(network, list | tuple) else {"0": network}
    arrays = all(isinstance(x, np.ndarray) or hasattr(x, "tocoo") for x in layers.values())
    return layers if arrays and all(x.ndim == 2 and x.shape[0] == x.shape[1] for x in layers.values()) else None
