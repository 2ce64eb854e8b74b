import csv
import io
import json
import subprocess
import sys

import pytest
from networks import named_edges
from results import planted_result

import gcfm
from gcfm.cli import main

OFFICE = gcfm.example_path()


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (main([str(argument) for argument in arguments]), *capsys.readouterr())


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    gcfm.write(gcfm.detect(OFFICE), path := tmp_path_factory.mktemp("saved") / "office.gcfm")
    return path


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_detect_writes_several_files_at_once(run, tmp_path):
    options = "-o a.json -o a.gcfm --report page --table layers=layers.csv -q"
    assert run("detect", OFFICE, *options.split())[:2] == (0, "")
    found = json.loads((tmp_path / "a.json").read_bytes())
    assert [row["community"] for row in found["nodes"]] == gcfm.load("a.gcfm").labels.tolist()
    assert (found["n_communities"], len(found["communities"]), found["settings"]["version"]) == (4, 4, gcfm.__version__)
    assert "48 nodes fall into 4 communities" in (tmp_path / "page").read_text("utf-8")
    assert {row["layer"]: row["verdict"] for row in rows((tmp_path / "layers.csv").read_text())}["car park"] == "noise"


def test_the_table_goes_to_standard_output_unless_something_else_does(run):
    assert len(rows(run("detect", OFFICE, "--report", "a.html")[1])) == 48
    assert len(rows(run("detect", OFFICE, "--table", "layers")[1])) == 4
    assert json.loads(run("detect", OFFICE, "--output-format", "json")[1])["seed"] == 0


@pytest.mark.parametrize(
    ("name", "column", "n_rows"),
    [
        ("nodes", "runner_up", 48),
        ("communities", "main_layer", 4),
        ("support", "inside", 16),
        ("distances", "distance", 6),
    ],
)
def test_a_saved_result_gives_its_tables(run, saved, name, column, n_rows):
    assert len([row[column] for row in rows(run("report", saved, "--table", name)[1])]) == n_rows


def test_tables_by_node_and_layer_have_names(run, saved):
    sides = rows(run("report", saved, "--table", "sides")[1])
    assert ("Zoë", "lunch") in {(row["node"], row["layer"]) for row in sides}
    assert run("report", saved, "--table", "switches")[1].startswith(",".join(sides[0]))


def test_report_takes_another_level(run, saved):
    assert "2" in [row["n_communities"] for row in rows(run("report", saved, "--table", "levels")[1])]
    assert {row["community"] for row in rows(run("report", saved, "--level", 2, "-o", "-")[1])} == {"0", "1"}
    assert "not 999" in run("report", saved, "--level", 999, "-o", "-")[2]


def test_report_writes_the_page_beside_the_file_but_replaces_none_unasked(run, saved):
    page = saved.with_suffix(".html")
    assert str(page) in run("report", saved)[2]
    assert "4 communities" in page.read_text("utf-8")
    page.write_text("mine")
    assert (run("report", saved)[0], page.read_text()) == (1, "mine")


def test_one_output_that_fails_does_not_cost_the_others(run, tmp_path):
    planted_result(["a", "b", "c", "bell\a"], 1, 2).save("x.gcfm")
    status, _, err = run("report", "x.gcfm", "-o", "x.graphml", "--table", "levels=levels.csv", "-o", "x.csv")
    assert (status, err.count("\n"), sorted(x.name for x in tmp_path.iterdir())) == (1, 1, ["x.csv", "x.gcfm"])
    assert "control characters" in err
    assert "no hierarchy" in err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o a.docx", "expected one of csv"),
        ("-o a.csv --table layers=./a.csv", "two outputs"),
        ("--table layers --table nodes", "two outputs would go to standard output"),
        ("--table layers=a.graphml", "expected one of csv"),
        ("--output-format gcfm", "needs a file"),
        ("--report edges.csv", "also an input"),
    ],
)
def test_bad_outputs_are_refused_before_reading(run, write, options, message):
    assert message in run("detect", write("not a network"), *options.split())[2]


def test_names_that_a_format_cannot_hold_are_refused_before_the_detection(run, write, monkeypatch):
    monkeypatch.setattr(gcfm, "detect", None)
    assert "cannot write x.mpx" in run("detect", write('source,target\n"Lee, Ann",Bo\n'), "-o", "x.mpx")[2]


def test_convert_takes_its_output_last_or_by_option(run, write):
    assert run("convert", OFFICE, "a.csv")[:2] == (0, "")
    assert named_edges(gcfm.read("a.csv")) == named_edges(gcfm.read(OFFICE))
    status, out, err = run("convert", "a.csv", "--output-format", "mpx")
    assert (status, out[:8]) == (0, "#VERSION")
    assert "gcfm: note: multinet deletes the spaces in names such as 'car park'" in err


def test_convert_never_replaces_what_may_be_an_input(run, write):
    second = write("source,target\na,b\n", "second.csv")
    assert "name the output with -o" in run("convert", OFFICE, second)[2]
    assert second.read_text() == "source,target\na,b\n"


def test_help_loads_nothing_heavy_and_a_report_needs_no_model(saved, tmp_path):
    code = f"""
import sys, gcfm.cli
gcfm.cli.program.make_parser().format_help()
assert not {{"matplotlib", "jinja2", "pyarrow", "xlsxwriter"}} & set(sys.modules)
assert gcfm.cli.main(["report", {str(saved)!r}, "-o", {str(tmp_path / "a.html")!r}]) == 0
assert not {{"torch", "matplotlib"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
