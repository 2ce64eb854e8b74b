"""The finest partition that the edges support. The embedding proposes groups, and the block model weighs them."""

import numpy as np
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.borders import merge_unsupported
from gcfm.blockmodel.encoding import Encoding
from gcfm.blockmodel.graph import Graph
from gcfm.blockmodel.sampler import Posterior, Sampler
from gcfm.clustering import k_means
from gcfm.clustering.groups import Labels, intersect
from gcfm.common.progress import Progress
from gcfm.compute.sparse import Block


def grow(
    graph: Graph, encoding: Encoding, z: Block, rng: np.random.Generator, report: Progress = lambda *_: None
) -> tuple[Sampler, Posterior]:
    """Start from k-means on z, then split every community and merge back what does not hold, until none are gained."""
    sampler = Sampler(graph, encoding.layer_weights, encoding.conflicting, rng)
    informative = encoding.directions_above(2)
    n_seeds = max(2 * informative + 4, min(tuning.LEAST_SEEDS, graph.n_nodes // 16))
    crowded = informative == encoding.x.shape[1]  # every dimension is in use, so there are more communities than that
    n_seeds = max(n_seeds, crowded * int(graph.n_nodes**0.5))
    seeds = k_means.bisecting(z, min(n_seeds, graph.n_nodes // 3))
    posterior = _settle(intersect(graph.component, seeds), sampler)

    # When most of the seeds or of the splits have held, many communities are still to come: split into four.
    twice, to_go, done = crowded and posterior.k > tuning.MOSTLY * n_seeds, 0.3, False
    untried, triangles = np.ones(graph.n_nodes, bool), sampler.triangles(posterior).z
    while not done:
        report("Splitting and merging", 0.6 - to_go)
        proposed = k_means.split(z, posterior.labels, among=untried)
        if twice and 8 * proposed.max() < graph.n_nodes:
            proposed = k_means.split(z, proposed, among=untried)
        earlier, posterior = posterior, _settle(proposed, sampler, posterior.k)
        before, untried = earlier.k, _changed(earlier.labels, posterior.labels)
        done = posterior.k - before <= tuning.SETTLED * max(before - graph.component.max(), 0)
        twice, to_go = posterior.k - before > tuning.MOSTLY * (proposed.max() + 1 - before), to_go * 0.6

        # Triangles that splitting does not explain mean that the block model will not fit, however far it goes.
        unexplained, triangles = triangles, sampler.triangles(posterior).z
        done |= (
            encoding.significant
            and not twice
            and triangles >= tuning.MOSTLY * unexplained
            and not sampler.fits(posterior)
        )
    # Many splits were tried, so with no hidden edges to speak for them they must pay a surcharge, on several draws.
    for _ in range(0 if encoding.predicts_edges else tuning.ROUNDS):
        if posterior.k > 1:
            posterior = _settle(sampler.draw(posterior, tuning.FINAL_EFFORT), sampler, surcharge=tuning.DECISIVE)
    return sampler, posterior


def _changed(before: Labels, after: Labels) -> NDArray[np.bool_]:
    """For each node, whether its community is a new one. Splitting the same nodes again would only fail again."""
    both = intersect(before, after)
    shared = np.bincount(both)[both]
    same = shared > (1 - tuning.SETTLED) * np.maximum(np.bincount(before)[before], np.bincount(after)[after])
    return (np.bincount(after, same) == 0)[after]


def _settle(start: Labels | Posterior, sampler: Sampler, had: int = 0, surcharge: float = 0.0) -> Posterior:
    """Let nodes move and unsupported communities merge, in turn, until few go or as many are left as it `had`."""
    while True:
        drawn = sampler.draw(start, tuning.SEARCH_EFFORT)
        posterior = merge_unsupported(drawn, sampler, surcharge)
        sampler.affinities = int((sampler.graph.edges.sparsity > 0.5).sum()) > 1 and sampler.fits(posterior)
        if not sampler.unmute(posterior) and (posterior.k >= (1 - tuning.SETTLED) * drawn.k or posterior.k == had):
            return posterior
        start = posterior
