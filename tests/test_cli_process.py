"""What only a real process shows: signals, and files that the shell has opened."""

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


@pytest.mark.parametrize(("signal", "status"), [("SIGINT", 130), ("SIGTERM", 143)])
def test_a_signal_while_writing_leaves_no_file(tmp_path, signal, status):
    code = f"import os, signal, gcfm.__main__ as m; os.fsync = lambda _: signal.raise_signal(signal.{signal}); m.run()"
    done = subprocess.run([sys.executable, "-c", code, "convert", OFFICE, tmp_path / "x.mpx"], capture_output=True)
    assert (done.returncode, list(tmp_path.iterdir())) == (status, [])
    assert b"Traceback" not in done.stderr
