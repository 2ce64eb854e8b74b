"""The default mode's word on layers that do not share one partition."""

import numpy as np
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.common.text import clipped
from gcfm.core.multiplex import Multiplex
from gcfm.model.changing.likeness import Likeness
from gcfm.model.learner import Learner

_TO_TRY = 'If they are steps in time, try mode="temporal" (--mode temporal), and otherwise mode="per-layer".'
_MOST_SORTED = 300  # Sorting the layers by likeness takes cubic time.
_NAMED = 3
_LEAST_WIDTH = 16  # The directions that tell the layers apart come after those that they share.


def notice(network: Multiplex, learner: Learner, layers: list[int]) -> str:
    """A sentence that names the mode to try if two sets of layers group the nodes differently, and else nothing."""
    used, layer = np.unique(layers, return_inverse=True)
    if learner.graph.n_layers < len(layers) or len(used) < 2:  # layers whose weights were given are added up
        return ""
    side = np.bincount(layer, learner.encoding.conflicting) > 0
    if not side.any() or side.all():
        x = learner.encoding.x[:, : max(learner.encoding.directions_above(2), _LEAST_WIDTH)]
        likeness = Likeness.of(learner.graph, x, layer.tolist(), len(used))
        orders = [np.arange(len(used)), *([likeness.order(0 * used)] if len(used) <= _MOST_SORTED else [])]
        cuts = [likeness.best_cut(order) for order in orders]
        # To choose a side for each layer costs more than to choose a step in time.
        side, z, correlation = max(cuts, key=lambda cut: cut[1] ** 2 - 2 * np.log(len(used)) * _changes(cut[0]))
        if z**2 - 2 * np.log(len(used)) * _changes(side) < tuning.SIGNIFICANT**2 or correlation > tuning.ALIKE:
            return ""
    fewer = used[side if 2 * side.sum() <= len(side) else ~side]
    names = ", ".join(repr(clipped(network.layers[s].name, 30)) for s in fewer[:_NAMED])
    names += f" and {len(fewer) - _NAMED:,} more" if len(fewer) > _NAMED else ""
    return f" The layers disagree: {names} group{'s' * (len(fewer) == 1)} the nodes otherwise than the rest. {_TO_TRY}"


def _changes(side: NDArray[np.bool_]) -> int:
    return int(np.count_nonzero(side[1:] != side[:-1]))
