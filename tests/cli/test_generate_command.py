"""gcfm generate writes a network and a truth that the other commands read."""

import csv
import inspect
import json
import re

import pytest

import gcfm
from gcfm.cli import main
from gcfm.cli.network_commands import MODELS


def test_the_files_hold_what_the_library_makes(tmp_path, capsys):
    edges, truth = str(tmp_path / "net.csv.gz"), str(tmp_path / "net.truth.csv")
    assert (
        main(["generate", "mlfr", "-n", "300", "--mixing", "0.4", "--absent", "0.2", "--seed", "3", "-o", edges]) == 0
    )
    made = gcfm.generators.mlfr(300, mixing=0.4, absent=0.2, seed=3)
    said = capsys.readouterr().err
    assert f"{made.network.n_edges:,} edges" in said
    assert f"measured mixing {made.mixing:.3f}" in said
    assert truth in said

    assert main(["score", edges, truth, "--truth", truth, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["modularity"] == pytest.approx(
        gcfm.modularity(made.network, made.labels)
    )


def test_labels_by_layer(tmp_path, capsys):
    path = tmp_path / "by_layer.csv"
    options = "-n 100 --layers 3 -k 4 --temporal --copying 1,0.2 --noise-layers 1 --absent 0.1"
    assert main(["generate", "bazzi", *options.split(), "--layer-truth", str(path)]) == 0
    made = gcfm.generators.bazzi(100, 3, n_communities=4, temporal=True, copying=[1, 0.2], noise_layers=1, absent=0.1)
    out, said = capsys.readouterr()
    assert len(out.splitlines()) == 1 + made.network.n_edges
    assert "The truth was not written" in said
    rows = list(csv.reader(path.read_text().splitlines()))[1:]
    assert len(rows) == (made.layer_labels >= 0).sum()
    assert all(made.layer_labels[made.network.layer_index(s), int(node)] == int(label) for node, s, label in rows)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--mixing 2 -o net.csv", "mixing must be"),
        ("-o net.csv --truth net.csv", "two outputs"),
        ("-o net.csv --truth missing/truth.csv", "cannot write"),
        ("-o net.doc", "expected one of"),
    ],
)
def test_a_refusal_leaves_no_file(options, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["generate", "mlfr", *options.split()]) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("model", MODELS)
def test_every_argument_is_an_option_with_its_true_default(model):
    parameters, options = inspect.signature(getattr(gcfm.generators, model)).parameters, MODELS[model][1]
    assert set(options) == set(parameters)
    stated = {
        name: float(found[1]) for name, x in options.items() if (found := re.search(r"default: ([\d.]+)\)?$", x[2]))
    }
    assert stated == {name: p.default for name, p in parameters.items() if p.default is not None and name != "temporal"}
