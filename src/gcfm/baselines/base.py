"""What the baselines and GCFM as published share: the way from a network to a result, and the checks of settings."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.baselines.layer_matrices import Layers
from gcfm.clustering.k_means import unit_rows
from gcfm.common.checks import whole_number
from gcfm.common.progress import Progress
from gcfm.compute import memory
from gcfm.compute.parallel import on_compile, thread_budget
from gcfm.core.layer_partition import LayerPartition
from gcfm.core.multiplex import Multiplex
from gcfm.errors import GcfmError, InputError
from gcfm.methods import Options
from gcfm.result import Result

Auto = Literal["auto"]

# OpenMP's threads do not survive a fork, and PyTorch would wait for them forever in the child.
_LOADED_IN = os.getpid()


@dataclass(frozen=True, eq=False)
class Found:
    """A method's answer for the nodes and layers of a `Layers`. None stands for what the method does not learn."""

    membership: sp.csr_array
    verdict: str
    losses: dict[str, list[float]] = field(default_factory=dict)
    embedding: NDArray | None = None
    layer_weights: NDArray | None = None
    chosen: dict[str, float | bool] = field(default_factory=dict)  # what settings left at "auto" came to
    copy_labels: NDArray | None = None  # a community for each of `Layers.copy_node`
    temporal: bool = False  # whether those were coupled as steps in time


class LayerwiseMethod(ABC):
    """A `gcfm.methods.Method` that works on `Layers`. None of them tests whether there is any structure to find."""

    name: ClassVar[str]
    needs_k: ClassVar[bool]
    accepts: ClassVar[frozenset[str]]
    signed: ClassVar[bool] = False

    @abstractmethod
    def fit(self, layers: Layers, options: Options, rng: np.random.Generator) -> Found:
        """The method itself."""

    def run(self, network: Multiplex, options: Options) -> Result:
        """Find the communities of a network, with options that `gcfm.detect` has checked against it."""
        options.report("Preparing the layers", 0.0)
        layers = Layers.of(network, options)
        for layer in layers:
            if not self.signed and network.layers[layer.index].signed:
                raise InputError(
                    f"the method {self.name} cannot use negative weights, which layer "
                    f"{network.layer_names[layer.index]!r} has; gcfm, pmm and genlouvain can"
                )
        with thread_budget(options.threads if os.getpid() == _LOADED_IN else 1), on_compile(options.report):
            found = self.fit(layers, options, np.random.default_rng(options.seed))

        weights = np.zeros(network.n_layers)
        weights[[layer.index for layer in layers]] = (
            [layer.weight for layer in layers] if found.layer_weights is None else found.layer_weights
        )
        return Result.from_membership(
            network,
            layers.placed,
            found.membership,
            np.empty((layers.n_nodes, 0)) if found.embedding is None else unit_rows(found.embedding),
            weights,
            _by_layer(layers, found),
            has_structure=None,
            verdict=found.verdict,
            losses=found.losses,
            method=self.name,
            seed=options.seed,
            settings=found.chosen,
        )


def _by_layer(layers: Layers, found: Found) -> LayerPartition | None:
    if found.copy_labels is None:
        return None
    order, node = np.array([layer.index for layer in layers]), layers.placed[layers.copy_node]
    layer, unknown = np.repeat(order, [len(layer.nodes) for layer in layers]), np.full(len(order), np.nan)
    return LayerPartition(
        node, layer, found.copy_labels.astype(np.intp), np.ones(len(node)), order, unknown, found.temporal
    )


def stage(report: Progress, name: str, number: int, total: int) -> Callable[[float], None]:
    """Reports how much is done of one of `total` equal stages, which together are nine tenths of the job."""
    return lambda done: report(name, 0.9 * (number + done) / total)


def affordable(setting: int | Auto, budget: float, cost: float, least: int, most: int) -> int:
    """The setting as given or, for "auto", how often `cost` fits in `budget`, kept between `least` and `most`."""
    return int(np.clip(budget // cost, least, most)) if setting == "auto" else int(setting)


def check_counts(method: object, *names: str) -> None:
    for name in names:
        if getattr(method, name) != "auto":
            whole_number(f'{name}, unless it is "auto",', getattr(method, name), 1)


def check_memory(method: str, numbers: int) -> None:
    """Refuse a run whose dense arrays, of this many numbers in single precision, cannot fit."""
    if (wanted := 4 * numbers) > (room := memory.available()):
        raise GcfmError(
            f"the method {method} needs about {memory.amount(wanted)} of memory here, and {memory.amount(room)} is "
            "free; ask for fewer communities, or use gcfm, genlouvain or mdlpa"
        )
