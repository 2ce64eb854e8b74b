import numpy as np
import pandas as pd
import polars as pl
import pytest
from measured import view

import gcfm
from gcfm.cli import main

TRUTH, NAMES = np.arange(60) % 3, [f"s{i}" for i in range(60)]
A, B = (pd.DataFrame(view(TRUTH, 5, 9, np.random.default_rng(s)).round(2), NAMES, list("abcde")) for s in range(2))


def same(one, other):
    views = zip(one.views, other.views, strict=True)
    return one.nodes == other.nodes and all(
        (a.rows == b.rows).all() and np.allclose(a.points, b.points) for a, b in views
    )


def test_frames_are_matched_by_name():
    found = gcfm.detect(gcfm.from_views({"a": A[10:], "b": B[:50].sample(frac=1, random_state=0)}))
    assert sorted(found.nodes) == sorted(NAMES)
    assert gcfm.ami([int(name[1:]) % 3 for name in found.nodes], found.labels) == pytest.approx(1)
    assert all(note.endswith("lacks 10 samples") for note in found.network.notes)


@pytest.mark.parametrize(
    "form",
    [
        B.reset_index(),
        pl.DataFrame({"name": NAMES, **B.to_dict("list")}),
        B.to_numpy(),
        B.astype("Float64"),
        B.astype(pd.SparseDtype(float, 0)),
    ],
    ids=["column of names", "polars", "array", "nullable", "sparse"],
)
def test_other_forms_give_the_same_view(form):
    assert same(gcfm.from_views([A, form]), gcfm.from_views([A, B]))


def test_a_column_of_ids_is_no_measurement():
    numbered = A.set_axis(range(100, 160))
    assert same(gcfm.from_views(numbered.rename_axis("patient_id").reset_index()), gcfm.from_views(numbered))


@pytest.mark.parametrize(
    ("views", "message"),
    [
        ([A.to_numpy(), B.to_numpy()[:50]], "'1' has 50 rows and '0' has 60"),
        ([A.to_numpy(), B.to_numpy().T], "transpose it"),
        ({"a": A, "flat": A * 0 + 1}, "'flat' has no variance"),
        ({"a": A.replace(A.loc["s7", "c"], np.inf)}, "infinite value for the sample 's7' in column 'c'"),
        ([A.to_numpy() * 1e37], r"the value \S+ for row 0 in column 0"),
        ([A.rename({"s1": "s0"})], "2 rows for the sample 's0'"),
        ([A, B.rename(str.upper)], "shares no sample with the others: it has 's0', and '1' has 'S0'"),
        ([A, B[::-1], A.to_numpy()], "'2' has no sample names"),
        ([A.assign(kind="x")], "the text 'x' in column 'kind'"),
        ([A * np.nan], "values for 0 samples"),
        ([A[[]]], "60 rows and 0 columns"),
        ([np.zeros((3, 3, 3))], "must be a matrix"),
        ([], "no views"),
    ],
)
def test_bad_views_get_a_message(views, message):
    with pytest.raises(gcfm.InputError, match=message):
        gcfm.from_views(views)


@pytest.mark.parametrize(
    ("preparation", "message"), [("counts", "negative values"), ("log", "must be 'counts'"), ({"b": "words"}, "'a'")]
)
def test_a_preparation_must_suit(preparation, message):
    with pytest.raises(gcfm.InputError, match=message):
        gcfm.from_views({"a": A}, preparation=preparation)


@pytest.mark.parametrize(
    "save",
    [
        lambda path: A.to_csv(path),
        lambda path: A.to_csv(path, sep=";", decimal=",", index_label="Probe"),
        lambda path: A.to_csv(path, sep=" ", index_label=False),
        lambda path: A.to_csv(path, header=False),
        lambda path: A.set_axis(range(5), axis=1).to_csv(path),
        lambda path: A.reset_index(names="mouse").to_csv(path),
        lambda path: A.assign(sample=NAMES).to_csv(path, index=False),
        lambda path: pd.concat([A, A.sum().to_frame("Total").T]).to_csv(path),
    ],
    ids=["pandas", "semicolons", "R", "no header", "numbered columns", "numbered rows", "names last", "totals"],
)
def test_a_file_gives_the_same_view(save, tmp_path):
    save(tmp_path / "a.csv")
    assert same(gcfm.from_views(tmp_path / "a.csv"), gcfm.from_views(A))


def test_the_command_takes_a_table_for_each_view(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    A.to_csv("shape.csv")
    B[::-1].to_csv("size.tsv", sep="\t")
    arguments = ["detect", "--views", "shape.csv", "size.tsv", "--preparation", "size=prepared"]
    assert main([*arguments, "-o", "out.csv", "--table", "views=views.csv"]) == 0
    assert "view size: prepared already" in capsys.readouterr().err
    assert gcfm.ami(TRUTH, pd.read_csv("out.csv", index_col=0).community[NAMES].to_numpy()) == pytest.approx(1)
    assert pd.read_csv("views.csv").separation.min() > 0.9
    assert main([*arguments, "--directed"]) != 0
    assert "does not apply to views" in capsys.readouterr().err
