"""The baselines that need no PyTorch, against slow and obvious versions of themselves."""

import subprocess
import sys
from itertools import product

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, strategies as st
from networks import cliques, small_multiplexes
from planted import planted

import gcfm
from gcfm.baselines import CSNMF, MDLPA, PMM, GenLouvain, genlouvain
from gcfm.baselines.layer_matrices import Layers, copies_modularity_matrix
from gcfm.baselines.mdlpa import Propagation
from gcfm.clustering import leiden
from gcfm.clustering.modularity_matrix import ModularityMatrix
from gcfm.compute import memory
from gcfm.methods import Options


def prepared(matrices):
    """The baselines' layers, and the same as dense matrices."""
    network = gcfm.read(matrices)
    layers = Layers.of(network, Options())
    return layers, [network.adjacency(s.index).toarray()[np.ix_(layers.placed, layers.placed)] for s in layers]


def dense_modularity_matrix(a):
    plus, minus = (p - np.outer(p.sum(1), p.sum(0)) / (p.sum() or 1) for p in (np.maximum(a, 0), np.maximum(-a, 0)))
    return (plus - minus + (plus - minus).T) / 2


def tied(layers):
    return copies_modularity_matrix(layers, [layer.unit for layer in layers]).contracted(layers.copy_node)


def with_signs(matrices, seed):
    signs = np.triu(np.random.default_rng(seed).choice([1, 1, -1 if seed % 2 else 1], matrices[0].shape), 1)
    return [matrix * (signs + signs.T) for matrix in matrices]


def test_pytorch_is_not_loaded():
    code = (
        "import gcfm, sys\n"
        "for name in 'pmm', 'mdlpa', 'csnmf', 'genlouvain': gcfm.detect(gcfm.example_path(), 4, method=name)\n"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("kind", "bad"),
    [
        (PMM, {"directions": 0}),
        (PMM, {"unit_rows": "yes"}),
        (CSNMF, {"alpha": np.nan}),
        (CSNMF, {"start": "svd"}),
        (MDLPA, {"sweeps": 1.5}),
        (GenLouvain, {"coupling": -1}),
        (GenLouvain, {"restarts": None}),
    ],
)
def test_a_bad_setting_is_named(kind, bad):
    with pytest.raises(gcfm.InputError, match=next(iter(bad))):
        kind(**bad)


@pytest.mark.parametrize("method", ["pmm", "csnmf", GenLouvain(coupling=1)])
def test_a_run_past_the_limit_is_refused(method, monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 10)
    monkeypatch.setattr(genlouvain, "_MOST_COUPLINGS", 10)
    with pytest.raises(gcfm.GcfmError, match=r"iB is free|stops at"):
        gcfm.detect([cliques(4, 4)] * 2, 2, method=method)


def test_pmm_spans_the_directions_of_the_dense_method():
    matrices = [layer.toarray().astype(float) for layer in planted("absent nodes", n=600, k=4)[0]]
    matrices[0] = np.triu(matrices[0]) + np.tril(matrices[1])
    layers, dense = prepared(matrices)
    kept = [np.linalg.eigh(dense_modularity_matrix(a))[1][:, -8:] for a in dense]
    u = np.linalg.svd(np.hstack(kept), full_matrices=False)[0][:, :3]
    u /= np.linalg.norm(u, axis=1, keepdims=True)
    found = gcfm.detect(matrices, 4, method="pmm").embedding[layers.placed]
    assert np.abs(found @ found.T - u @ u.T).mean() < 1e-3


@pytest.mark.parametrize(("published", "regime"), [(PMM(unit_rows=False), "clear"), (CSNMF(alpha=0.5), "absent nodes")])
def test_the_tuned_default_beats_the_published_one_where_that_is_weak(published, regime):
    layers, truth = planted(regime, n=800)
    auto, plain = (gcfm.ami(truth, gcfm.detect(layers, 10, method=m).labels) for m in (published.name, published))
    assert auto > plain + 0.1


def test_csnmf_follows_the_dense_updates():
    matrices = [layer.toarray().astype(float) for layer in planted("clear", n=60, k=3)[0]]
    layers, dense = prepared(matrices)
    rng = np.random.default_rng(5)

    def factorise(y):
        h = np.zeros((len(y), 3))
        h[y.any(1)] = rng.random((y.any(1).sum(), 3), np.float32)
        for _ in range(9):
            h *= 0.5 + 0.5 * (y @ h) / (h @ h.T @ h + 1e-10)
        return h / np.maximum(h.sum(1, keepdims=True), 1e-30)

    normal = [a / np.sqrt(np.maximum(np.outer(a.sum(0), a.sum(0)), 1)) for a in dense]
    h = factorise(sum(y + 0.5 * (own := factorise(y)) @ own.T for y in normal) / (1.5 * len(dense)))
    result = gcfm.detect(matrices, 3, method=CSNMF(alpha=0.5, start="uniform", iterations=9), seed=5)
    shares = result.membership.toarray()[layers.placed]
    assert shares @ shares.T == pytest.approx(h @ h.T, abs=1e-4)
    assert (np.diff(result.losses["consensus"]) < 0).all()


@given(small_multiplexes(), st.sampled_from([1, 40]))
def test_mdlpa_follows_the_voting_rule_written_with_sets(matrices, repeats):
    layers, dense = prepared([matrix for matrix in matrices for _ in range(repeats)])
    n, rng, state = layers.n_nodes, np.random.default_rng(0), Propagation(layers)
    linked = np.array([a + a.T for a in dense])
    d = [
        {u: frozenset(np.flatnonzero(linked[:, v, u]).tolist()) for u in range(n) if linked[:, v, u].any()}
        for v in range(n)
    ]
    base = [{u: np.mean([t <= own for t in set(row.values())]) for u, own in row.items()} for row in d]
    relevant, labels = [], list(range(n))
    for v in range(n):
        mass = {t: sum(base[v][u] for u in d[v] if d[v][u] == t) for t in d[v].values()}
        relevant.append(set().union(*(t for t in mass if np.isclose(mass[t], max(mass.values())))))

    for v in np.tile(rng.permutation(n), 2):
        score = np.zeros(n)
        for u, own in d[v].items():
            score[labels[u]] += base[v][u] * len(relevant[u] & own) / len(relevant[u] | own)
        best = {labels[u] for u in d[v] if np.isclose(score[labels[u]], score.max())}
        assert state.vote(np.array([v]), rng.random(1)) == (labels[v] not in best)
        labels[v] = state.labels[v]
        assert labels[v] in best
        voters = [u for u in d[v] if labels[u] == labels[v]]
        relevant[v] = set().union(*(relevant[u] for u in voters)) & set().union(*(d[v][u] for u in voters))
        assert set(np.flatnonzero(np.unpackbits(state.relevant[v].view(np.uint8), bitorder="little"))) == relevant[v]


def test_mdlpa_says_when_it_was_cut_short():
    assert "had not settled after 1 sweep" in gcfm.detect(planted("sparse")[0], method=MDLPA(sweeps=1)).verdict


@given(small_multiplexes(), st.integers(0, 99))
def test_no_single_move_is_left_that_raises_the_dense_modularity(matrices, seed):
    layers, dense = prepared(with_signs(matrices, seed))
    matrix, n, b = tied(layers), layers.n_nodes, sum(map(dense_modularity_matrix, dense))

    def slow(labels):
        return b[labels[:, None] == labels].sum() / sum(np.abs(a).sum() for a in dense)

    labels, rng = np.arange(n, dtype=np.int32), np.random.default_rng(seed)
    for _ in range(10):
        before, labels = slow(labels), leiden.moved(matrix, labels, np.zeros(n, np.int32), rng)
        assert slow(labels) >= before - 1e-12
    assert matrix.modularity(labels) == pytest.approx(slow(labels))
    assert matrix.contracted(labels).modularity(np.arange(labels.max() + 1)) == pytest.approx(slow(labels))
    for v in range(n):
        for c in [*labels[matrix.links[[v]].indices], n]:
            assert slow(np.where(np.arange(n) == v, c, labels)) <= slow(labels) + 1e-9


def test_hashed_totals_give_the_same_moves():
    matrix = tied(prepared(planted("clear", n=300)[0])[0])
    spare = sp.csr_array((matrix.n, 500))
    wide = ModularityMatrix(matrix.links, sp.hstack([matrix.degrees, spare], "csr"), np.ones(504), matrix.volume)
    found = [leiden.maximise(m, 3, np.random.default_rng(0), lambda _: None)[0] for m in (matrix, wide)]
    assert (found[0] == found[1]).all()


@given(small_multiplexes(most_nodes=5))
def test_genlouvain_reports_the_modularity_of_its_labels_and_comes_near_the_best(matrices):
    result = gcfm.detect(matrices, method="genlouvain")
    assert -result.losses["negative modularity"][-1] == pytest.approx(result.modularity, abs=1e-9)
    every = product(*(range(i + 1) for i in range(len(result.labels))))
    assert result.modularity > max(gcfm.modularity(result.network, labels) for labels in every) - 0.01


@given(small_multiplexes(), st.integers(0, 99), st.floats(0.2, 3))
def test_genlouvain_maximises_the_librarys_own_modularity_of_signed_layers(matrices, seed, resolution):
    result = gcfm.detect(with_signs(matrices, seed), method=GenLouvain(restarts=1), resolution=resolution)
    q = gcfm.modularity(result.network, result.labels, resolution)
    assert -result.losses["negative modularity"][-1] == pytest.approx(q, abs=1e-9)


@pytest.mark.parametrize(("order", "couplings"), [("categorical", 6), ("ordinal", 4)])
def test_coupled_copies_can_differ_between_layers(order, couplings):
    layers = [cliques(6, 6), cliques(6, 6), cliques(5, 7)]
    loose = gcfm.detect(layers, method=GenLouvain(coupling=0.5, layer_order=order))
    assert loose.labels.tolist() == [0] * 6 + [1] * 6
    assert loose.confidence == pytest.approx([1] * 5 + [10 / 16] + [1] * 6)
    within = sum(a.sum() * gcfm.modularity(gcfm.read([a]), a.argmax(1) > 1) for a in layers)
    agreeing = 12 * couplings - (couplings - 2)
    q = (within + 0.5 * agreeing) / (sum(a.sum() for a in layers) + 0.5 * 12 * couplings)
    assert -loose.losses["negative modularity"][-1] == pytest.approx(q)
    assert gcfm.detect(layers, method=GenLouvain(coupling=10, layer_order=order)).confidence.min() == pytest.approx(1)


@pytest.mark.parametrize("method", ["genlouvain", "mdlpa", GenLouvain(coupling=1)])
def test_a_given_number_of_communities_keeps_close_groups_together(method):
    pairs = np.kron(cliques(2, 2, 2), np.eye(8))
    layers, truth = [cliques(*[8] * 6) + pairs] * 2, np.arange(48) // 8
    assert gcfm.ami(truth // 2, gcfm.detect(layers, 3, method=method).labels) == pytest.approx(1)
    assert gcfm.purity(truth, gcfm.detect(layers, 9, method=method).labels) == 1


def test_resolution_sets_the_size_of_genlouvains_communities():
    layers = [cliques(*[8] * 6) + np.kron(cliques(2, 2, 2), np.eye(8))]
    assert [gcfm.detect(layers, method="genlouvain", resolution=r).n_communities for r in (0.3, 1)] == [3, 6]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
def test_a_forked_process_can_run_what_its_parent_ran():
    code = """
import multiprocessing, gcfm
def run():
    return gcfm.detect(gcfm.generators.mlfr(600).network, 4, method="pmm", threads=2).n_communities
run()
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(run).get(timeout=30) == 4
"""
    subprocess.run([sys.executable, "-c", code], check=True)
