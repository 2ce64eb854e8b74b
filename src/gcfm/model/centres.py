"""Groups of nodes in the embedding: where communities start, and where they may be split."""

from __future__ import annotations

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gcfm.model.parallel import kernel, spread
from gcfm.model.partition import Labels, compact, indicator, members

_POWER_STEPS = 6
_TWO_MEANS_STEPS = 3
_LLOYD_STEPS = 4


def means(z: Tensor, labels: Labels) -> Tensor:
    """The mean embedding of each group."""
    centres = indicator(labels).T @ z.cpu().numpy() / np.maximum(np.bincount(labels), 1)[:, None]
    return torch.as_tensor(centres, dtype=z.dtype, device=z.device)


def nearest(z: Tensor, centres: Tensor) -> Labels:
    """The nearest centre of each row."""
    offset = centres.square().sum(1) / -2
    found = [torch.addmm(offset, rows, centres.T).cpu().numpy().argmax(1) for rows in z.split(2048)]
    return np.concatenate(found).astype(np.int32)


def k_means(z: Tensor, k: int) -> Labels:
    """At most k groups, by repeated bisection and then Lloyd's iteration."""
    labels = split_to(z, np.zeros(len(z), np.int32), k)
    for _ in range(_LLOYD_STEPS):
        labels = compact(nearest(z, means(z, labels)))
    return labels


def split_to(z: Tensor, labels: Labels, k: int) -> Labels:
    """Exactly k groups, k <= n, by bisecting those that gain most. A new group takes the next free number."""
    while (missing := k - labels.max() - 1) > 0:
        labels = split(z, labels, missing)
    return labels


def split(z: Tensor, labels: Labels, most: int | None = None) -> Labels:
    """Bisect every group of two or more nodes, or the `most` groups where that removes most scatter."""
    order, start = members(labels, labels.max() + 1)
    size = np.diff(start)
    side, gain = np.zeros(len(labels), np.bool_), np.zeros(len(size))
    steps = _POWER_STEPS, _TWO_MEANS_STEPS
    spread(_bisect, 0, len(size), 16 * len(labels), z.cpu().numpy(), order, start, *steps, side, gain)
    ranked = np.lexsort((-size, -gain))
    chosen = ranked[size[ranked] > 1][:most]
    new = np.arange(len(size), dtype=np.int32)
    new[chosen] = len(size) + np.arange(len(chosen))
    return np.where(side, new[labels], labels)


@kernel
def _bisect(
    low: int, high: int, z: NDArray, order: NDArray, start: NDArray, power: int, two_means: int, side: NDArray, gain: NDArray
) -> None:
    """Two-means within each group, from its principal direction. Equal rows are cut in half by position."""
    for group in range(low, high):
        nodes = order[start[group] : start[group + 1]]
        if len(nodes) < 2:
            continue
        rows = z[nodes]
        rows -= (rows.sum(0) / len(rows)).astype(np.float32)
        direction = rows[(rows * rows).sum(1).argmax()].copy()
        for _ in range(power):
            direction = (rows @ direction) @ rows
            direction /= np.sqrt(direction @ direction) + np.float32(1e-20)
        upper = rows @ direction > 0
        for step in range(two_means + 1):
            count = upper.sum()
            if count == 0 or count == len(rows):
                upper, gain[group] = np.arange(len(rows)) >= len(rows) // 2, 0.0
                break
            total = upper.astype(np.float32) @ rows  # the rows are centred, so the other side adds up to -total
            gain[group] = (total @ total) * (1 / count + 1 / (len(rows) - count))
            if step < two_means:
                upper = rows @ total > (total @ total) * (1 / count - 1 / (len(rows) - count)) / 2
        side[nodes] = upper
