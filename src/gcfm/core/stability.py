"""How far several runs agree with their consensus."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gcfm.common.text import counted


@dataclass(frozen=True, eq=False, repr=False)
class Stability:
    """What changes from seed to seed. Each group of a run is matched to the community that it overlaps most.

    Attributes
    ----------
    node
        For each node, the share of the runs that put it with its community; 0 where it has none.
    community
        For each community, the mean over the runs of its best Jaccard overlap with one of their groups. It falls when
        runs split the community, merge it with another or trade its nodes.
    seeds, n_communities, agreement
        For each run: its seed, its number of communities, and its AMI with the consensus.
    """

    node: NDArray[np.float64]
    community: NDArray[np.float64]
    seeds: tuple[int, ...]
    n_communities: NDArray[np.intp]
    agreement: NDArray[np.float64]

    @property
    def runs(self) -> int:
        return len(self.seeds)

    def __repr__(self) -> str:
        return f"Stability({counted(self.runs, 'run')}, mean AMI with the consensus {self.agreement.mean():.3f})"
