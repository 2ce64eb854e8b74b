"""The default method's settings, and its entry point from a network to a result."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray

from gcfm.blockmodel.edges import prepare
from gcfm.common.checks import whole_number
from gcfm.compute.neural import find_device
from gcfm.compute.parallel import on_compile, thread_budget
from gcfm.core import footprint
from gcfm.core.multiplex import Multiplex
from gcfm.core.view_network import ViewNetwork
from gcfm.errors import InputError
from gcfm.methods import OPTIONAL, Options
from gcfm.model.attributes import Attributes
from gcfm.model.changing.notice import notice
from gcfm.model.changing.tracking import track
from gcfm.model.learner import Architecture, Learner
from gcfm.model.search.consensus import Consensus
from gcfm.model.search.constraints import Fixed, without_small_components
from gcfm.model.search.pipeline import Communities, find_communities
from gcfm.model.search.placement import place_all
from gcfm.result import Result

# The communities, the nodes that they are of, and the weight of each layer.
_Found = tuple[Communities, NDArray[np.intp], NDArray]


@dataclass(frozen=True, kw_only=True)
class GCFM(Architecture):
    """The graph convolutional fusion model, with a stochastic block model as its target. Pass one to `gcfm.detect`.

    Parameters
    ----------
    width
        The most dimensions of the encodings. Small networks use fewer.
    depth
        The number of scales, that is, steps of convolution.
    pretraining_steps, self_training_steps
        Mini-batches spent on reconstructing edges, and on self-training.
    autoencoder, fusion, self_training
        The classes of the three parts. A subclass takes the same arguments as the class that it replaces.
    consensus
        The class that turns several readings into one answer where the block model does not fit.

    References
    ----------
    .. [1] Cai and Wang (2023). Data Mining and Knowledge Discovery 37:1518-1547.
    .. [2] Karrer and Newman (2011). Physical Review E 83:016107.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.detect(gcfm.example_path(), method=GCFM(width=8)).embedding.shape[1]
    8
    """

    consensus: type[Consensus] = Consensus

    name: ClassVar[str] = "gcfm"
    needs_k: ClassVar[bool] = False
    accepts: ClassVar[frozenset[str]] = frozenset(OPTIONAL)

    def __post_init__(self) -> None:
        for setting, least in ("width", 1), ("depth", 1), ("pretraining_steps", 0), ("self_training_steps", 0):
            whole_number(setting, getattr(self, setting), least)

    def run(self, network: Multiplex, options: Options) -> Result:
        """Find the communities of a network, with options that `gcfm.detect` has checked against it."""
        if options.mode:
            return track(network.without_views() if isinstance(network, ViewNetwork) else network, options, self.run)
        device = find_device(options.device)
        footprint.check(network, self.width, self.depth)
        with thread_budget(options.threads), on_compile(options.report):
            torch.set_num_threads(1)  # the work is spread in blocks instead: see `gcfm.compute.parallel.each`
            options.report("Encoding the layers", 0.0)
            search = self._by_views if isinstance(network, ViewNetwork) else self._by_edges
            found, nodes, weights = search(network, options, device)
            placed, membership, embedding, hierarchy = place_all(network.n_nodes, nodes, found, options)

        return Result.from_membership(
            network,
            placed,
            membership,
            embedding,
            weights,
            has_structure=found.strength != "none",
            strength=found.strength,
            verdict=found.verdict,
            losses=found.losses,
            method=self.name,
            seed=options.seed,
            hierarchy=hierarchy.spread_over(placed, network.n_nodes),
            feature_weight=None if options.features is None else found.feature_weight,
        )

    def _by_edges(self, network: Multiplex, options: Options, device: torch.device) -> _Found:
        kept, note = without_small_components(network, options)
        edges, nodes, layers = prepare(kept, options.layer_weights)
        rng, features = np.random.default_rng(options.seed), options.features
        learner = Learner(self, edges, rng, device)
        # Attributes draw from a generator of their own, so that useless ones leave no trace in the result.
        attributes = Attributes(features, nodes, learner.graph, self.width, rng.spawn(1)[0]) if features else None
        found = find_communities(learner, self.consensus, attributes, _fixed(options, nodes), options)
        note += notice(network, learner, layers) if found.strength != "none" else ""
        weights: NDArray | None = options.layer_weights
        if weights is None:
            volume = np.bincount(layers, learner.graph.volume, network.n_layers)
            weights = np.bincount(layers, found.layer_weights * learner.graph.volume, network.n_layers)
            weights = weights / np.maximum(volume, 1e-9)
        return replace(found, verdict=found.verdict + note), nodes, weights

    def _by_views(self, network: Any, options: Options, device: torch.device) -> _Found:
        # These load Faiss and scikit-learn, for which an ordinary network should not wait.
        from gcfm.model.multiview.clusters import find_clusters
        from gcfm.model.multiview.joint_space import join

        if options.features:
            raise InputError("views take no features; give those to gcfm.from_views as one more view")
        rng = np.random.default_rng(options.seed)
        joint = join(network.views, options.layer_weights, rng)
        learner = Learner(self, joint.edges(), rng, device, encoding=joint.encoding(self.width, rng))
        found = find_clusters(joint, learner, self.consensus, _fixed(options, joint.nodes), options)
        return found, joint.nodes, joint.weights


def _fixed(options: Options, nodes: NDArray[np.intp]) -> Fixed:
    return Fixed.of(np.full(len(nodes), -1, np.int32) if options.fixed is None else options.fixed[nodes])
