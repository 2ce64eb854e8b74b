import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from networks import cliques, small_multiplexes
from sklearn import metrics

import gcfm


@given(small_multiplexes(), st.integers(0, 99), st.floats(0, 2), st.floats(0, 2))
def test_modularity_matches_its_definition(layers, seed, resolution, coupling):
    network = gcfm.read(layers)
    n, n_layers = network.n_nodes, network.n_layers
    labels = np.random.default_rng(seed).integers(0, 3, n)
    same = labels[:, None] == labels
    dense = [network.adjacency(s).toarray() for s in range(n_layers)]
    surplus = [((a - resolution * np.outer(a.sum(1), a.sum(0)) / (a.sum() or 1)) * same).sum() for a in dense]
    coupled = coupling * n * n_layers * (n_layers - 1)
    total = (sum(surplus) + coupled) / (np.sum(dense) + coupled)
    assert gcfm.modularity(network, labels, resolution, coupling) == pytest.approx(total)
    by_layer = [part / (a.sum() or 1) for part, a in zip(surplus, dense, strict=True)]
    assert gcfm.layer_modularity(network, labels, resolution) == pytest.approx(by_layer)


def test_unlabelled_nodes_are_communities_of_their_own():
    network = gcfm.read([cliques(3, 3)] * 2)
    assert gcfm.layer_modularity(network, list("aaabbb")) == pytest.approx([0.5, 0.5])
    assert gcfm.modularity(network, [0, 0, 0, -1, -1, -1]) == gcfm.modularity(network, [0, 0, 0, 1, 2, 3])


@given(
    st.sampled_from([1, 2, 5, 40, 3000]), st.integers(1, 30), st.integers(1, 30), st.floats(0, 1), st.integers(0, 99)
)
def test_agreement_matches_scikit_learn(n, k, other_k, copied, seed):
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, k, n)
    labels = np.where(rng.random(n) < copied, truth, rng.integers(0, other_k, n))
    expected = {
        "nmi": metrics.normalized_mutual_info_score(truth, labels),
        "ami": metrics.adjusted_mutual_info_score(truth, labels),
        "ari": metrics.adjusted_rand_score(truth, labels),
        "purity": metrics.cluster.contingency_matrix(truth, labels).max(0).sum() / n,
        "compared": n,
    }
    assert gcfm.agreement(truth, labels) == pytest.approx(expected, abs=1e-7)


def test_partitions_that_cannot_be_compared_are_refused():
    with pytest.raises(gcfm.InputError, match="2 labels with 3"):
        gcfm.nmi([0, 1], [0, 1, 1])
    with pytest.raises(gcfm.InputError, match="no node has a label in both"):
        gcfm.nmi([0, -1], [np.nan, 1])
    with pytest.raises(gcfm.InputError, match="2 labels for 3 nodes"):
        gcfm.modularity(gcfm.read(cliques(3)), [0, 1])
