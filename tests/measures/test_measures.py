import json

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given, strategies as st
from networks import cliques, from_pairs
from signed import signed_multiplexes
from sklearn import metrics

import gcfm
from gcfm.cli import main


def slow_surplus(network, labels, resolutions):
    """Each layer's sum over pairs, before any division, for labels of nodes x layers. Also its absolute weight."""
    for s, gamma in enumerate(resolutions):
        a, group = network.adjacency(s).toarray(), labels[:, s]
        chance = sum(np.outer(x.sum(1), x.sum(0)) / (x.sum() or 1) for x in (a.clip(min=0), a.clip(max=0)))
        same = ((group[:, None] == group) & (group >= 0)) | np.eye(len(a), dtype=bool)
        yield ((a - gamma * chance) * same).sum(), np.abs(a).sum()


@given(signed_multiplexes(), st.integers(0, 99), st.floats(0, 2), st.booleans())
def test_modularity_with_a_label_per_node_and_layer_matches_its_definition(network, seed, coupling, ordinal):
    rng, n, n_layers = np.random.default_rng(seed), network.n_nodes, network.n_layers
    labels, resolutions = rng.integers(-1, 3, (n, n_layers)), rng.uniform(0, 2, n_layers)
    surplus, volume = np.array(list(slow_surplus(network, labels, resolutions))).T
    coupled = [(s, r) for s in range(n_layers) for r in range(n_layers) if (abs(s - r) == 1 if ordinal else s != r)]
    agreeing = sum(row[s] == row[r] >= 0 for row in labels for s, r in coupled)
    expected = (surplus.sum() + coupling * agreeing) / (volume.sum() + coupling * n * len(coupled))

    rows = [
        (network.nodes[i], network.layer_names[s], labels[i, s]) for i, s in rng.permutation(np.argwhere(labels >= 0))
    ]
    table = pd.DataFrame(rows, columns=["node", "layer", "community"])
    for form in labels, labels.tolist(), table, table.to_dict("list"):
        assert gcfm.modularity(network, form, resolutions, coupling, ordinal=ordinal) == pytest.approx(expected)
    assert gcfm.layer_modularity(network, labels, resolutions) * volume == pytest.approx(surplus, abs=1e-9)


@given(signed_multiplexes(), st.integers(0, 99), st.floats(0, 2), st.floats(0, 2), st.booleans())
def test_with_one_label_per_node_modularity_is_the_sum_of_the_layers_and_a_constant(
    network, seed, resolution, coupling, ordinal
):
    n, n_layers = network.n_nodes, network.n_layers
    constant = coupling * n * (n_layers - 1) * (2 if ordinal else n_layers)
    for labels in np.random.default_rng(seed).integers(0, 3, (2, n)):
        copies = np.tile(labels[:, None], n_layers)
        surplus, volume = np.array(list(slow_surplus(network, copies, [resolution] * n_layers))).T
        assert gcfm.layer_modularity(network, labels, resolution) * volume == pytest.approx(surplus, abs=1e-9)
        for form in labels, copies:
            score = gcfm.modularity(network, form, resolution, coupling, ordinal=ordinal)
            assert score * (volume.sum() + constant) - constant == pytest.approx(surplus.sum(), abs=1e-9)


def test_modularity_of_the_authors_sample(data):
    network = gcfm.read(data / "gcfm_mlfr200_mu035" / "edges.csv")
    truth = pd.read_csv(data / "gcfm_mlfr200_mu035" / "labels.csv", dtype=str).set_index("node").label
    truth = truth[[str(node) for node in network.nodes]]
    merged = truth.where(~truth.map(truth.value_counts()).isin([57, 50]), "merged")
    scores = [
        gcfm.modularity(network, labels, coupling=omega) for labels, omega in ((truth, 1), (truth, 0), (merged, 1))
    ]
    assert scores == pytest.approx([0.71704, 0.62927, 0.61274], abs=5e-6)


def test_two_hostile_camps_score_more_than_one():
    network = gcfm.read(2 * cliques(3, 3) + np.eye(6) - 1)
    assert gcfm.modularity(network, [0, 0, 0, 1, 1, 1]) == pytest.approx(0.5)
    assert gcfm.modularity(network, [0] * 6) == pytest.approx(0)


def test_score_takes_a_label_per_node_and_layer(write, capsys):
    pairs = "ab", "bc", "ac", "de", "ef", "df"
    edges = write("source,target,layer\n" + "".join(f"{a},{b},{s}\n" for s in "xyz" for a, b in pairs))
    labels = np.array([list("ppp")] * 3 + [list("qrq")] * 3)
    rows = "".join(f"{node},{s},{labels[i, at]}\n" for i, node in enumerate("abcdef") for at, s in enumerate("xyz"))
    partition = write(f"node,layer,community\n{rows}stranger,x,p\n", "partition.csv")

    def score(*options):
        status = main(["score", str(edges), str(partition), "--per-layer", "--json", *map(str, options)])
        out, err = capsys.readouterr()
        return err if status else json.loads(out)

    assert score("--coupling", 1)["modularity"] == pytest.approx((18 + 24) / (36 + 36))
    assert score("--coupling", 1, "--ordinal")["modularity"] == pytest.approx((18 + 12) / (36 + 24))
    assert score("--resolution", "y=2")["layer_modularity"] == pytest.approx({"x": 0.5, "y": 0, "z": 0.5})
    facts = score("--truth", write("node,label\na,1\nd,2\n", "truth.csv"))
    assert [facts[name] for name in ("communities", "not_in_network", "compared", "purity")] == [3, 1, 6, 1]
    assert "2 resolutions for 3 layers" in score("--resolution", "1,2")
    partition.write_text("node,layer,community\na,x,1\na,x,2\n")
    assert "'a' has two labels in the layer 'x'" in score()
    partition.write_text("node,layer,community\na,x,1\na,w,2\n")
    assert "line 3: the network has no layer 'w'" in score()


def slow_convolution(network, s):
    a = network.adjacency(s).toarray()
    a = a + a.T if network.layers[s].directed else a
    a = a / (np.abs(a[a != 0]).mean() if a.any() else 1) + np.eye(len(a))
    return a / np.sqrt(np.outer(np.abs(a).sum(1), np.abs(a).sum(1)))


@given(signed_multiplexes(), st.integers(0, 99), st.sampled_from(["identity", "dense", "sparse"]))
def test_the_encoding_distance_matches_its_definition_and_keeps_within_its_bound(network, seed, form):
    rng, n = np.random.default_rng(seed), network.n_nodes
    x = np.eye(n) if form == "identity" else rng.normal(size=(n, 3))
    encoding = {"identity": None, "dense": x, "sparse": sp.csr_matrix(x)}[form]
    first, second = 0, network.n_layers - 1
    p, q = slow_convolution(network, first), slow_convolution(network, second)
    distance = gcfm.encoding_distance(network, first, network.layer_names[second], encoding)
    assert distance == pytest.approx(np.linalg.norm((p - q) @ x, axis=1), abs=1e-9)

    terms, length = gcfm.encoding_bound(network, first, second, encoding), np.linalg.norm
    for i in range(n):
        common = [u for u in range(n) if u != i and p[i, u] and q[i, u]]
        other = [v for v in range(n) if v != i and v not in common]
        degree = abs(p[i, i] - q[i, i]) * length(x[i])
        shared = sum(abs(p[i, u] - q[i, u]) * length(x[u]) for u in common)
        apart = length(p[i, other] @ x[other]) + length(q[i, other] @ x[other])
        assert [column[i] for column in terms.values()] == pytest.approx(
            [degree, shared, apart, degree + shared + apart]
        )
    assert (distance <= terms["bound"] + 1e-12).all()


def test_the_bound_can_be_reached():
    network = gcfm.read([from_pairs(3, [(0, 1)]), from_pairs(3, [(0, 2)])])
    opposite = [[0], [1], [-1]]
    assert gcfm.encoding_distance(network, 0, 1, opposite)[0] == pytest.approx(1)
    assert gcfm.encoding_bound(network, 0, 1, opposite)["bound"][0] == pytest.approx(1)


@pytest.mark.parametrize(
    ("measure", "arguments", "message"),
    [
        ("modularity", [np.zeros((2, 3))], "takes 3 rows and 2 columns"),
        ("modularity", [{"node": [0]}], "columns node, layer and community"),
        ("modularity", [{"node": [7], "layer": [0], "community": [1]}], "no node 7"),
        ("modularity", [[0, 0, 1], [1, -1]], "not negative"),
        ("modularity", [[0, 0, 1], {"nowhere": 2}], "no layer 'nowhere'"),
        ("encoding_distance", [0, 2], "no layer at position 2"),
        ("encoding_bound", [0, 1, np.ones(3)], "matrix with 3 rows"),
    ],
)
def test_bad_arguments_are_explained(measure, arguments, message):
    with pytest.raises(gcfm.InputError, match=message):
        getattr(gcfm, measure)(gcfm.read([cliques(3)] * 2), *arguments)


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
