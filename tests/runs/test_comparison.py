import csv
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from results import planted_result
from stand_ins import Broken, Fragile, Guessing, Scripted, Slow

import gcfm
from gcfm.cli import main
from gcfm.runs import comparison

NETWORK, TRUTH = planted_result(120, 2, 4).network, np.arange(120) % 4
OFFICE, TEAMS = gcfm.example_path(), gcfm.example_path().with_name("teams.csv")


class NeedsK(Guessing):
    needs_k = True


class Recording(ThreadPoolExecutor):
    def submit(self, *task):
        self.sent = pickle.dumps(task[0].__dict__ | {"comparison": None})
        return super().submit(*task)


@pytest.fixture
def pool():
    with Recording(1) as pool:
        yield pool


def test_the_table_holds_the_mean_and_spread_of_single_runs(tmp_path, pool):
    method = Guessing(tmp_path / "diary")
    found = gcfm.compare(NETWORK, {"mine": method}, truth=TRUTH, seeds=3, seed=5, executor=pool)
    results = [gcfm.detect(NETWORK, method=method, seed=seed) for seed in (5, 6, 7)]
    runs = pd.DataFrame([gcfm.agreement(TRUTH, x.labels) | {"modularity": x.modularity} for x in results])
    for name in "nmi", "ami", "ari", "purity", "modularity":
        assert found.runs[name] == pytest.approx(runs[name].tolist())
        assert [*found.table[name], *found.table[f"{name}_sd"]] == pytest.approx([runs[name].mean(), runs[name].std()])
    assert pl.DataFrame(found.table).select("method", "runs", "communities", "k").row(0) == ("mine", 3, 4, "chosen")
    assert f"{runs.ami.mean():.3f} ({runs.ami.std():.3f})" in str(found)


def test_a_method_that_fails_crashes_or_lacks_k_loses_no_other(tmp_path):
    methods = {
        "crashes": Guessing(tmp_path / "crashes", fatal=1, deaths=99),
        "broken": Broken(),
        "needs k": NeedsK(tmp_path / "needs"),
        "unlucky": Guessing(tmp_path / "unlucky", fatal=1),
    }
    found = gcfm.compare(NETWORK, methods, seeds=2, executor=1)
    assert found.table["runs"].tolist() == [1, 0, 0, 2]
    for note, words in zip(found.table["note"], ["crashed", "ZeroDivisionError", "needs the number", ""], strict=True):
        assert words in note
        assert note in str(found)
    assert found.runs["modularity"][0] == found.runs["modularity"][6]


@pytest.mark.parametrize(("deaths", "finished"), [(1, 2), (99, 0)])
def test_the_runs_are_given_up_only_if_no_worker_starts(tmp_path, deaths, finished):
    found = gcfm.compare(NETWORK, Fragile(tmp_path / "diary", deaths=deaths), seeds=2, executor=2)
    assert found.table["runs"].tolist() == [finished]


def test_known_labels_reach_no_method(pool):
    sent = []
    for truth in None, TRUTH, dict(zip(NETWORK.nodes, TRUTH // 2, strict=True)):
        gcfm.compare(NETWORK, Scripted([TRUTH]), truth=truth, seeds=1, executor=pool)
        sent.append(pool.sent)
    assert sent[0] == sent[1] == sent[2]


@pytest.mark.parametrize(
    ("options", "communities", "sources"),
    [
        ({"n_communities": 3}, [4, 3], ["chosen", "given"]),
        ({"k_from_truth": True}, [4, 2], ["chosen", "from the truth"]),
        ({"k_from_truth": True, "k_for_all": True}, [2, 2], ["from the truth"] * 2),
    ],
)
def test_the_table_says_where_k_came_from(tmp_path, pool, options, communities, sources):
    methods = {"free": Guessing(tmp_path / "diary"), "bound": NeedsK(tmp_path / "diary")}
    found = gcfm.compare(NETWORK, methods, truth=TRUTH // 2, seeds=1, executor=pool, **options)
    assert (found.table["communities"].tolist(), found.table["k"]) == (communities, sources)
    assert sources[1] in str(found)


def test_features_go_to_the_methods_that_take_them(tmp_path, pool):
    methods = [Guessing(tmp_path / "diary"), Scripted([TRUTH])]
    found = gcfm.compare(NETWORK, methods, features=np.eye(4)[TRUTH], seeds=1, executor=pool)
    assert found.table["features"] == ["not used", "used"]


def test_nodes_that_only_the_features_know_are_not_scored(pool):
    features = {node: [float(i)] for i, node in enumerate([*NETWORK.nodes, "extra"])}
    found = gcfm.compare(NETWORK, Scripted([[*TRUTH, 1]]), truth=TRUTH, features=features, seeds=1, executor=pool)
    assert found.table["ami"].tolist() == [1]


def test_loading_and_compiling_are_not_charged_to_a_run(pool, monkeypatch):
    clock = [0]
    monkeypatch.setattr(comparison, "time", SimpleNamespace(perf_counter=lambda: clock[0]))
    for seen in set(), {NETWORK.n_nodes}:
        assert gcfm.compare(NETWORK, Slow([], clock, seen), seeds=2, executor=pool).runs["seconds"].tolist() == [2, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["leiden"]}, "unknown method"),
        ({"methods": ["pmm", "pmm"]}, "two of the methods"),
        ({"methods": []}, "no method"),
        ({"seeds": 0}, "number of seeds"),
        ({"k_from_truth": True}, "needs known labels"),
        ({"k_for_all": True}, "no number of communities"),
        ({"truth": [1, 2]}, "2 labels for 120 nodes"),
        ({"truth": {"stranger": 1}}, "none of the network's nodes"),
    ],
)
def test_bad_options_are_refused_before_any_run(options, message):
    with pytest.raises(gcfm.InputError, match=message):
        gcfm.compare(NETWORK, **options)


def test_the_command_prints_text_and_writes_csv(tmp_path, capsys):
    table, runs = tmp_path / "table.csv", tmp_path / "runs.csv"
    arguments = [OFFICE, "--truth", TEAMS, "--methods", "genlouvain,pmm", "--seeds", 2, "-o", table, "--each-run", runs]
    assert main(["compare", *map(str, arguments), "--workers", "1"]) == 0
    assert "pmm, no result: the method pmm needs the number of communities" in capsys.readouterr().out
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert [(row["method"], row["runs"]) for row in rows] == [("genlouvain", "2"), ("pmm", "0")]
    assert float(rows[0]["ami"]) > 0.9
    assert len(runs.read_text().splitlines()) == 5


def test_ctrl_c_keeps_the_finished_runs_and_replaces_no_file(tmp_path, pool, write, monkeypatch, capsys):
    def stop(stage, _):
        if stage.startswith("2 of"):
            raise KeyboardInterrupt

    with pytest.raises(comparison.Interrupted) as stopped:
        gcfm.compare(NETWORK, Scripted([TRUTH]), seeds=3, executor=pool, progress=stop)
    assert sorted(stopped.value.comparison.runs["note"]) == ["", "", "interrupted"]

    def stopped_again(*_, **__):
        raise stopped.value

    monkeypatch.setattr(gcfm, "compare", stopped_again, raising=False)
    earlier, new = write("earlier", "table.csv"), tmp_path / "runs.csv"
    assert main(["compare", str(OFFICE), "-o", str(earlier), "--each-run", str(new)]) == 130
    assert "scripted, only 2 runs: interrupted" in capsys.readouterr().out
    assert (earlier.read_text(), len(new.read_text().splitlines())) == ("earlier", 4)


def test_a_worker_that_may_start_no_process_does_the_runs_itself(monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    assert gcfm.compare(NETWORK, Scripted([TRUTH]), seeds=2).table["runs"].tolist() == [2]
