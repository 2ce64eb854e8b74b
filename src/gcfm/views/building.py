"""From views as they were given to a network: each is prepared, and gets a layer of nearest neighbours."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.clustering.neighbours import levelled, neighbour_graph
from gcfm.clustering.spectrum import Symmetric, leading
from gcfm.common.text import counted
from gcfm.core.multiplex import Multiplex
from gcfm.core.view_network import ViewNetwork
from gcfm.views.preparation import Preparation, prepare_view
from gcfm.views.samples import Measured, matched

_DIFFUSION_STEPS = 4


def build(given: Sequence[Measured], kinds: Mapping[str, Preparation], order: Sequence[Hashable] = ()) -> Multiplex:
    """The network of these views, with any samples in `order` first. `kinds` overrules how some are prepared.

    Where all views are only graphs, it is an ordinary network. Beside measurements, such a view is embedded.
    """
    samples, positions = matched(given, order)
    only_graphs = all(measured.matrix is measured.graph for measured in given)
    views, layers, notes = [], [], []
    for measured, at in zip(given, positions, strict=True):
        note = "with no measurements"
        if not only_graphs:
            matrix = _embedded(measured.matrix) if measured.matrix is measured.graph else measured.matrix
            view, note = prepare_view(measured.name, matrix, kinds.get(measured.name, measured.preparation))
            rising = np.argsort(at[view.rows])
            views.append(replace(view, rows=at[view.rows][rising], points=view.points[rising]))
            if lacking := len(samples) - len(view.rows):
                note += f"; lacks {counted(lacking, 'sample')}"
        if measured.graph is None:
            graph, ends = neighbour_graph(levelled(views[-1].points)), views[-1].rows
        else:
            graph, ends = sp.triu(measured.graph, 1, "coo"), at
        layers.append((ends[graph.row], ends[graph.col], graph.data))
        notes.append(f"view {measured.name}: {measured.source}{note}")
    network = Multiplex.from_layers(samples, [view.name for view in given], layers, directed=False, notes=notes)
    network = replace(network, direction="none, as the layers link neighbours")
    return network if only_graphs else ViewNetwork(**vars(network), views=tuple(views))


def _embedded(graph: sp.csr_array) -> NDArray:
    """The diffusion map of a graph (Coifman and Lafon 2006), with NaN for the samples that have no neighbour."""
    degree = graph.sum(1)
    scale = np.where(degree > 0, degree, np.inf) ** -0.5
    matrix = Symmetric(len(degree), sp.csr_array(graph * scale * scale[:, None]))
    values, vectors = leading(matrix, tuning.COMPONENTS, np.random.default_rng(0), lambda _: None)
    return np.where(degree[:, None] > 0, vectors * scale[:, None] * values.clip(0) ** _DIFFUSION_STEPS, np.nan)
