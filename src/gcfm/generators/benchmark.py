"""What a generator returns, and the steps that all generators share: noise layers, absent nodes and limits."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm.common.checks import real_number, whole_number
from gcfm.core.limits import check_size
from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError
from gcfm.generators.blocks import Ends, block_edges

# Of edges, and of nodes x layers. Both ends of every edge of a layer must be countable in 32 bits.
LARGEST = 1_000_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Benchmark:
    """A generated network and its truth.

    Attributes
    ----------
    network
        Undirected and unweighted. Its nodes are 0, 1, ...; its layers ``layer1``, ... and then ``noise1``, ...
    labels
        Each node's true community.
    layer_labels
        Layers x nodes: the community in each layer. -1 where the node is absent, and throughout a noise layer.

    Examples
    --------
    >>> import gcfm
    >>> list(gcfm.generators.mlfr(200).truth_table())
    ['node', 'label']
    """

    network: Multiplex
    labels: NDArray[np.int32]
    layer_labels: NDArray[np.int32]

    @property
    def n_communities(self) -> int:
        return int(np.count_nonzero(np.bincount(self.labels)))

    @property
    def mixing(self) -> float:
        """The measured share of edges that join two communities of their layer. Noise layers are left out."""
        between = within = 0
        for layer, labels in zip(self.network.layers, self.layer_labels, strict=True):
            a, b = labels[layer.source], labels[layer.target]
            between += int(np.count_nonzero(a != b))
            within += int(np.count_nonzero((a == b) & (a >= 0)))
        return between / max(between + within, 1)

    def truth_table(self) -> dict[str, Any]:
        """The columns node and label, for `gcfm.write`. ``--truth`` reads such a file."""
        return {"node": np.arange(len(self.labels)), "label": self.labels}

    def layer_truth_table(self) -> dict[str, Any]:
        """The columns node, layer and label, with a row wherever a node has a community in a layer."""
        layer, node = np.nonzero(self.layer_labels >= 0)
        names = np.array(self.network.layer_names, object)
        return {"node": node, "layer": names[layer].tolist(), "label": self.layer_labels[layer, node]}

    def __repr__(self) -> str:
        return f"Benchmark({self.network!r}, n_communities={self.n_communities}, mixing={self.mixing:.3f})"


@dataclass(frozen=True)
class Frame:
    """The size of a network to be generated, and what is done to it afterwards. Checked on creation."""

    n_nodes: int
    n_layers: int
    mean_degree: float
    noise_layers: int
    noise_degree: float | None
    absent: float

    def __post_init__(self) -> None:
        n, layers = int(self.n_nodes), whole_number("the number of layers", self.n_layers, 1)
        noisy = whole_number("the number of noise layers", self.noise_layers, 0)
        if self.noise_degree is not None:
            real_number("the mean degree of noise layers", self.noise_degree, 0, n - 1)
        real_number("the share of absent nodes", self.absent, below=1)
        check_size(n, layers + noisy)
        if n * (layers + noisy) > LARGEST:
            raise InputError(
                f"cannot generate {n:,} nodes in {layers + noisy:,} layers; their product may be {LARGEST:,}"
            )
        if (edges := n * (layers * self.mean_degree + noisy * self._noise_degree) / 2) > LARGEST:
            raise InputError(f"cannot generate about {edges:,.0f} edges; the limit is {LARGEST:,}")

    @property
    def _noise_degree(self) -> float:
        return self.mean_degree if self.noise_degree is None else self.noise_degree

    def fill(
        self, layers: Iterable[Ends], labels: NDArray, layer_labels: NDArray, degree: NDArray, rng: np.random.Generator
    ) -> Benchmark:
        """Add noise layers with expected degrees in proportion to `degree`, and take the absent nodes out."""
        n, own = self.n_nodes, rng.spawn(1)[0]  # so that these two options leave the planted layers as they are
        expected = degree * (self._noise_degree / degree.mean())
        noise = (block_edges(expected, np.zeros(n, np.int32), 1.0, own) for _ in range(self.noise_layers))
        by_layer = np.vstack([layer_labels, np.full((self.noise_layers, n), -1)], dtype=np.int32)

        def rows() -> Iterator[tuple[NDArray, NDArray, None]]:
            for row, (source, target) in zip(by_layer, chain(layers, noise), strict=True):
                if self.absent:
                    gone = own.random(n) < self.absent
                    row[gone] = -1
                    stays = ~(gone[source] | gone[target])
                    source, target = source[stays], target[stays]
                yield source, target, None

        names = [f"layer{s + 1}" for s in range(self.n_layers)] + [f"noise{s + 1}" for s in range(self.noise_layers)]
        network = Multiplex.from_layers(range(n), names, rows(), directed=False)
        return Benchmark(network, labels.astype(np.int32), by_layer)
