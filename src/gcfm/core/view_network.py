"""A network that was made from measurements, and still holds them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gcfm.core.multiplex import Multiplex


@dataclass(frozen=True, eq=False)
class PreparedView:
    """One set of measurements, prepared so that distances between its samples mean something.

    Attributes
    ----------
    rows
        The positions among the network's nodes of the samples that the view has, in rising order.
    points
        Those samples x at most 50 components, with a mean square distance of 1 from their centre.
    correlated
        Whether the view's columns have more in common than independent ones would.
    """

    rows: NDArray[np.intp]
    points: NDArray[np.float32]
    correlated: bool


@dataclass(frozen=True, eq=False, repr=False)
class ViewNetwork(Multiplex):
    """What `gcfm.from_views` returns: a `Multiplex` whose layers link each sample to its nearest in one view.

    Attributes
    ----------
    views
        For each layer, the `PreparedView` behind it. The default method reads these; the others read only the layers.
    """

    views: tuple[PreparedView, ...] = ()

    def with_views(self, names: Sequence[str]) -> Self:
        """The same samples with only these views."""
        kept = sorted(set(map(self.layer_index, names)))
        layers, views = tuple(self.layers[s] for s in kept), tuple(self.views[s] for s in kept)
        left_out = tuple(f"view {name}: " for name in self.layer_names if name not in names)
        return replace(
            self, layers=layers, views=views, notes=tuple(x for x in self.notes if not x.startswith(left_out))
        )

    def without_views(self) -> Multiplex:
        """The neighbour graphs as an ordinary network."""
        return Multiplex(**{name: value for name, value in vars(self).items() if name != "views"})
