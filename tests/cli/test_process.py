"""What only a real process shows: signals, and files that the shell has opened."""

import os
import re
import subprocess
import sys

import pytest

import gcfm

OFFICE, GCFM = gcfm.example_path(), [sys.executable, "-m", "gcfm"]
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/stdin and POSIX signals")


def test_the_file_on_standard_input_is_not_replaced(write):
    edges = write("a,b\n")
    with edges.open() as file:
        done = subprocess.run([*GCFM, "convert", "-", "-o", edges], stdin=file, capture_output=True, text=True)
    assert (done.returncode, edges.read_text()) == (1, "a,b\n")
    assert "also an input" in done.stderr


def test_a_log_that_the_shell_appends_to_is_not_replaced(write):
    log = write("earlier\n", "log")
    with log.open("a") as file:
        subprocess.run([*GCFM, "convert", OFFICE, "-q", "-o", "/dev/stdout"], stdout=file, check=True)
    assert log.read_text().startswith("earlier\nsource,target,layer\n")


@pytest.mark.parametrize("signal", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_while_writing_leaves_no_file(tmp_path, signal):
    code = f"import os, signal, gcfm.__main__ as m; os.fsync = lambda _: signal.raise_signal(signal.{signal}); m.run()"
    done = subprocess.run([sys.executable, "-c", code, "convert", OFFICE, tmp_path / "x.mpx"], capture_output=True)
    assert (done.returncode, list(tmp_path.iterdir())) == (130, [])
    assert b"Traceback" not in done.stderr


def test_under_nohup_a_closed_terminal_stops_nothing(tmp_path):
    code = "import os, signal, gcfm.__main__ as m; os.fsync = lambda _: signal.raise_signal(signal.SIGHUP); m.run()"
    command = ["nohup", sys.executable, "-c", code, "convert", OFFICE, tmp_path / "x.mpx"]
    assert (subprocess.run(command, capture_output=True).returncode, os.listdir(tmp_path)) == (0, ["x.mpx"])


# NumPy turns an interruption of its import of datetime into an ImportError.
@pytest.mark.parametrize("module", ["numpy", "datetime", "scipy.sparse"])
def test_ctrl_c_while_the_libraries_load_gets_one_line(module):
    code = f"""if True:
        import runpy, signal, sys
        sys.addaudithook(lambda event, x: event == "import" and x[0] == {module!r} and signal.raise_signal(2))
        runpy.run_module("gcfm", run_name="__main__")
    """
    done = subprocess.run([sys.executable, "-c", code, "info", OFFICE], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "gcfm: interrupted\n")


def test_a_workbook_that_is_stopped_leaves_no_rows_in_the_temporary_folder(tmp_path):
    stop = "xlsxwriter.Workbook.close = lambda _: signal.raise_signal(signal.SIGINT)"
    code = f"import signal, xlsxwriter, gcfm.__main__ as m; {stop}; m.run()"
    command = [sys.executable, "-c", code, "convert", OFFICE, tmp_path / "x.xlsx"]
    done = subprocess.run(command, env=os.environ | {"TMPDIR": str(tmp_path)}, capture_output=True)
    assert (done.returncode, list(tmp_path.iterdir())) == (130, [])


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is full")
def test_a_full_disk_behind_standard_output_gets_one_message():
    with open("/dev/full", "w") as full:
        done = subprocess.run([*GCFM, "convert", OFFICE, "-q"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (
        1,
        "gcfm: error: cannot write to standard output: No space left on device\n",
    )


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
def test_too_little_address_space_to_load_pytorch_gets_one_message():
    code = """if True:
        import resource, psutil, gcfm.__main__ as m, gcfm.cli
        gcfm.read(gcfm.example_path())
        resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 200_000_000,) * 2)
        m.run()
    """
    done = subprocess.run([sys.executable, "-c", code, "detect", OFFICE], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "ulimit -v" in done.stderr or "not enough memory" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
def test_a_job_that_the_address_space_cannot_hold_is_refused_with_its_size():
    code = """if True:
        import resource, psutil, gcfm, gcfm.model.estimator
        network, detect = gcfm.generators.mlfr(5000).network, gcfm.detect
        resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 5_000_000,) * 2)
        try:
            detect(network)
        except gcfm.GcfmError as error:
            print(error)
    """
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert re.search(r"need about [1-9][\d.]+ MiB of memory.*ulimit -v", said)
