"""The shapes of the alluvial diagram (Rosvall and Bergstrom 2010), which the page and the figure both draw."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gcfm.common.text import clipped
from gcfm.core.partition import Partition

_MOST_COLUMNS = 30
_MOST_COMMUNITIES = 60
_GAPS = 0.2  # their share of the height
_THINNEST = 0.001  # share of the nodes in a ribbon that is drawn


class Stratum(NamedTuple):
    """A community in a column. `top` and `height` are shares of the whole height. Community -1 is all small ones."""

    column: int
    community: int
    nodes: int
    top: float
    height: float


class Ribbon(NamedTuple):
    """Nodes that go from a community in this column to one in the next. `start` and `end` are of its upper edge."""

    column: int
    source: int
    target: int
    nodes: int
    start: float
    end: float
    height: float


@dataclass(frozen=True, eq=False)
class Alluvial:
    """A column for each of some `layers`. A node that is silent in one counts where it was, if it is to come back."""

    layers: NDArray[np.intp]
    titles: list[str]
    strata: list[Stratum]
    ribbons: list[Ribbon]
    caveat: str

    @classmethod
    def of(cls, result: Partition, steps: NDArray[np.intp] | None = None) -> Self:
        """By default the columns are spread evenly over time, or there is one for each group of layers."""
        rows, k, caveats, grouped = result.copies, result.n_communities, [], steps is None and result.mode != "temporal"
        if steps is None:
            every = np.flatnonzero(np.diff(rows.group, append=-1)) if grouped else np.arange(len(rows.order))
            steps = every[np.unique(np.linspace(0, len(every) - 1, _MOST_COLUMNS).round().astype(int))]
            if len(steps) < len(every):
                caveats.append(f"Of the {len(every):,} {'groups' if grouped else 'layers'}, {len(steps)} are shown.")
        large = np.argsort(-np.bincount(rows.label + 1)[1:], kind="stable")[:_MOST_COMMUNITIES]
        if len(large) < k:
            caveats.append(f"Grey stands for the {k - len(large):,} smallest communities together.")
        place, until = np.full(k + 1, len(large)), rows.step + 1
        place[large], until[rows.successive[0]] = np.arange(len(large)), rows.step[rows.successive[1]]
        width, columns = len(large) + 1, np.full((len(steps), rows.node.max() + 1), -1, np.int8)
        if grouped:  # a node that is in any layer of a group is in the group
            until = np.maximum(until, np.searchsorted(rows.group, rows.group, side="right")[rows.step])
        for column, t in zip(columns, steps, strict=True):
            here = (rows.step <= t) & (t < until)
            column[rows.node[here]] = place[rows.label[here]]

        flows = np.zeros((len(steps) - 1, width, width), np.intp)
        for flow, (a, b) in zip(flows, pairwise(columns), strict=True):
            np.add.at(flow, (a[(a >= 0) & (b >= 0)], b[(a >= 0) & (b >= 0)]), 1)
        order = np.append(_side_by_side(flows.sum(0)[:-1, :-1]), width - 1)
        size = np.array([np.bincount(column[column >= 0], minlength=width) for column in columns])[:, order]
        flows, names = flows[:, order][:, :, order], np.append(large, -1)[order].tolist()

        unit, gap = (1 - _GAPS) / size.sum(1).max(), _GAPS / max((size > 0).sum(1).max() - 1, 1)
        taken = size * unit + gap * (size > 0)
        top = taken.cumsum(1) - taken + (1 + gap - taken.sum(1, keepdims=True)) / 2
        start, end = (
            top[:-1, :, None] + (flows.cumsum(2) - flows) * unit,
            top[1:, None] + (flows.cumsum(1) - flows) * unit,
        )
        strata = [Stratum(t, names[a], size[t, a], top[t, a], size[t, a] * unit) for t, a in np.argwhere(size)]
        ribbons = [
            Ribbon(t, names[a], names[b], flows[t, a, b], start[t, a, b], end[t, a, b], flows[t, a, b] * unit)
            for t, a, b in np.argwhere(flows > _THINNEST * size.sum(1).max())
        ]
        others = (np.bincount(rows.group)[rows.group[steps]] - 1) * grouped
        titles = [
            clipped(result.layer_names[s], 16) + f" +{n}" * bool(n)
            for s, n in zip(rows.order[steps], others, strict=True)
        ]
        return cls(rows.order[steps], titles, strata, ribbons, " ".join(caveats))

    @property
    def numbered(self) -> list[Stratum]:
        """The strata that get a number: where a community appears, if there is room."""
        shown = {(bar.column, bar.community) for bar in self.strata}
        first = (bar for bar in self.strata if (bar.column - 1, bar.community) not in shown)
        return [bar for bar in first if bar.community >= 0 and bar.height > 0.015]


def _side_by_side(flow: NDArray) -> NDArray[np.intp]:
    """An order of the communities in which those that trade most nodes are neighbours."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(flow) < 3:
        return np.arange(len(flow))
    distance = 1 / (1 + flow + flow.T)
    return leaves_list(linkage(distance[np.triu_indices(len(flow), 1)], "single", optimal_ordering=True))
