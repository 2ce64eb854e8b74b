"""The command behind docs/experiments.md runs every method, carries on where it stopped, and reports losses."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import paper
import pytest
from networks import cliques
from paper_plan import EXPERIMENTS, FAMILIES, GIVEN_K
from paper_report import _behind
from peers import PEERS

import gcfm
from gcfm.model import GCFM


def runs(folder):
    with closing(sqlite3.connect(folder / "runs.sqlite")) as store:
        return pd.read_sql("select * from runs", store).set_index(["network", "method", "seed"]).sort_index()


def test_the_quick_form_survives_an_interruption_and_a_failure_and_writes_everything(tmp_path, monkeypatch, capsys):
    made, folder = gcfm.generators.bazzi(60, 2, n_communities=3), tmp_path / "data" / "made"
    folder.mkdir(parents=True)
    gcfm.write(made.network, folder / "edges.csv")
    gcfm.write(made.truth_table(), folder / "labels.csv")
    command = ["--quick", "--results", str(tmp_path), "--data", str(folder.parent)]

    def raising(error):
        def peer(network, seed):
            raise error

        return peer

    with monkeypatch.context() as patch:
        patch.setitem(PEERS, "infomap", raising(KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            paper.main(command)
        early = runs(tmp_path)
        patch.setitem(PEERS, "infomap", raising(MemoryError))
        assert paper.main(command) == 1
    assert "runs are missing: mixing, size, layers, real." in capsys.readouterr().err

    assert paper.main(command) == 0
    first = runs(tmp_path)
    assert set(first.family) == set(FAMILIES)
    assert len(early) > 5
    assert first.loc[early.index].equals(early)  # the times too, so these were not run again
    assert {path.stem for path in tmp_path.glob("figures/*.csv")} == set(EXPERIMENTS)
    page = (tmp_path / "experiments.md").read_text("utf-8")
    assert f"\n| made | {first.nmi['made', repr(GCFM()), 0]:.2f} |" in page
    assert all(f"(figures/{path.name})" in page for path in tmp_path.glob("figures/*.png"))
    assert page.count(".png)") == len(list(tmp_path.glob("figures/*.png")))

    assert paper.main([*command, "--redo", "pmm"]) == 0
    second = runs(tmp_path)
    assert second.nmi.equals(first.nmi)
    assert set(second.family[second.seconds != first.seconds]) == {"pmm"}


def test_only_a_lead_beyond_both_spreads_counts_as_ahead():
    lines = {"gcfm": (0.5, 0.05), GIVEN_K: (0.9, 0), "near": (0.54, 0), "erratic": (0.7, 0.3), "better": (0.6, 0.01)}
    rows = [("net", name, *scores, 1.0, 0.0) for name, scores in lines.items()]
    summary = pd.DataFrame(rows, columns=["network", "line", "nmi", "nmi_sd", "ami", "ami_sd"])
    assert _behind(summary).splitlines()[2:] == ["| `net` | NMI | 0.500 | 0.900 | better 0.600 |"]


@pytest.mark.parametrize("name", PEERS)
def test_the_peers_take_direction_empty_layers_and_lone_nodes(name):
    both = np.pad(cliques(6, 5), (0, 1))
    labels = PEERS[name](gcfm.read([both * 0, both, np.triu(both) * 3 + np.tril(both)]), 0)
    assert len(labels) == 12
    assert gcfm.nmi(np.repeat([0, 1, -1], [6, 5, 1]), labels) == 1
