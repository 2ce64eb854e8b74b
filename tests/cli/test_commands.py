import csv
import io
import json
import os
import signal
import subprocess
import sys

import numba
import numpy as np
import pytest

import gcfm
from gcfm.cli import main

OFFICE, TEAMS = gcfm.example_path(), gcfm.example_path().with_name("teams.csv")
TRIANGLES = "source,target,layer\n" + "".join(
    f"{a},{b},{s}\n" for s in "xy" for a, b in ("ab", "bc", "ac", "de", "ef", "df")
)


@pytest.fixture
def run(capsys):
    def run(*arguments):
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run


def test_detect_writes_the_table_to_stdout_and_the_summary_to_stderr(run):
    status, out, err = run("detect", OFFICE, "--truth", TEAMS)
    rows = list(csv.reader(io.StringIO(out)))
    assert (status, rows[0], len(rows)) == (0, ["node", "community", "confidence"], 49)
    assert "Zoë" in [row[0] for row in rows]
    for part in "48 nodes, 4 layers", "4 communities", "car park", "AMI 1.000":
        assert part in err


def test_what_detect_writes_can_be_scored(run, tmp_path):
    found = tmp_path / "found.csv"
    assert run("detect", OFFICE, "-k", 2, "--layer-weights", "car park=0", "-q", "-o", found)[:2] == (0, "")
    scores = json.loads(run("score", OFFICE, found, "--truth", TEAMS, "--json")[1])
    assert scores["communities"] == 2
    assert 0.4 < scores["nmi"] < 0.8
    assert list(tmp_path.iterdir()) == [found]


def test_score_takes_any_partition(run, write):
    partition = write("node,label\na,1\nb,1\nc,1\nd,two\ne,two\nf,two\nstranger,1\n", "partition.csv")
    scores = json.loads(run("score", write(TRIANGLES), partition, "--json")[1])
    assert scores["layer_modularity"] == pytest.approx({"x": 0.5, "y": 0.5})
    assert scores["not_in_network"] == 1
    assert "2 communities, modularity 0.667" in run("score", write(TRIANGLES), partition, "--coupling", 1)[1]


def test_info_counts_nodes_once(run, write):
    facts = json.loads(run("info", write(TRIANGLES + "a,a,x\n"), "--json")[1])
    assert (facts["nodes"], facts["layers"], facts["edges"], facts["notes"]) == (6, 2, 12, ["loops left out: 1"])


def test_names_cannot_drive_the_terminal(run, write):
    assert "\\x1b[2J" in run("info", write("source,target,layer\na,b,\x1b[2J\n"))[1]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (TRIANGLES + "a,b\n", [], "line 14"),
        (TRIANGLES, ["-k", 7], "7 communities from 6 nodes"),
        ("source,target\na,a\n", [], "no edges"),
        (TRIANGLES, ["--truth", "nowhere.csv"], "cannot read nowhere.csv"),
        (TRIANGLES, ["--truth", TEAMS], "none of the network's nodes"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_the_old_output(run, write, content, options, message):
    output = write("old", "out.csv")
    status, out, err = run("detect", write(content), "-o", output, *options)
    assert (status, out, err.count("\n"), output.read_text()) == (1, "", 1, "old")
    assert message in err


def test_a_bad_output_path_is_refused_before_reading(run, write, tmp_path):
    edges = write("not a network")
    assert "also an input" in run("detect", edges, "-o", edges)[2]
    assert "is a folder" in run("detect", edges, "-o", tmp_path)[2]
    assert "cannot write" in run("detect", edges, "-o", tmp_path / "missing" / "out.csv")[2]


def test_a_failed_write_leaves_the_old_output(run, write, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    output = write("old", "out.csv")
    status, _, err = run("detect", OFFICE, "-o", output)
    assert (status, output.read_text(), list(tmp_path.iterdir())) == (1, "old", [output])
    assert "No space left" in err


def test_info_and_score_load_neither_pytorch_nor_numba():
    commands = [["info", str(OFFICE)], ["score", str(OFFICE), str(TEAMS)]]
    loaded = "'torch' in sys.modules or 'numba' in sys.modules"
    code = f"import sys, gcfm.cli; sys.exit(sum(map(gcfm.cli.main, {commands})) or {loaded})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar():
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "gcfm", "detect", OFFICE]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ) as job:
        os.close(terminal)
        shown = b""
        while b"modularity" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert job.returncode == 0
    assert b"Loading the method" in shown


@pytest.mark.skipif(sys.platform == "win32", reason="needs an interval timer")
def test_ctrl_c_while_a_kernel_runs_is_an_interruption(run, monkeypatch):
    def spin(steps):
        x = np.ones(2)
        for _ in range(steps):
            x[0] = np.sin(x[0]) + 1
        return x, x

    def interrupted(*_, **__):
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.01)
        while True:
            compiled(5_000_000)

    (compiled := numba.jit(nogil=True)(spin))(1)
    monkeypatch.setattr(gcfm, "detect", interrupted)
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        assert run("detect", OFFICE) == (130, "", "gcfm: interrupted\n")
    finally:
        signal.signal(signal.SIGVTALRM, before)
