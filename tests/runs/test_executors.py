"""Wherever the runs take place, they give the same result."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
import stand_ins
from results import planted_result
from stand_ins import Broken, Guessing

import gcfm
from gcfm.runs import executors

NETWORK = planted_result(120, 2, 4).network


def assert_equal_results(a, b):
    for name in "labels", "confidence", "embedding", "layer_weights":
        np.testing.assert_array_equal(getattr(a, name), getattr(b, name))
    np.testing.assert_equal(vars(a.stability), vars(b.stability))


@pytest.fixture
def serial(tmp_path):
    return gcfm.detect(NETWORK, method=Guessing(tmp_path / "serial"), runs=8, executor=1)


def test_a_short_job_starts_no_process(serial, tmp_path, monkeypatch):
    monkeypatch.setattr(executors, "_PATIENCE", 600)
    method = Guessing(tmp_path / "diary")
    assert_equal_results(serial, gcfm.detect(NETWORK, method=method, runs=8, threads=4))
    assert (set(method.processes("ran")), method.processes("arrived")) == ({os.getpid()}, [])


def test_workers_join_a_long_job_unpack_the_network_once_and_leave(serial, tmp_path, monkeypatch):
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
    assert len(set(arrivals)) > 1
    # Where the only worker died, the network is sent again, and now and then a third time.
    assert len(arrivals) <= (len(set(arrivals)) if workers > 1 else 3)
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


def test_the_run_of_a_local_worker_that_dies_is_repeated(serial, tmp_path):
    class Doomed(Guessing):
        def run(self, network, options):
            if os.getpid() != caller:
                self.note("ran and died")
                os.kill(os.getpid(), 9)
            return super().run(network, options)

    caller, method = os.getpid(), Doomed(tmp_path / "diary", shared=True)
    assert_equal_results(serial, gcfm.detect(NETWORK, method=method, runs=8, executor=2))
    assert method.processes("died")


def test_a_method_that_cannot_be_sent_runs_in_the_calling_process(serial, tmp_path):
    class Unsendable(Guessing):
        def __reduce__(self):
            raise TypeError("cannot be pickled")

    assert_equal_results(serial, gcfm.detect(NETWORK, method=Unsendable(tmp_path / "diary"), runs=8, executor=2))
    assert "cannot be pickled" in str(gcfm.compare(NETWORK, Unsendable(tmp_path / "diary"), executor=1))


def test_a_worker_that_grows_much_loses_no_run_and_gives_no_warning(tmp_path):
    class Growing(Guessing):
        def run(self, network, options):
            if not hasattr(sys, "ballast"):
                sys.ballast = np.ones(45_000_000)
                time.sleep(1.1)  # loky looks at a worker's size once a second
            return super().run(network, options)

    methods = {"small": Guessing(tmp_path / "small"), "growing": Growing(tmp_path / "diary")}
    assert gcfm.compare(NETWORK, methods, seeds=4, executor=1).table["runs"].tolist() == [4, 4]
    assert len(set(methods["growing"].processes("ran"))) <= 2  # it is not replaced after every run


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_ends_the_workers_in_the_middle_of_a_run(tmp_path):
    class Endless(Guessing):
        def run(self, network, options):
            self.note("ran")
            os.kill(caller, signal.SIGINT)
            time.sleep(60)
            self.note("ran to its end")

    pytest.importorskip("polars")  # it changes how the signal is answered
    caller, method = os.getpid(), Endless(tmp_path / "diary")
    with pytest.raises(KeyboardInterrupt):
        gcfm.compare(NETWORK, method, executor=1)
    (worker,) = method.processes("ran")
    assert not psutil.pid_exists(worker)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_worker_ignores_ctrl_c_even_while_it_starts(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\nif '--process-name' in sys.orig_argv: os.kill(os.getpid(), 2)\n"
    )
    path = os.pathsep.join([str(tmp_path), *sys.path])
    command = [sys.executable, "-m", "gcfm", "compare", gcfm.example_path(), "--methods", "mdlpa", "--seeds", "1"]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
