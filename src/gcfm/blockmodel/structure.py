"""The one test of whether some edges have a community structure, be they a whole network or one of its layers."""

from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.encoding import Encoding
from gcfm.blockmodel.graph import Graph
from gcfm.blockmodel.sampler import Sampler
from gcfm.clustering.groups import Labels, intersect


class Evidence(Enum):
    """The best reason to think that there are communities, from the strongest to none."""

    LAYERS = auto()
    BLOCKS = auto()
    COMPONENTS = auto()
    HIDDEN_EDGES = auto()
    TRIANGLES = auto()
    ATTRIBUTES = auto()
    VIEWS = auto()
    NONE = auto()


def strongest_evidence(finest: Labels, encoding: Encoding, sampler: Sampler) -> tuple[Evidence, Labels]:
    """The strongest kind of evidence that there is, given what `grow` found, and the partition that comes with it."""
    graph, one = sampler.graph, np.zeros(sampler.graph.n_nodes, np.int32)
    if intersect(graph.component, finest).max() > graph.component.max():
        return Evidence.BLOCKS, finest
    positive = graph if graph.sign.min() > 0 else Graph(graph.edges[graph.sign[graph.edges.layer] > 0])
    if np.count_nonzero(~chance_components(positive)) > 1:
        return Evidence.COMPONENTS, positive.component
    if encoding.predicts_edges:
        return Evidence.HIDDEN_EDGES, one
    return Evidence.TRIANGLES if sampler.dispersion.clustered(sampler.fit(one)) else Evidence.NONE, one


def chance_components(graph: Graph) -> NDArray[np.bool_]:
    """For each component, whether it is of the kind that a sparse random network sheds beside its giant one."""
    nodes = np.bincount(graph.component)
    if len(nodes) == 1:
        return np.zeros(1, bool)
    pairs = np.sort(graph.edges.pair)  # many times as fast as np.unique, which hashes
    edges = np.bincount(graph.component[pairs[np.diff(pairs, prepend=-1) > 0] >> 32], minlength=len(nodes))
    sheds = edges.max() > edges.sum() / 2 and edges.sum() < graph.n_nodes * np.log(graph.n_nodes)
    return (edges == 0) | (sheds & (edges <= nodes) & (edges < tuning.CHANCE_COMPONENT * edges.sum()))
