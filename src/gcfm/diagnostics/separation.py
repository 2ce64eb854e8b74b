"""Which views tell each community apart."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from gcfm.clustering.mixture import Mixture
from gcfm.common.tables import Table
from gcfm.compute.parallel import blocks
from gcfm.core.memberships import indicator
from gcfm.core.partition import Partition
from gcfm.core.view_network import PreparedView, ViewNetwork
from gcfm.errors import InputError


def view_table(result: Partition) -> Table:
    """See `Result.view_table`."""
    if not isinstance(result.network, ViewNetwork):
        raise InputError("this result is of a network that was not made from views, so there is no table of views")
    k, views = result.n_communities, result.network.views
    samples, separation = np.array([_of_view(view, result.labels, k) for view in views]).transpose(1, 2, 0)
    return {
        "community": np.repeat(np.arange(k), len(views)),
        "view": list(result.layer_names) * k,
        "samples": samples.ravel().astype(np.intp),
        "separation": separation.ravel(),
    }


def _of_view(view: PreparedView, labels: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """All communities are taken as equally likely, so that a rare one is judged as a common one is."""
    placed = labels[view.rows] >= 0
    own, rows = labels[view.rows][placed], np.arange(np.count_nonzero(placed))
    size, found = np.bincount(own, minlength=k), np.zeros(k)
    if (present := np.count_nonzero(size)) > 1:
        mixture = Mixture([replace(view, rows=rows, points=view.points[placed])], indicator(own, k))
        for part in blocks(len(rows), 2**20 // k):
            chance = softmax(np.where(size > 0, mixture.log_odds(rows[part]), -np.inf), axis=1)
            found += np.bincount(own[part], chance[np.arange(len(chance)), own[part]], k)
        found = ((found / np.maximum(size, 1) - 1 / present) / (1 - 1 / present)).clip(0)
    return size, np.where(size > 0, found, np.nan)
