"""PMM: the directions on which the layers' modularity matrices agree."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gcfm.baselines.assignment import clustered
from gcfm.baselines.base import Auto, Found, LayerwiseMethod, check_counts, check_memory, stage
from gcfm.baselines.layer_matrices import Layers, Slice, layer_modularity_matrix, most_modular
from gcfm.clustering.k_means import unit_rows
from gcfm.clustering.spectrum import Factor, Symmetric, leading
from gcfm.common.checks import one_of
from gcfm.methods import Options


@dataclass(frozen=True, kw_only=True)
class PMM(LayerwiseMethod):
    """Principal modularity maximisation.

    S_l holds the leading eigenvectors of layer l's modularity matrix that have a positive eigenvalue. The embedding is
    the k - 1 leading left singular vectors of [S_1 ... S_L], and k-means labels it. Memory is `directions` numbers for
    each node and each layer in which it has an edge.

    Parameters
    ----------
    directions
        The eigenvectors kept per layer; by default 2k.
    unit_rows
        Whether to scale each node's embedding to length 1 before k-means. That helps where hubs draw the eigenvectors
        to themselves. By default both are tried, and the labels with the higher mean modularity over the layers kept.
    restarts
        Of k-means: from 10 on small networks down to 1.

    References
    ----------
    .. [1] Tang, Wang and Liu (2009). IEEE International Conference on Data Mining.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.detect(gcfm.example_path(), 4, method=PMM(directions=6)).embedding.shape[1]
    3
    """

    directions: int | Auto = "auto"
    unit_rows: bool | Auto = "auto"
    restarts: int | Auto = "auto"

    name: ClassVar[str] = "pmm"
    needs_k: ClassVar[bool] = True
    accepts: ClassVar[frozenset[str]] = frozenset({"layer_weights"})
    signed: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_counts(self, "directions", "restarts")
        one_of("unit_rows", self.unit_rows, True, False, "auto")

    def fit(self, layers: Layers, options: Options, rng: np.random.Generator) -> Found:
        n, k = layers.n_nodes, options.n_communities or 1
        count = 2 * k if self.directions == "auto" else self.directions
        check_memory(self.name, (len(layers.copy_node) + 5 * n) * min(max(count, k), n))
        factors = [
            _structure(layer, count, rng, stage(options.report, "Embedding the layers", s, len(layers) + 1))
            for s, layer in enumerate(layers)
        ]
        report = stage(options.report, "Finding what the layers share", len(layers), len(layers) + 1)
        values, embedding = leading(Symmetric(n, factors=factors), max(k - 1, 1), rng, report)
        embedding[:, values <= 1e-5] = 0
        scalings = [False, True] if self.unit_rows == "auto" else [bool(self.unit_rows)]
        tried = [
            clustered(unit_rows(embedding) if scaled else embedding, k, self.restarts, rng, options.report)
            for scaled in scalings
        ]
        best = most_modular(layers, [membership for membership, _ in tried])
        return Found(*tried[best], embedding=embedding, chosen={"directions": int(count), "unit_rows": scalings[best]})


def _structure(layer: Slice, count: int, rng: np.random.Generator, report: Callable[[float], None]) -> Factor:
    matrix = layer_modularity_matrix(layer)
    expected = Factor(np.arange(matrix.n), matrix.degrees.toarray().astype(np.float32), -matrix.resolution)
    values, vectors = leading(Symmetric(matrix.n, matrix.links, [expected]), count, rng, report)
    # The largest weight is 1. Anything below this is round-off around the eigenvalue 0, whose vectors are arbitrary.
    return Factor(layer.nodes, vectors.compress(values > 1e-5 * max(values[0], 1), axis=1), layer.weight)
