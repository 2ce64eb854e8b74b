"""Gibbs sampling of whole histories: a node's labels in all layers are drawn at once, given those of its neighbours.

The votes are those of `gcfm.blockmodel.sweep`, and the prior is `Markov` with `Flows`. Each history is filtered
forward and sampled backward over the communities that got a vote in it, and one more that stands for all others.
"""

from itertools import pairwise

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.copies import Copies
from gcfm.blockmodel.counts import Counts
from gcfm.blockmodel.flows import Flows
from gcfm.blockmodel.likelihood import Beta, Likelihood
from gcfm.blockmodel.markov import Markov
from gcfm.blockmodel.sampler import Posterior, Sampler
from gcfm.blockmodel.sweep import Ballot, Candidates, Weighed, add_mass, no_candidates, normalised
from gcfm.clustering.groups import Labels, members
from gcfm.compute.parallel import helper, kernel, spread
from gcfm.core.memberships import indicator

_BATCHES = 16  # The histories of a batch are drawn together, as if they shared no edge.
_MOST_OPTIONS = 32  # Beyond these, a history takes in only the present and the best community of each of its copies.
_SLOTS = 4  # communities whose probability is kept for each copy
_NEVER = 1e-30  # the least odds, so that no product of two underflows


class HistorySampler:
    """Draws the labels of `Copies`, and refits the block rates and the hazards as they change (stochastic EM).

    Attributes
    ----------
    labels
        The present draw.
    factor
        For each of `Copies.later`, the Bayes factor in the latest sweep for having drawn its community afresh.
    flows
        Those of the latest sweep.
    """

    def __init__(self, copies: Copies, labels: Labels, beta: Beta, rng: np.random.Generator) -> None:
        graph = copies.graph
        self.copies, self.labels, self.rng = copies, labels, rng
        self.markov, self.factor = Markov(copies, labels), np.ones(len(copies.later))
        self.sampler = Sampler(graph, graph.equal_weights, np.zeros(graph.n_layers, bool), rng)
        self.sampler.beta, self.sampler.affinities = beta, False
        self._weighed = Weighed.room_for(np.diff(graph.node_start) + 1)
        self._by_step = members(copies.step, copies.n_steps)
        batch = rng.permutation(len(copies.start) - 1).astype(np.int32) % _BATCHES
        parts = (members(batch, _BATCHES), members(np.repeat(batch, np.diff(copies.start)), _BATCHES))
        self._batches = list(zip(*([order[a:b] for a, b in pairwise(start)] for order, start in parts), strict=True))

    def fit(self, labels: Labels | None = None, k: int | None = None) -> Likelihood:
        """The likelihood of these labels, or of the present ones."""
        labels = self.labels if labels is None else labels
        return Likelihood(Counts.of(self.copies.graph, labels, k), self.sampler.beta, affinities=False)

    def discount_cliques(self) -> None:
        """See `Sampler.discount_cliques`."""
        self.sampler.discount_cliques(Posterior.certain(self.labels))

    def run(self, sweeps: int) -> None:
        """Sweep, and refit the hazards after each."""
        for _ in range(sweeps):
            self.sweep(no_candidates(len(self.labels), 0), int(self.labels.max()) + 1)
            self.markov.refit(self.factor)

    def membership(self, sweeps: int) -> sp.csr_array:
        """Copies x communities: the probabilities, averaged over some sweeps.

        What a row lacks of 1 is the chance of a community that got no vote. The last draw is never ruled out.
        """
        record, k = no_candidates(len(self.labels), _SLOTS), int(self.labels.max()) + 1
        for _ in range(sweeps):
            self.sweep(record, k)
        return normalised(record, k + 1)[:, :k] + 1e-9 * indicator(self.labels, k)

    def sweep(self, record: Candidates, k: int) -> None:
        """Redraw every history, and add the probabilities to `record`, where k stands for any that got no vote."""
        copies, graph, labels, model, discount = (
            self.copies,
            self.copies.graph,
            self.labels,
            self.fit(),
            self.sampler.discount,
        )
        # The prior has the communities' sizes at each step, which is all that a single copy's activity could tell.
        votes = model.votes
        ballot = Ballot(graph, votes._replace(per_activity=0 * votes.per_activity), discount, labels)
        degree = model.counts.totals.degree
        usual_charge = (ballot.charge[:, :, 0] * degree).sum(0) / degree.sum(0)
        unvoted = np.bincount(graph.copy_node, -discount * graph.copy_degree * usual_charge[graph.copy_layer])

        size = copies.sizes(labels, k)
        share, kept, factor = size / size.sum(1, keepdims=True), np.zeros(len(labels)), np.ones(len(labels))
        kept[copies.later], self.flows = self.markov.kept, Flows.of(copies, labels, self.markov.rate, share)
        prior, before = (copies.start, copies.step, kept, share, self.flows[:4]), labels.copy()
        (order, start), step = self._by_step, copies.step
        anyone = before[order[start[step] + (self.rng.random(len(labels)) * np.diff(start)[step]).astype(np.intp)]]
        shared = prior, tuple(self._weighed), unvoted, anyone, self.rng.random(len(labels)), labels, factor, record
        for histories, own in self._batches:
            ballot.weigh(own, labels, self._weighed)
            spread(_draw, 0, len(histories), tuning.CANDIDATES * len(own), histories, *shared)
            ballot.settle(own, before, labels)
        self.factor = factor[copies.later]


@kernel
def _draw(
    low: int,
    high: int,
    histories: NDArray,
    prior: tuple,
    weighed: tuple,
    unvoted: NDArray,
    anyone: NDArray,
    uniform: NDArray,
    labels: NDArray,
    factor: NDArray,
    record: tuple,
) -> None:
    """In the tables, a row is a copy. Column 0 is any community that is not listed, and `anyone`'s label stands in."""
    (start, step, kept, share, flows), (first_option, last_option, option, value), (recorded, mass) = (
        prior,
        weighed,
        record,
    )
    column, listed = np.zeros(share.shape[1], np.intp), np.empty(share.shape[1] + 1, np.int32)
    listed[0] = share.shape[1]
    room, behind, other = np.empty(0), np.empty(len(listed)), np.empty(len(listed))
    for h in histories[low:high]:
        first, n = start[h], start[h + 1] - start[h]
        width = _list_options(first, first + n, weighed, column, listed)
        if len(room) < 3 * n * width:
            room = np.empty(6 * n * width)
        likely, fresh, ahead = room[: 3 * n * width].reshape(3, n, width)

        for t in range(n):
            c, best = first + t, unvoted[first + t]
            for at in range(first_option[c], last_option[c]):
                best = max(best, value[at])
            likely[t, :] = max(np.exp(unvoted[c] - best), _NEVER)
            for at in range(first_option[c], last_option[c]):
                if column[option[at]]:
                    likely[t, column[option[at]]] = max(np.exp(value[at] - best), _NEVER)
            rest, total = 1.0, 0.0
            for a in range(1, width):
                fresh[t, a] = share[step[c], listed[a]]
                rest -= fresh[t, a]
            fresh[t, 0] = rest if rest > 1e-9 else 0.0
            for a in range(width):
                other[a] = ahead[t - 1, a] if t else 0.0
            if t:
                _carry(other, step[c - 1], step[c], flows, column, False)
            for a in range(width):
                # Nobody stays in a community that has ended.
                likely[t, a] *= fresh[t, a] > 0
                ahead[t, a] = (kept[c] * other[a] + (1 - kept[c] + _NEVER) * fresh[t, a]) * likely[t, a]
                total += ahead[t, a]
            for a in range(width):
                ahead[t, a] /= total

        behind[:width], drawn = 1.0, 0
        for t in range(n - 1, -1, -1):
            c, after = first + t, drawn
            # `other` is the chance of going on from each community to the one that was drawn for the next copy.
            other[:width], total = t == n - 1, 0.0
            if t < n - 1:
                other[after] = kept[c + 1]
                _carry(other, step[c], step[c + 1], flows, column, True)
            anyhow = (1 - kept[c + 1] + _NEVER) * fresh[t + 1, after] if t < n - 1 else 0.0
            for a in range(width):
                other[a] = (other[a] + anyhow) * ahead[t, a]
                total += other[a]
            left = uniform[c] * total
            for a in range(width):
                drawn = a if left >= 0 and other[a] > 0 else drawn
                left -= other[a]
            stays = t < n - 1 and drawn == after and share[step[c], labels[c + 1]] > 0
            labels[c] = labels[c + 1] if stays else listed[drawn] if drawn else anyone[c]

            if mass.shape[1]:
                total = 0.0
                for a in range(width):
                    total += ahead[t, a] * behind[a]
                for a in range(width):
                    if ahead[t, a] * behind[a] > 1e-3 * total:
                        add_mass(recorded, mass, c, listed[a], ahead[t, a] * behind[a] / total)
            if t:
                afresh, stayed = 0.0, 0.0
                for a in range(width):
                    behind[a] *= likely[t, a]
                    afresh += fresh[t, a] * behind[a]
                _carry(behind, step[c - 1], step[c], flows, column, True)
                for a in range(width):
                    stayed += ahead[t - 1, a] * behind[a]
                factor[c] = afresh / max(stayed, _NEVER * afresh)
                for a in range(width):
                    behind[a] = kept[c] * behind[a] / afresh + (1 - kept[c] + _NEVER)
        for a in range(1, width):
            column[listed[a]] = 0


@helper
def _carry(values: NDArray, before: int, after: int, flows: tuple, column: NDArray, back: bool) -> None:
    """Take probabilities along the flows from one step to another, or likelihoods `back` against them."""
    start, source, target, share = flows
    low, high = start[before + 1], start[after + 1]
    for at in range(low, high):
        flow = high - 1 - (at - low) if back else at
        a, b = column[source[flow]], column[target[flow]]
        if a and back:
            values[a] += share[flow] * (values[b] - values[a])
        elif a:
            values[b] += share[flow] * values[a]
            values[a] *= 1 - share[flow]


@helper
def _list_options(first: int, stop: int, weighed: tuple, column: NDArray, listed: NDArray) -> int:
    """Give each option of a history a column, from 1 on. Returns the number of columns."""
    (first_option, last_option, option, value), width = weighed, 1
    for c in range(first, stop):
        best = first_option[c]
        for at in range(first_option[c], last_option[c]):
            best = at if value[at] > value[best] else best
        for a in option[first_option[c]], option[best]:
            if not column[a]:
                column[a], listed[width], width = width, a, width + 1
    for c in range(first, stop):
        for at in range(first_option[c], last_option[c]):
            if width < _MOST_OPTIONS and not column[option[at]]:
                column[option[at]], listed[width], width = width, option[at], width + 1
    return width
