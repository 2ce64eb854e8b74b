import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
import stand_ins
from hypothesis import given
from hypothesis import strategies as st
from planted import planted
from results import planted_result
from stand_ins import Broken, Guessing, Scripted

import gcfm
from gcfm.cli import main
from gcfm.methods import Options
from gcfm.runs import executors
from gcfm.runs.repetition import consensus

NETWORK = planted_result(120, 2, 4).network


def of_rows(rows, **options):
    network = planted_result(len(rows[0]), 1, 1).network
    return consensus(network, Scripted(rows), Options(**options), len(rows), 1)


def assert_equal_results(a, b):
    for name in "labels", "confidence", "embedding", "layer_weights":
        np.testing.assert_array_equal(getattr(a, name), getattr(b, name))
    np.testing.assert_equal(vars(a.stability), vars(b.stability))


@pytest.fixture
def serial(tmp_path):
    return gcfm.detect(NETWORK, method=Guessing(tmp_path / "serial"), runs=8, executor=1)


def test_stability_counts_the_runs_that_agree():
    usual = np.repeat([0, 1, 2], [10, 8, 6])
    moved, split, merged = usual.copy(), usual.copy(), usual.clip(max=1)
    moved[0], split[:4] = 2, 3
    result = of_rows([usual, 2 - usual, moved, split, merged])
    assert result.labels.tolist() == usual.tolist()
    assert result.stability.node == pytest.approx([0.8] + [1] * 17 + [0.8] * 6)
    assert result.stability.community * 5 == pytest.approx([3 + 0.9 + 0.6, 4 + 8 / 14, 3 + 6 / 7 + 6 / 14])
    assert result.stability.n_communities.tolist() == [3, 3, 3, 4, 2]
    assert result.stability.agreement == pytest.approx([1, 1, *(gcfm.ami(usual, x) for x in (moved, split, merged))])
    assert result.confidence[0] < result.confidence[1]
    assert result.node_table()["stability"][0] == result.stability.node[0]


def test_the_consensus_is_right_where_every_run_is_wrong_somewhere():
    truth = np.repeat(np.arange(10), 6)
    result = of_rows([np.where(truth == 2 * r + 1, 2 * r, truth) for r in range(5)])
    assert gcfm.ari(truth, result.labels) == 1
    assert (result.stability.n_communities.max(), result.hierarchy) == (9, None)


def test_runs_that_agree_on_nothing_do_not_look_stable():
    result = of_rows(np.random.default_rng(0).integers(0, 8, (8, 800)))
    assert result.n_communities > 4
    assert max(result.stability.node.mean(), result.confidence.mean(), result.stability.community.mean()) < 0.5


@given(st.integers(0, 999), st.integers(2, 6), st.integers(1, 4), st.sets(st.sampled_from(["k", "size", "fixed"])))
def test_the_consensus_meets_whatever_each_run_met(seed, k, least, demands):
    rng, n = np.random.default_rng(seed), 30
    fixed = np.full(n, -1)
    fixed[:4] = 0, 0, 1, 1
    rows = []
    for _ in range(rng.integers(2, 6)):
        rest = np.r_[np.repeat(np.arange(k), least), rng.integers(0, 2, n - 5 - k * least)]
        rows.append(np.r_[rng.permutation(k)[fixed[:4]], rng.permutation(rest), -1])
    result = of_rows(
        rows,
        n_communities=k if "k" in demands else None,
        min_size=least if "size" in demands else None,
        fixed=fixed if "fixed" in demands else None,
    )
    assert result.n_communities == k or "k" not in demands
    assert result.sizes.min() >= least or "size" not in demands
    assert result.labels[0] == result.labels[1] != result.labels[2] == result.labels[3] or "fixed" not in demands
    assert (result.labels >= 0).tolist() == [True] * (n - 1) + [False]
    assert result.membership.sum(1)[:-1] == pytest.approx(1)


def test_a_consensus_of_the_default_method_keeps_a_hierarchy_and_doubts_the_wrong_nodes():
    layers, truth = planted("sparse", n=600, k=4)
    result = gcfm.detect(layers, seed=1, runs=4, executor=1)
    assert (result.seed, result.stability.seeds, result.settings["runs"]) == (1, (4, 5, 6, 7), 4)
    assert result.at_level(2).n_communities == 2
    steady = result.stability.node == 1
    assert (
        gcfm.purity(truth[steady], result.labels[steady]) > gcfm.purity(truth[~steady], result.labels[~steady]) + 0.15
    )


def test_the_command_line_shows_the_stability(capsys):
    assert main(["detect", str(gcfm.example_path()), "--method", "mdlpa", "--runs", "3", "--workers", "1"]) == 0
    summary = capsys.readouterr().err
    assert "consensus of 3 runs" in summary
    assert "confidence  stability" in summary


def test_a_short_job_starts_no_process(serial, tmp_path, monkeypatch):
    monkeypatch.setattr(executors, "_PATIENCE", 600)
    method = Guessing(tmp_path / "diary")
    assert_equal_results(serial, gcfm.detect(NETWORK, method=method, runs=8, threads=4))
    assert (set(method.processes("ran")), method.processes("arrived")) == ({os.getpid()}, [])


def test_workers_join_a_long_job_get_the_network_once_and_leave(serial, tmp_path, monkeypatch):
    monkeypatch.setattr(executors, "_PATIENCE", 0.01)
    monkeypatch.setattr(executors, "_LIBRARY_BYTES", 1)
    method = Guessing(tmp_path / "diary", shared=True)
    assert_equal_results(serial, gcfm.detect(NETWORK, method=method, runs=8, threads=2))
    (worker,) = method.processes("arrived")
    assert set(method.processes("ran")) == {os.getpid(), worker}
    assert not psutil.pid_exists(worker)


def test_any_standard_executor_gives_the_serial_result(serial, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        assert_equal_results(serial, gcfm.detect(NETWORK, method=Guessing(tmp_path / "diary"), runs=8, executor=pool))


@pytest.mark.parametrize("workers", [2, 1])
def test_a_cluster_that_loses_a_worker_midway_gives_the_serial_result(serial, tmp_path, workers):
    distributed = pytest.importorskip("distributed")
    method = Guessing(tmp_path / "diary", fatal=3, shared=workers > 1)
    with distributed.LocalCluster(
        workers, threads_per_worker=1, processes=True, host="127.0.0.1", dashboard_address=None, silence_logs=50
    ) as cluster:
        result = gcfm.detect(NETWORK, method=method, runs=8, executor=cluster.scheduler_address)
    assert_equal_results(serial, result)
    assert len(method.processes("died")) == 1
    assert len(method.processes("ran 3")) == 2
    arrivals = [process for process in method.processes("arrived") if process != os.getpid()]
    assert len(arrivals) == len(set(arrivals)) > 1
    assert os.getpid() not in method.processes("ran")


def test_a_script_without_a_guard_runs_once_and_can_define_its_own_method(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"import sys; sys.path.insert(0, {os.path.dirname(stand_ins.__file__)!r})\n"
        "import gcfm, pathlib, stand_ins\n"
        "print('started')\n"
        "class Mine(stand_ins.Guessing): pass\n"
        f"method = Mine(pathlib.Path({str(tmp_path / 'diary')!r}), shared=True)\n"
        "gcfm.detect(gcfm.example_path(), method=method, runs=3, executor=2)\n"
        "print(len(set(method.processes('ran'))))\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=200)
    assert (done.stdout, done.stderr) == ("started\n2\n", "")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"runs": 0}, "number of runs"),
        ({"executor": 2}, "ask for more than one"),
        ({"runs": 2, "executor": 0}, "number of workers"),
        ({"runs": 2, "executor": [1]}, "cannot run on"),
        ({"runs": 2, "executor": "nonsense://"}, "cannot reach a Dask scheduler"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(gcfm.GcfmError, match=message):
        gcfm.detect(NETWORK, method=Broken(), **options)


def test_a_failure_or_the_progress_callback_stops_the_runs(tmp_path):
    with pytest.raises(ZeroDivisionError):
        gcfm.detect(NETWORK, method=Broken(), runs=3)

    def stop(stage, done):
        if stage.startswith("2 of"):
            raise KeyboardInterrupt

    method = Guessing(tmp_path / "diary")
    with pytest.raises(KeyboardInterrupt):
        gcfm.detect(NETWORK, method=method, runs=50, executor=1, progress=stop)
    assert len(method.processes("ran")) == 2
