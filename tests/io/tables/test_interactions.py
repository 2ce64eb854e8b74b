"""The tables of BioGRID and in PSI-MITAB, with made-up rows."""

import pandas as pd
import pytest
from networks import named_edges

import gcfm

STEMS = "Entrez Gene", "BioGRID ID", "Official Symbol"
BIOGRID = [
    ["#BioGRID Interaction ID", *(f"{stem} Interactor {end}" for stem in STEMS for end in "AB")],
    *(row.split() for row in ("1 5 6 50 60 AA1 BB2", "2 5 - 50 70 AA1 CC3", "3 8 6 80 60 CC3 BB2")),
]
MORE = [["Experimental System", "Experimental System Type", "Score", "Qualifications", "Source Database"]]
MORE += [["Two-hybrid", "physical", "-", '"5 prime', "DB"], *[["Rescue", "genetic", "0.5", "-", "DB"]] * 2]


def tabs(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def test_biogrid_has_symbols_for_names_and_types_for_layers(write):
    rows = [one + other for one, other in zip(BIOGRID, MORE, strict=True)]
    path = write(tabs(rows), "x.tab3.txt")
    pairs = [("physical", "AA1", "BB2"), ("genetic", "AA1", "CC3 (70)"), ("genetic", "BB2", "CC3 (80)")]
    for source in path, pd.DataFrame(rows[1:], columns=rows[0]):
        assert named_edges(gcfm.read(source)) == {(layer, frozenset(ends)): 1 for layer, *ends in pairs}
    assert gcfm.read(path, layer="Experimental System").layer_names == ("Two-hybrid", "Rescue")


def mitab_row(a, b, negative="false"):
    cells = {0: a, 1: b, 6: 'psi-mi:"MI:0018"(two hybrid)', 11: 'psi-mi:"MI:0915"(physical association)'}
    cells |= {4: '"odd|alias', 14: "author score:high|intact-miscore:0.56", 35: negative}
    return [cells.get(at, "-") for at in range(42)]


@pytest.mark.parametrize("width", [15, 42])
@pytest.mark.parametrize("headed", [False, True])
def test_mitab_with_and_without_a_header(write, headed, width):
    titles = {0: "#ID(s) interactor A", 1: "ID(s) interactor B", 11: "Interaction type(s)", 35: "Negative"}
    rows = [[(titles | {14: "Confidence value(s)"}).get(at, f"other {at}") for at in range(42)]] * headed
    rows += [mitab_row("db:P1|x:9", 'chebi:"CHEBI:2"'), mitab_row("db:P1", "-")]
    rows += [mitab_row("db:P1", "db:P3", "true")] * (width > 35)
    path = write(tabs(row[:width] for row in rows), "x.txt")
    edge = "physical association", frozenset(["db:P1", "chebi:CHEBI:2"])
    assert named_edges(network := gcfm.read(path)) == {edge: 1}
    assert "rows with only one interactor left out: 1" in network.notes
    assert named_edges(gcfm.read(path, weight="Confidence value(s)")) == {edge: 0.56}
