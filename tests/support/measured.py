"""Views with known groups."""

import numpy as np


def view(groups, width, gap, rng):
    """Normal noise around centres that are `gap` standard deviations from each other."""
    centres = np.linalg.qr(rng.standard_normal((width, width)))[0] * gap / np.sqrt(2)
    return centres[groups] + rng.standard_normal((len(groups), width))


def counts(groups, width, level, rng):
    """Counts whose depth differs between samples."""
    rates = rng.lognormal(level, 1, width) * rng.lognormal(0, 0.8, (groups.max() + 1, width))[groups]
    return rng.poisson(rates * rng.lognormal(0, 0.5, (len(groups), 1)))
